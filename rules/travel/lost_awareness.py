"""The party's awareness that it is lost, and the differences from the player map that it can perceive."""

from maps.model.coordinates import Coordinate
from maps.model.game_map import Map
from maps.model.terrain import TerrainKind
from rules.engine.context import StepContext
from rules.model.frozen import replace

_SIMILAR_KINDS: dict[TerrainKind, TerrainKind] = {"deep-forest": "forest", "ocean": "shallows"}
"""The terrain kinds that a traveller cannot distinguish from another kind."""


def notify_party_lost(context: StepContext, cause: str) -> None:
    if context.journey:
        context.journey = replace(context.journey, has_been_lost=True)
    if not context.knows_lost:
        context.knows_lost = True
        context.record_event("lost", cause=cause)
        context.request_stop("lost")


def get_apparent_terrain_kind(game_map: Map, coordinate: Coordinate) -> TerrainKind | None:
    """Return the terrain kind at `coordinate`, with kinds that look alike merged by `_SIMILAR_KINDS`.

    Return `None` if `coordinate` is off the map.
    """
    terrain = game_map.get_terrain(coordinate)
    return _SIMILAR_KINDS.get(terrain.kind, terrain.kind) if terrain else None


def is_same_direction(first: Coordinate, second: Coordinate) -> bool:
    """Return whether the axial vector `first` is a positive multiple of `second`."""
    return first.q * second.r == first.r * second.q and first.q * second.q + first.r * second.r > 0
