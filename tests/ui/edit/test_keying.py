from contextlib import closing

import pytest

from app.campaign.campaign import Campaign
from maps.model.records import ExplorationLevel
from tests.builders import add_place, create_hex_world
from tests.campaigns import snapshot_campaign
from tests.ui.edit.editor_driver import SHIFT
from tests.ui.window_driver import RIGHT


def get_only_record(table):
    (record,) = table.values()
    return record


def test_place_is_added_edited_and_moved(editor):
    editor.select_tool("Places", "Tower")
    editor.click_map("0404")
    editor.type_text("Old Watch")
    editor.type_text("# Top\nA *ghost*", "notes")
    editor.type_text("It leans.", "text")
    editor.click_checkbox("Seen from afar")
    editor.click_palette_item("Ruin")
    editor.drag_mouse("0404 0606")
    place = get_only_record(editor.game_map.places)
    assert (place.name, place.symbol, place.landmark) == ("Old Watch", "tower", True)
    assert (place.notes, place.text, editor.game_map.format_coordinate(place.coordinate)) == (
        "# Top\nA *ghost*",
        "It leans.",
        "0606",
    )
    editor.click_map("0606", modifiers=SHIFT)
    assert sorted(record.symbol for record in editor.game_map.places.get_records_at(place.coordinate).values()) == [
        "ruin",
        "tower",
    ]


@pytest.mark.parametrize("trigger", ["pause", "focus", "tool", "mode", "another hex", "close"])
def test_typed_text_is_saved_on_every_commit_trigger(editor, trigger):
    editor.select_tool("Notes")
    editor.click_map("0303")
    editor.type_text("Bones")
    {
        "pause": lambda: editor.qtbot.waitUntil(lambda: bool(editor.game_map.notes)),
        "focus": editor.canvas.setFocus,
        "tool": lambda: editor.select_tool("Terrain"),
        "mode": lambda: editor.press_keys("Ctrl+1"),
        "another hex": lambda: editor.click_map("0505"),
        "close": editor.window.close,
    }[trigger]()
    with closing(Campaign(editor.campaign.path)) as saved_campaign:
        note = get_only_record(saved_campaign.map.notes)
        assert (saved_campaign.map.format_coordinate(note.coordinate), note.text) == ("0303", "Bones")


def test_typing_after_autosave_is_one_undo_step(editor):
    editor.select_tool("Notes")
    editor.click_map("0303")
    editor.type_text("Old ")
    editor.qtbot.waitUntil(lambda: bool(editor.game_map.notes))
    editor.type_text("bones")
    editor.press_keys("Escape")
    assert get_only_record(editor.game_map.notes).text == "Old bones"
    editor.press_keys("Ctrl+Z")
    assert not editor.game_map.notes and editor.find_field("text").toPlainText() == ""


def test_undo_removes_new_place_while_name_field_has_focus(editor):
    editor.select_tool("Places")
    editor.click_map("0404")
    assert editor.find_field("name").hasFocus()
    editor.press_keys("Ctrl+Z")
    assert not editor.game_map.places


def test_focusing_form_fields_leaves_campaign_unchanged(open_editor):
    world = create_hex_world()
    add_place(world, "0404", " Odd\u00a0name ", "no such symbol", notes="a\u00a0b\r\nc")
    editor = open_editor(world)
    initial_snapshot, undo_entry = snapshot_campaign(editor.campaign), editor.campaign.undo_entry
    for tool, fields in (
        ("Places", "name notes text"),
        ("Notes", "text"),
        ("Labels", "text size"),
        ("Map", "name scale"),
    ):
        editor.select_tool(tool)
        editor.click_map("0404")
        for name in fields.split():
            editor.find_field(name).setFocus()
            editor.press_keys("Tab")
    editor.select_tool("Terrain")
    assert (snapshot_campaign(editor.campaign), editor.campaign.undo_entry) == (initial_snapshot, undo_entry)


def test_hidden_place_appears_on_player_map_only_when_revealed(editor):
    editor.select_tool("Places")
    editor.click_button("Hidden")
    editor.click_map("0908")
    editor.type_text("Cache")
    editor.press_keys("Ctrl+1")
    assert not editor.player_map.places
    editor.click_map("0908", RIGHT)
    editor.click_popup_item("Reveal Cache")
    assert get_only_record(editor.player_map.places).name == "Cache"
    editor.click_map("0908", RIGHT)
    editor.click_popup_item("Edit Cache")
    assert editor.window.tools.mode == "edit" and editor.find_field("name").text() == "Cache"


def test_label_is_created_rotated_moved_and_deleted(editor):
    editor.select_tool("Labels")
    editor.click_map("0303")
    editor.type_text("The Teeth")
    editor.type_text("30", "angle")
    editor.drag_mouse("0303 0808")
    label = get_only_record(editor.player_map.labels)
    assert (label.text, label.angle, editor.game_map.format_coordinate(label.coordinate)) == ("The Teeth", 30, "0808")
    editor.click_checkbox("Secret")
    assert not editor.player_map.labels
    editor.type_text(" ", "text")
    editor.press_keys("Return")
    assert not editor.game_map.labels


def test_dragging_marker_in_play_mode_leaves_fog_unchanged(editor):
    editor.select_tool("Markers", "Rival")
    editor.click_map("0303")
    editor.press_keys("Ctrl+1")
    state, exploration = editor.view_model.state, editor.view_model.knowledge.exploration.array.copy()
    editor.drag_mouse("0303 0404 0605")
    assert (
        editor.game_map.format_coordinate(get_only_record(editor.game_map.markers).coordinate),
        get_only_record(editor.game_map.markers).symbol,
    ) == ("0605", "rival")
    assert (
        editor.view_model.state == state
        and (editor.view_model.knowledge.exploration.array == exploration).all()
        and not editor.player_map.markers
    )
    assert editor.window.tools.active_tool.id == "travel"


def test_changing_start_position_restores_fog_at_previous_start(editor):
    editor.click_map("0202", RIGHT)
    editor.click_popup_item("Start the party here")
    assert editor.party_location == "0202"
    assert [
        editor.view_model.knowledge.exploration[editor.game_map.parse_coordinate(number)] for number in ("0203", "0909")
    ] == [
        ExplorationLevel.SEEN,
        ExplorationLevel.UNSEEN,
    ]
