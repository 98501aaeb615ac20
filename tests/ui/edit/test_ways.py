from tests.builders import add_way, create_hex_world
from tests.campaigns import snapshot_campaign
from tests.ui.edit.editor_driver import CONTROL
from tests.ui.window_driver import RIGHT


def test_road_drag_drops_backtracked_segments_and_is_one_undo_step(editor):
    initial_snapshot = snapshot_campaign(editor.campaign)
    editor.select_tool("Ways")
    editor.drag_mouse("0202 0206 0204")
    assert editor.list_ways() == ["road 0202 0203", "road 0203 0204"]
    editor.press_undo()
    assert snapshot_campaign(editor.campaign) == initial_snapshot


def test_river_widens_downstream_and_can_be_reversed(editor):
    def find_widest_segment_end():
        return editor.game_map.format_coordinate(
            max(editor.game_map.ways.values(), key=lambda segment: segment.size).end
        )

    editor.select_tool("Ways", "River")
    editor.drag_mouse("0202 0210")
    assert find_widest_segment_end() == "0210"
    editor.click_button("Reverse")
    assert find_widest_segment_end() == "0202" and "river 0210 0209" in editor.list_ways()


def test_click_selects_entire_way_and_control_click_one_segment(open_editor):
    world = create_hex_world()
    add_way(world, "road", "0202 0203 0204 0205")
    editor = open_editor(world)
    editor.select_tool("Ways")
    editor.click_map("0202~0203")
    editor.type_text("Salt Road", "name")
    editor.click_map("0203~0204", modifiers=CONTROL)
    editor.click_checkbox("One-way")
    assert {segment.name for segment in editor.game_map.ways.values()} == {"Salt Road"}
    assert [
        editor.game_map.format_coordinate(segment.start) for segment in editor.game_map.ways.values() if segment.one_way
    ] == ["0203"]
    editor.select_combo_item("kind", "Path")
    editor.canvas.setFocus()
    editor.press_keys("Delete")
    assert editor.list_ways() == ["road 0202 0203", "road 0204 0205"]


def test_eraser_removes_road_segments_and_preserves_crossing_river(open_editor):
    world = create_hex_world()
    add_way(world, "road", "0501 0502 0503 0504 0505 0506")
    add_way(world, "river", "0403 0504 0604")
    editor = open_editor(world)
    editor.select_tool("Ways")
    editor.click_button("Erase")
    editor.click_map("0501~0502")
    assert len(editor.list_ways()) == 6
    editor.drag_mouse("0503~0504 0504 0504~0505")
    assert editor.list_ways() == ["river 0403 0504", "river 0504 0604", "road 0502 0503", "road 0505 0506"]


def test_secret_way_is_absent_from_player_map_until_revealed(editor):
    editor.select_tool("Ways", "Path")
    editor.click_checkbox("Draw as secret")
    editor.drag_mouse("0909 0907")
    assert len(editor.list_ways()) == 2 and not editor.player_map.ways
    editor.press_keys("Ctrl+1")
    editor.click_map("0908", RIGHT)
    editor.click_popup_item("Reveal the secret path")
    assert len(editor.player_map.ways) == 2


def test_party_travels_link_between_non_adjacent_hexes(editor):
    editor.select_tool("Ways")
    editor.click_button("Join far")
    editor.drag_mouse("0909 0505 0202")
    editor.type_text("1", "length")
    editor.press_keys("Return")
    assert [
        (segment.length, editor.game_map.format_coordinate(segment.end)) for segment in editor.game_map.ways.values()
    ] == [(1, "0202")]
    editor.press_keys("Ctrl+1")
    editor.drag_mouse("0909 0202")
    editor.wait_for_journey_stop()
    assert [len(event.coordinates) for event in editor.campaign.list_recent_events() if event.kind == "moved"] == [2]
    assert editor.party_location == "0202"
