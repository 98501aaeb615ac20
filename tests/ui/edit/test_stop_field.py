"""Tests of the field that overrides whether travel stops at a place or a note."""

import pytest


@pytest.mark.parametrize(("tool_name", "table_name"), [("Places", "places"), ("Notes", "notes")])
def test_field_sets_the_stop_policy(editor, tool_name, table_name):
    editor.select_tool(tool_name)
    editor.click_map("0404")
    editor.type_text("Toll")
    editor.select_combo_item("stop", "Never")
    assert [record.stop for record in editor.game_map.get_table(table_name).values()] == ["never"]
