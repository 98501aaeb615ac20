"""Tests that links are retargeted when their destination place moves."""

import pytest

from maps.model.changes import LayerChange, RecordChange
from maps.model.coordinates import Coordinate, Position
from maps.model.records import MapInfo, Place
from tests.builders import add_place, create_hex_world, parse_coordinate
from tests.campaigns import snapshot_campaign

CELLAR = Position("2", Coordinate(0, 0))


@pytest.fixture
def world():
    """Return a world with a stair at 0303 of map 1, linked in both directions to a ladder on map 2."""
    world = create_hex_world()
    world.add_map(MapInfo("Cellar"))
    world.apply_change(LayerChange.from_coordinates("2", "terrain", [CELLAR.coordinate], 1))
    add_place(world, "0303", "Stair", leads_to=CELLAR)
    world.apply_change(
        RecordChange(
            "2",
            "places",
            "1",
            Place(CELLAR.coordinate, "Ladder", leads_to=Position("1", parse_coordinate(world, "0303"))),
        )
    )
    return world


def get_link_destinations(editor, name="Ladder"):
    maps = editor.campaign.world.maps
    links = [place.leads_to for game_map in maps.values() for place in game_map.places.values() if place.name == name]
    return [maps[link.map].format_coordinate(link.coordinate) for link in links]


def apply_shortcut_to_selection(editor, corners, shortcut):
    editor.select_tool("Select")
    editor.drag_mouse(corners)
    editor.press_keys(shortcut)


def paste_clipboard(editor, location):
    editor.press_keys("Ctrl+V")
    editor.click_map(location)


def test_dragging_place_retargets_links_in_one_undo_step(open_editor, world):
    add_place(world, "0707", "Portal", leads_to=Position("1", parse_coordinate(world, "0303")))
    editor = open_editor(world)
    initial_snapshot = snapshot_campaign(editor.campaign)
    editor.select_tool("Places")
    editor.drag_mouse("0303 0505")
    assert get_link_destinations(editor) == get_link_destinations(editor, "Portal") == ["0505"]
    editor.press_undo()
    assert snapshot_campaign(editor.campaign) == initial_snapshot


def test_dragging_other_place_from_same_hex_preserves_link(open_editor, world):
    add_place(world, "0404", "Inn", "inn")
    editor = open_editor(world)
    editor.select_tool("Places")
    editor.drag_mouse("0303 0404")
    for _ in range(2):
        editor.drag_mouse(
            "0404 0606"
            if len(editor.game_map.places.get_records_at(parse_coordinate(world, "0404"))) == 2
            else "0404 0707"
        )
        assert get_link_destinations(editor) == [
            editor.game_map.format_coordinate(editor.game_map.find_coordinate("Stair"))
        ]


def test_only_first_paste_after_cut_retargets_links(open_editor, world):
    editor = open_editor(world)
    apply_shortcut_to_selection(editor, "0303 0303", "Ctrl+X")
    paste_clipboard(editor, "0606")
    assert get_link_destinations(editor) == ["0606"]
    paste_clipboard(editor, "0707")
    assert get_link_destinations(editor) == ["0606"]


@pytest.mark.parametrize("shortcut", ["Ctrl+C", "Ctrl+X"])
def test_paste_preserves_links_while_original_exists(open_editor, world, shortcut):
    editor = open_editor(world)
    apply_shortcut_to_selection(editor, "0303 0303", shortcut)
    if shortcut == "Ctrl+X":
        editor.press_undo()
    paste_clipboard(editor, "0606")
    assert get_link_destinations(editor) == ["0303"] and len(editor.game_map.places) == 2


def test_links_within_cut_selection_are_retargeted(open_editor, world):
    add_place(world, "0305", "Portal", leads_to=Position("1", parse_coordinate(world, "0303")))
    editor = open_editor(world)
    apply_shortcut_to_selection(editor, "0303 0305", "Ctrl+X")
    paste_clipboard(editor, "0704")
    assert get_link_destinations(editor) == get_link_destinations(editor, "Portal") == ["0703"]


def test_pasting_copy_of_renamed_place_preserves_links(open_editor, world):
    add_place(world, "0707", "Stair", leads_to=Position("1", parse_coordinate(world, "0303")))
    editor = open_editor(world)
    apply_shortcut_to_selection(editor, "0303 0303", "Ctrl+C")
    editor.select_tool("Places")
    editor.click_map("0303")
    editor.type_text("Well\n", "name")
    paste_clipboard(editor, "0606")
    (linking_place,) = editor.game_map.places.get_records_at(parse_coordinate(world, "0707")).values()
    assert (
        len(editor.game_map.places) == 3
        and editor.game_map.format_coordinate(linking_place.leads_to.coordinate) == "0303"
    )
