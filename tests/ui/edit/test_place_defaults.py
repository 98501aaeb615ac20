"""Tests of the default visibility of new places in the Places tool."""

import pytest


def list_visibilities(editor):
    return [place.visibility for place in editor.game_map.places.values()]


@pytest.mark.parametrize("symbol", ["Lair", "Cave", "Camp", "Dungeon"])
def test_new_lair_is_hidden_and_next_village_is_obvious(editor, symbol):
    editor.select_tool("Places", symbol)
    editor.click_map("0908")
    assert not editor.player_map.places
    editor.click_palette_item("Village")
    editor.click_map("0808")
    assert list_visibilities(editor) == ["hidden", "obvious"]


def test_visibility_switch_overrides_default(editor):
    editor.select_tool("Places", "Cave")
    editor.click_button("Obvious")
    editor.click_map("0303")
    editor.click_palette_item("Lair")
    editor.click_map("0404")
    editor.click_button("Secret")
    for symbol, number in (("Camp", "0505"), ("Town", "0606")):
        editor.click_palette_item(symbol)
        editor.click_map(number)
    assert list_visibilities(editor) == ["obvious", "hidden", "secret", "secret"]


def test_changing_symbol_to_lair_hides_place(editor):
    editor.select_tool("Places", "Village")
    editor.click_map("0404")
    editor.select_combo_item("symbol", "Lair")
    assert list_visibilities(editor) == ["hidden"] and editor.find_field("visibility").currentText() == "Hidden"
    editor.select_combo_item("visibility", "Obvious")
    editor.select_combo_item("symbol", "Cave")
    assert list_visibilities(editor) == ["obvious"]
