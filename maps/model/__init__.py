"""Coordinates, layers, records, maps, the world and the invertible changes to them."""
