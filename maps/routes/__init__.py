"""Routing: move costs and cheapest-route search."""
