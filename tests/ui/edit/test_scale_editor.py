"""Tests of the scale fields in the Map tool."""

from app.campaign.itinerary import plan_itinerary
from tests.builders import create_hex_world
from tests.rules.test_scale import set_scale


def compute_travel_hours(editor):
    """Return the estimated travel time in hours for the three hexes from the party at 0909 to 0906."""
    return plan_itinerary(
        editor.campaign, editor.view_model.state, editor.game_map.find_coordinate("0906")
    ).estimate.hours


def test_editing_scale_changes_travel_times_and_is_undoable(editor):
    editor.select_tool("Map")
    assert (editor.find_field("scale").value(), editor.find_field("unit").currentText()) == (6, "miles")
    editor.type_text("1\n", "scale")
    assert compute_travel_hours(editor) == 2
    editor.type_text("20\n", "scale")
    editor.select_combo_item("unit", "km")
    assert compute_travel_hours(editor) == 24
    for _ in range(3):
        editor.press_undo()
    assert (editor.find_field("scale").value(), compute_travel_hours(editor)) == (6, 12)


def test_legacy_map_keeps_travel_times_until_scale_is_applied_or_edited(open_editor):
    editor = open_editor(set_scale(create_hex_world(), 12, has_legacy_timing=True))
    editor.select_tool("Map")
    editor.type_text("Marches\n", "name")
    assert (editor.find_field("scale").value(), compute_travel_hours(editor)) == (12, 12)
    editor.click_button("Use this scale for travel")
    assert compute_travel_hours(editor) == 24
    editor.press_undo()
    editor.type_text("3\n", "scale")
    assert compute_travel_hours(editor) == 6


def test_added_map_stores_default_scale(editor):
    def add_blank_map(dialog):
        editor.click_button("Blank", dialog)
        editor.click_button("Add", dialog)

    editor.handle_next_dialog(add_blank_map)
    editor.click_menu_item("Map/Add a map")
    assert (editor.game_map.key, editor.game_map.info.scale, editor.game_map.info.unit) == ("2", 6, "miles")
