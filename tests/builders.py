"""Builders of small worlds for tests."""

from itertools import pairwise

import numpy as np

from maps.knowledge.player_map import build_player_map
from maps.model.changes import LayerChange, RecordChange
from maps.model.coordinates import Coordinate
from maps.model.layout import Layout
from maps.model.party_id import FIRST_PARTY
from maps.model.party_knowledge import EXPLORATION_LAYER, qualify_knowledge_name
from maps.model.records import MapInfo, Place, Point, WaySegment
from maps.model.terrain import get_terrain_code
from maps.model.world import FIRST_MAP_KEY, World

EXPLORATION = qualify_knowledge_name(FIRST_PARTY, EXPLORATION_LAYER)
PINS = qualify_knowledge_name(FIRST_PARTY, "pins")
SIGHTINGS = qualify_knowledge_name(FIRST_PARTY, "misplaced_sightings")


def get_knowledge(world, map_key=FIRST_MAP_KEY):
    """Return the first party's knowledge of the map `map_key`."""
    return world.get_knowledge(FIRST_PARTY, map_key)


def derive_player_map(world, map_key=FIRST_MAP_KEY):
    """Return a new player map of `map_key` for the first party."""
    return build_player_map(world.maps[map_key], get_knowledge(world, map_key))


def create_hex_world(column_count=10, row_count=10, terrain="Plains", layout=Layout()):
    """Return a world with one hex map filled with `terrain`, numbered from 0101."""
    world = World()
    world.add_map(MapInfo("Test", layout=layout))
    q, r = layout.build_axial_grid(range(1, column_count + 1), range(1, row_count + 1))
    world.apply_change(
        LayerChange(
            FIRST_MAP_KEY, "terrain", q.ravel(), r.ravel(), np.full(q.size, get_terrain_code(terrain), np.uint16)
        )
    )
    return world


def create_point_world(positions, terrain="Plains"):
    """Return a world with one point-crawl that has points at `positions`, numbered from 1, and no links."""
    world = World()
    world.add_map(MapInfo("Test", kind="points"))
    for number, (x, y) in enumerate(positions, 1):
        world.apply_change(RecordChange(FIRST_MAP_KEY, "points", str(number), Point(Coordinate(number, 0), x, y)))
        world.apply_change(
            LayerChange.from_coordinates(FIRST_MAP_KEY, "terrain", [Coordinate(number, 0)], get_terrain_code(terrain))
        )
    return world


def parse_coordinates(world, hex_numbers):
    """Return the coordinates of the space-separated `hex_numbers` on the first map of `world`."""
    return [world.maps[FIRST_MAP_KEY].parse_coordinate(hex_number) for hex_number in hex_numbers.split()]


def parse_coordinate(world, hex_number):
    return parse_coordinates(world, hex_number)[0]


def paint_terrain(world, terrain, hex_numbers):
    world.apply_change(
        LayerChange.from_coordinates(
            FIRST_MAP_KEY, "terrain", parse_coordinates(world, hex_numbers), get_terrain_code(terrain) if terrain else 0
        )
    )


def add_way(world, kind, hex_numbers, is_discovered=False, **fields):
    for start, end in pairwise(parse_coordinates(world, hex_numbers)):
        way = WaySegment(start, end, kind, **fields)
        world.apply_change(RecordChange(FIRST_MAP_KEY, "ways", way.key, way))
        world.apply_changes(get_knowledge(world).build_discovery_changes("found_ways", [way.key], is_discovered))


def add_place(world, hex_number, name, symbol="landmark", is_discovered=False, text_shown=False, **fields):
    key = next(world.maps[FIRST_MAP_KEY].places.iter_unused_keys())
    world.apply_change(
        RecordChange(FIRST_MAP_KEY, "places", key, Place(parse_coordinate(world, hex_number), name, symbol, **fields))
    )
    world.apply_changes(get_knowledge(world).build_discovery_changes("found_places", [key], is_discovered))
    world.apply_changes(get_knowledge(world).build_discovery_changes("shown_texts", [key], text_shown))
    return key
