"""Hashed dice and random tables."""
