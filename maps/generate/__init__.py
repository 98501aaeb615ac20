"""Procedural generation of a map from a seed and a few options."""

from maps.generate.options import CLIMATES, LANDFORMS, WILDNESS_LEVELS, GeneratorOptions
from maps.generate.pipeline import generate_world

__all__ = ["CLIMATES", "LANDFORMS", "WILDNESS_LEVELS", "GeneratorOptions", "generate_world"]
