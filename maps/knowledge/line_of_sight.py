"""Line-of-sight calculations."""

from collections.abc import Iterator
from functools import cache

from maps.model.coordinates import ORIGIN, Coordinate
from maps.model.game_map import Map
from maps.model.party_knowledge import PartyKnowledge

_HEIGHTS = {"hills": 1, "mountains": 2}


def iter_visible_coordinates(knowledge: PartyKnowledge, coordinate: Coordinate, radius: int) -> Iterator[Coordinate]:
    """Yield the on-map hexes within `radius` that are in line of sight of `coordinate`, excluding `coordinate`.

    Terrain higher than the viewer's hex blocks the line of sight. On a point-crawl, any positive `radius` yields the
    points that a known link connects to `coordinate`.
    """
    game_map = knowledge.map
    if radius < 1:
        return
    yield from (
        game_map.get_neighbors(coordinate, knowledge.found_ways)
        if game_map.info.kind == "points"
        else (neighbor for neighbor in game_map.get_adjacent_hexes(coordinate) if neighbor in game_map)
    )
    if radius > 1 and game_map.info.kind == "hex":
        viewer_height = _get_terrain_height(game_map, coordinate)
        blocking_offsets = {
            offset
            for offset in ORIGIN.list_hexes_in_radius(radius - 1)
            if _get_terrain_height(game_map, coordinate.add_offset(offset)) > viewer_height
        }
        for offset, intermediate_offsets in _compute_sight_lines(radius):
            if (
                blocking_offsets.isdisjoint(intermediate_offsets)
                and (target := coordinate.add_offset(offset)) in game_map
            ):
                yield target


def find_nearby_landmarks(knowledge: PartyKnowledge, coordinate: Coordinate, radius: int) -> list[Coordinate]:
    """Return the sorted coordinates of the known landmarks within `radius` hexes of `coordinate`.

    A coordinate occurs once per landmark. Return an empty list on a point-crawl.
    """
    game_map = knowledge.map
    if game_map.info.kind != "hex":
        return []
    places = game_map.places.by_coordinate
    candidates = places if len(places) < radius * radius else coordinate.filter_hexes_in_radius(places, radius)
    return sorted(
        candidate
        for candidate in candidates
        for place in places[candidate].values()
        if place.landmark
        and knowledge.is_record_known(place)
        and coordinate.compute_distance(candidate) <= radius
        and candidate in game_map
    )


def _get_terrain_height(game_map: Map, coordinate: Coordinate) -> int:
    terrain = game_map.get_terrain(coordinate)
    return _HEIGHTS.get(terrain.kind, 0) if terrain else 0


@cache
def _compute_sight_lines(radius: int) -> list[tuple[Coordinate, list[Coordinate]]]:
    return [
        (offset, ORIGIN.trace_line(offset)[1:-1])
        for offset in ORIGIN.list_hexes_in_radius(radius)
        if ORIGIN.compute_distance(offset) > 1
    ]
