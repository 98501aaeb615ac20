"""Tests that place texts, river sizes and manual reveals on the player map depend only on the party's knowledge."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maps.edit.ways import build_path_segments, build_replace_ways_changes
from maps.errors import UserError
from maps.knowledge import fog
from maps.knowledge.sightings import SightingRecorder
from maps.model.changes import LayerChange
from maps.model.coordinates import Coordinate
from maps.model.party_knowledge import PartyKnowledge
from maps.model.records import ExplorationLevel
from tests.builders import (
    EXPLORATION,
    add_place,
    create_hex_world,
    derive_player_map,
    get_knowledge,
    paint_terrain,
    parse_coordinate,
    parse_coordinates,
)
from tests.campaigns import snapshot_known_map
from tests.maps.test_player_map import record_sightings


def get_place_texts(world):
    return [place.text for place in derive_player_map(world).map.places.values()]


def draw_river(world, course, secret=False):
    source_map = world.maps["1"]
    world.apply_changes(
        build_replace_ways_changes(source_map, [], build_path_segments(source_map, course, "river", secret))
    )


def get_column_coordinates(world, column, row_count):
    return parse_coordinates(world, " ".join(f"{column:02}{row:02}" for row in range(1, row_count + 1)))


@pytest.mark.parametrize(
    ("level", "expected_text"),
    [(ExplorationLevel.SEEN, ""), (ExplorationLevel.VISITED, "Dust"), (ExplorationLevel.EXPLORED, "Dust")],
)
@pytest.mark.parametrize("believed_number", ["0505", "0202"])
def test_visit_reveals_place_text(level, expected_text, believed_number):
    world = create_hex_world()
    add_place(world, "0505", "Mill", text="Dust")
    record_sightings(world, "0505", believed_number, level)
    assert get_place_texts(world) == [expected_text]


def test_believed_visit_does_not_reveal_place_text():
    world = create_hex_world()
    add_place(world, "0505", "Mill", text="Dust")
    record_sightings(world, "0505")
    record_sightings(world, "0808", "0505", ExplorationLevel.VISITED)
    assert get_place_texts(world) == [""]


def test_shown_text_requires_known_place():
    world = create_hex_world()
    key = add_place(world, "0505", "Cave", text="Dust", visibility="hidden", text_shown=True)
    record_sightings(world, "0505")
    assert get_place_texts(world) == []
    world.apply_change(get_knowledge(world).build_record_change("found_places", key, True))
    assert get_place_texts(world) == ["Dust"]


@pytest.mark.parametrize(
    ("tributary", "secret"),
    [("0103 0203 0303 0403 0503", False), ("0101 0201 0301 0401 0402 0403 0404 0405 0406 0407 0507", True)],
)
def test_unknown_tributary_does_not_change_player_map(tributary, secret):
    control_world, tributary_world = create_hex_world(), create_hex_world()
    for world in (control_world, tributary_world):
        draw_river(world, get_column_coordinates(world, 5, 10))
        record_sightings(world, "0507 0508 0509")
    draw_river(tributary_world, parse_coordinates(tributary_world, tributary), secret)
    assert any(tributary_world.maps["1"].ways[key].size > way.size for key, way in control_world.maps["1"].ways.items())
    assert snapshot_known_map(derive_player_map(control_world).knowledge) == snapshot_known_map(
        derive_player_map(tributary_world).knowledge
    )


def test_player_map_river_widens_after_3_7_14_and_30_known_segments():
    world = create_hex_world(2, 36)
    draw_river(world, course := get_column_coordinates(world, 1, 36))
    world.apply_change(LayerChange.from_coordinates("1", EXPLORATION, course, ExplorationLevel.SEEN))
    sizes = {way.start: way.size for way in derive_player_map(world).map.ways.values()}
    assert [sizes[start] for start in course[:-1]] == [1] * 3 + [2] * 4 + [3] * 7 + [4] * 16 + [5] * 5


@given(st.lists(st.tuples(st.integers(0, 39), st.integers(1, 40), st.booleans()), max_size=8))
def test_refresh_resizes_downstream_rivers_and_reports_changed_segments(strokes):
    world = create_hex_world(3, 40)
    draw_river(world, course := get_column_coordinates(world, 1, 40))
    draw_river(world, parse_coordinates(world, "0105 0205 0204 0104"))
    player_map = derive_player_map(world)
    for start_index, length, is_seen in strokes:
        changed_coordinates, ways_before = course[start_index : start_index + length], set(player_map.map.ways.values())
        world.apply_change(LayerChange.from_coordinates("1", EXPLORATION, changed_coordinates, int(is_seen)))
        reported_coordinates = player_map.refresh_coordinates(changed_coordinates)
        assert snapshot_known_map(player_map.knowledge) == snapshot_known_map(derive_player_map(world).knowledge)
        assert {
            end for way in ways_before ^ set(player_map.map.ways.values()) for end in (way.start, way.end)
        } <= reported_coordinates


def test_offset_reveal_matches_on_course_player_map():
    lost_world, control_world = create_hex_world(), create_hex_world()
    for world, number, offset in ((lost_world, "0507", Coordinate(0, -2)), (control_world, "0505", Coordinate(0, 0))):
        paint_terrain(world, "Swamp", number)
        add_place(world, number, "Hut")
        world.apply_changes(
            fog.build_reveal_changes(
                get_knowledge(world),
                fog.get_area_in_radius(get_knowledge(world), parse_coordinate(world, number), 2),
                ExplorationLevel.SEEN,
                offset,
            )
        )
    assert snapshot_known_map(derive_player_map(lost_world).knowledge) == snapshot_known_map(
        derive_player_map(control_world).knowledge
    )
    recorder = SightingRecorder(get_knowledge(lost_world))
    recorder.correct_misplaced_sightings()
    lost_world.apply_changes(recorder.build_changes())
    assert derive_player_map(lost_world).map.find_coordinate("Hut") == parse_coordinate(lost_world, "0507")


def test_offset_reveal_rejects_too_many_hexes():
    source_map = create_hex_world(80, 80).maps["1"]
    with pytest.raises(UserError, match="6,400 hexes"):
        fog.build_reveal_changes(
            PartyKnowledge(source_map), fog.get_map_area(source_map), ExplorationLevel.SEEN, Coordinate(0, 1)
        )
