"""Terrain types and the twelve terrain kinds that the rules use."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal, get_args

from pydantic import StringConstraints, TypeAdapter

import assets

TerrainKind = Literal[
    "plains",
    "forest",
    "deep-forest",
    "jungle",
    "hills",
    "broken",
    "mountains",
    "swamp",
    "desert",
    "arctic",
    "shallows",
    "ocean",
]
TERRAIN_KINDS: tuple[TerrainKind, ...] = get_args(TerrainKind)
WATER_KINDS: frozenset[TerrainKind] = frozenset({"shallows", "ocean"})

OFF_MAP = 0
"""The terrain code of a coordinate that is off the map or, on a player map, unknown."""
FIRST_CUSTOM_CODE = 100
"""The lowest code of a custom terrain type."""


@dataclass(frozen=True, slots=True)
class Terrain:
    name: str
    kind: TerrainKind
    color: Annotated[str, StringConstraints(pattern="^#[0-9a-fA-F]{6}$")]
    glyph: str = ""
    image_key: str = ""
    """The key of an image in the world, which is drawn instead of the glyph."""

    @property
    def is_water(self) -> bool:
        return self.kind in WATER_KINDS


@cache
def get_builtin_terrains() -> dict[int, Terrain]:
    """Return a mapping from terrain code to built-in terrain type."""
    return TypeAdapter(dict[int, Terrain]).validate_python(assets.read_toml("terrain.toml"))


def get_terrain_code(name: str) -> int:
    """Return the code of the built-in terrain type called `name`, ignoring case.

    Raise `StopIteration` if there is none.
    """
    return next(code for code, terrain in get_builtin_terrains().items() if terrain.name.casefold() == name.casefold())
