"""The exits from a coordinate, by direction."""

import math
from typing import NamedTuple

from maps.model.coordinates import Coordinate
from maps.model.game_map import Map
from maps.model.party_knowledge import PartyKnowledge
from maps.model.records import WaySegment

_COMPASS_DIRECTIONS = ("east", "south-east", "south", "south-west", "west", "north-west", "north", "north-east")


class Exit(NamedTuple):
    destination: Coordinate
    direction: str
    ways: tuple[WaySegment, ...]
    number: int | None
    """The face of the direction d6 or, on a point-crawl, the 1-based index among the links that the party can take."""


def list_exits(knowledge: PartyKnowledge, coordinate: Coordinate) -> list[Exit]:
    """Return an `Exit` for each coordinate adjacent to `coordinate` or connected to it by a way.

    On a hex map, the six adjacent hexes come first, including off-map ones. The remaining destinations, including those
    of secret ways, follow clockwise from north.
    """
    game_map = knowledge.map
    ways: dict[Coordinate, tuple[WaySegment, ...]] = {}
    for way in game_map.ways.get_segments_at(coordinate):
        ways[way.get_other_end(coordinate)] = (*ways.get(way.get_other_end(coordinate), ()), way)
    sides = zip(game_map.get_adjacent_hexes(coordinate), game_map.info.layout.direction_names, strict=False)
    exits = [
        Exit(destination, direction, ways.pop(destination, ()), face)
        for face, (destination, direction) in enumerate(sides, 1)
    ]
    open_link_count = 0
    for destination in sorted(
        ways, key=lambda destination: (_compute_bearing(game_map, coordinate, destination) + 0.25) % 1
    ):
        is_open = game_map.info.kind == "points" and any(
            knowledge.is_record_known(way) for way in game_map.ways.get_segments_between(coordinate, destination)
        )
        open_link_count += is_open
        exits.append(
            Exit(
                destination,
                _COMPASS_DIRECTIONS[round(_compute_bearing(game_map, coordinate, destination) * 8) % 8],
                ways[destination],
                open_link_count if is_open else None,
            )
        )
    return exits


def find_next_coordinate_in_direction(game_map: Map, coordinate: Coordinate, dx: int, dy: int) -> Coordinate:
    """Return the next coordinate from `coordinate` in the direction `dx`, `dy`, or `coordinate` if there is none.

    On a hex map, `dx` and `dy` are column and row offsets. On a point-crawl, the nearest point in that direction is
    chosen, with a penalty for lateral distance.
    """
    if game_map.info.kind == "hex":
        column, row = game_map.info.layout.to_offset(*coordinate)
        neighbor = game_map.info.layout.to_coordinate(column + dx, row + dy)
        return neighbor if neighbor in game_map else coordinate
    x, y = game_map.get_center(coordinate)
    # Rotated so that the requested direction is the positive real axis.
    offsets = {
        point.coordinate: complex(point.x - x, point.y - y) / complex(dx, dy) for point in game_map.points.values()
    }
    candidates = (candidate for candidate, offset in offsets.items() if offset.real > 0 and candidate in game_map)
    return min(
        candidates,
        key=lambda candidate: offsets[candidate].real + 2.5 * abs(offsets[candidate].imag),
        default=coordinate,
    )


def _compute_bearing(game_map: Map, coordinate: Coordinate, destination: Coordinate) -> float:
    """Return the bearing from `coordinate` to `destination`, clockwise from east, in revolutions (-0.5 to 0.5)."""
    (x, y), (end_x, end_y) = game_map.get_center(coordinate), game_map.get_center(destination)
    return math.atan2(end_y - y, end_x - x) / math.tau
