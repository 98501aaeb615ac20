from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QRadioButton

from app.campaign.scene_builders import build_player_scene
from app.exports.options import ExportOptions
from app.exports.png import render_image
from app.storage import directories
from app.ui.features.edit import backdrop_dialog
from maps.edit.extent import Extent
from maps.edit.grid_fitting import LAYOUTS
from maps.generate import GeneratorOptions, generate_world
from maps.model.layout import Layout
from maps.model.world import FIRST_MAP_KEY
from tests.builders import add_place, add_way, create_hex_world, create_point_world
from tests.campaigns import snapshot_campaign, snapshot_known_map, snapshot_map
from tests.scans import draw_scan, get_hex_center
from tests.ui.edit.editor_driver import SHIFT
from tests.ui.window_driver import LEFT


@pytest.fixture
def stub_image_dialog(tmp_path, monkeypatch):
    """Return a function that saves a scan to a file and stubs the image file dialog to return its path."""

    def stub_image_dialog(scan):
        scan.save(tmp_path / "scan.png")
        monkeypatch.setattr(backdrop_dialog, "prompt_for_open_path", lambda *_: tmp_path / "scan.png")
        # Run synchronously, so that no progress dialog opens before the dialog that the test expects.
        monkeypatch.setattr(backdrop_dialog, "wait_for_task", lambda parent, text, task: task())

    return stub_image_dialog


def click_radio_button(dialog, text):
    button = next(
        radio_button for radio_button in dialog.findChildren(QRadioButton) if radio_button.text().startswith(text)
    )
    QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))


def create_fit_handler(editor, layout, *hexes):
    """Return a dialog handler that completes a `GridFitDialog` by marking each `(column, row)` of `hexes`.

    The handler also asserts that the dialog cannot be accepted until the player visibility is chosen.
    """

    def fit_grid(dialog):
        if not isinstance(dialog, backdrop_dialog.GridFitDialog):
            QTimer.singleShot(5, lambda: editor.handle_next_dialog(fit_grid))
            return
        editor.restore_focus()
        for index, (column, row) in enumerate(hexes):
            click_position = dialog.image_view.mapFromScene(QPointF(*get_hex_center(layout, column, row)))
            QTest.mouseClick(dialog.image_view.viewport(), LEFT, pos=click_position)
            if index < 2:
                editor.type_text(str(column))
                editor.press_keys("Tab")
                editor.type_text(str(row))
        editor.click_button("Use the picture", dialog)
        assert dialog.isVisible() and dialog.art_check_box.get_player_visibility() is None
        click_radio_button(dialog, "Players see")
        editor.click_button("Use the picture", dialog)
        assert not dialog.isVisible()

    return fit_grid


def resize_map(editor, *side_deltas):
    editor.select_tool("Map")
    for spin_box, delta in zip(editor.window.tools.active_tool.settings_panel.margin_fields, side_deltas, strict=True):
        editor.type_text(str(delta), spin_box)
    editor.click_button("Grow or crop")


def test_growing_map_preserves_numbers_neighbors_fog_and_roads(open_editor):
    world = create_hex_world()
    add_place(world, "0304", "Keep", notes="Keyed")
    add_way(world, "road", "0304 0305")
    editor = open_editor(world, "0304")
    game_map = editor.game_map

    def snapshot_map_state():
        coordinate = game_map.find_coordinate("Keep")
        return (
            game_map.format_coordinate(coordinate),
            [*map(game_map.format_coordinate, game_map.get_adjacent_hexes(coordinate))],
            editor.list_ways(),
            snapshot_known_map(editor.campaign.get_player_map(editor.game_map.key).knowledge),
        )

    initial_snapshot = snapshot_map_state()
    resize_map(editor, 2, 1, 95, 0)
    assert snapshot_map_state() == initial_snapshot and Extent.from_map(game_map) == (-1, 0, 105, 10)
    assert [game_map.format_coordinate(game_map.find_coordinate(text)) for text in ("-0100", "105.10")] == [
        "-0100",
        "105.10",
    ]


def test_crop_requires_confirmation_and_cannot_remove_party_hex(open_editor):
    world = create_hex_world()
    add_place(world, "0101", "Edge")
    editor = open_editor(world)
    initial_snapshot = snapshot_campaign(editor.campaign)
    editor.select_tool("Map")
    editor.handle_next_dialog(lambda dialog: editor.click_button("Crop", dialog))
    editor.drag_mouse("@0.32,5 @2.05,5")
    editor.restore_focus()
    assert Extent.from_map(editor.game_map) == (3, 1, 10, 10) and not editor.game_map.places
    editor.press_undo()
    resize_map(editor, 0, 0, -2, 0)
    assert editor.toast_text == "The party is at 0909. Move it first."
    resize_map(editor, 0, 0, 2000, 2000)
    assert "4,000,000 hexes" in editor.toast_text and snapshot_campaign(editor.campaign) == initial_snapshot


def test_map_form_updates_name_scale_and_numbering(editor):
    coordinate = editor.game_map.parse_coordinate("0304")
    editor.select_tool("Map")
    editor.type_text("Marches", "name")
    editor.type_text("12", "scale")
    editor.type_text("0", "first_column")
    editor.select_combo_item("style", "3.4")
    editor.click_checkbox("Row first")
    assert (editor.game_map.info.name, editor.game_map.info.scale, editor.game_map.format_coordinate(coordinate)) == (
        "Marches",
        12,
        "4.2",
    )


def test_second_map_is_added_entered_via_link_and_deleted(editor):
    def add_blank_point_crawl(dialog):
        editor.click_button("Blank", dialog)
        editor.select_combo_item(dialog.kind_combo, "Points")
        editor.click_button("Add", dialog)

    editor.handle_next_dialog(add_blank_point_crawl)
    editor.click_menu_item("Map/Add a map")
    editor.restore_focus()
    assert (editor.game_map.key, editor.game_map.info.kind) == ("2", "points")
    editor.select_tool("Map")
    editor.select_combo_item(editor.window.tools.active_tool.settings_panel.map_combo, "Test")
    editor.select_tool("Places", "Dungeon")
    editor.click_map("0909")
    editor.handle_next_dialog(lambda dialog: editor.click_button("OK", dialog))
    editor.click_button("Leads to")
    editor.restore_focus()
    for key in ("2", FIRST_MAP_KEY):
        editor.click_menu_item("Travel/Go through")
        assert editor.view_model.state.position.map == key
    editor.click_menu_item("Map/Delete this map")
    assert "The party is on Test" in editor.toast_text
    initial_snapshot = snapshot_campaign(editor.campaign)
    editor.click_menu_item("View/Show map/New map")
    editor.click_menu_item("Map/Delete this map")
    assert [place.leads_to for place in editor.game_map.places.values()] == [None]
    editor.restore_focus()
    editor.press_undo()
    assert snapshot_campaign(editor.campaign) == initial_snapshot


def test_point_crawl_supports_adding_traveling_and_deleting_points(open_editor):
    editor = open_editor(create_point_world([(0, 0)]), "1")
    editor.canvas.set_camera(2, 1, 60)
    editor.select_tool("Points", "Forest")
    editor.click_map("@3,0")
    editor.drag_mouse("1 2", modifiers=SHIFT)
    editor.drag_mouse("2 @2.4,0")
    editor.select_tool("Ways", "Road")
    editor.drag_mouse("2 @5,3")
    editor.select_tool("Places")
    editor.click_map("3")
    editor.click_map("@-3,3")
    assert editor.list_ways() == ["link 1 2", "road 2 3"] and len(editor.game_map.points) == 4
    assert editor.game_map.get_center(editor.game_map.parse_coordinate("2")) == pytest.approx((2.4, 0), abs=0.03)
    assert sorted(editor.player_map.points) == ["1"]
    editor.press_keys("Ctrl+1")
    editor.drag_mouse("1 2")
    while editor.view_model.state.has_journey:
        editor.wait_for_journey_stop()
        editor.press_keys("Space")
    assert editor.party_location == "2" and sorted(editor.player_map.points) == ["1", "2", "3"]
    initial_snapshot = snapshot_campaign(editor.campaign)
    editor.press_keys("Ctrl+2")
    editor.select_tool("Points")
    for number in "23":
        editor.click_map(number)
        editor.press_keys("Delete")
    assert (sorted(editor.game_map.points), editor.list_ways(), len(editor.game_map.places)) == (
        ["1", "2", "4"],
        ["link 1 2"],
        1,
    )
    editor.press_undo()
    assert snapshot_campaign(editor.campaign) == initial_snapshot
    editor.click_map("1")
    editor.press_keys("Delete")
    assert editor.list_ways() == ["road 2 3"] and not editor.view_model.build_scene().trail


def test_new_campaign_uses_previewed_map(editor):
    def fill_dialog(dialog):
        editor.restore_focus()
        for spin_box, text in ((dialog.columns_field, "9000"), (dialog.rows_field, "12"), (dialog.seed_field, "7")):
            editor.type_text(text, spin_box)
        assert "too large" in dialog.status_label.text()
        editor.type_text("16", dialog.columns_field)
        editor.select_combo_item(dialog.land_combo, "Island")
        editor.select_combo_item(dialog.rule_set_combo, "Clocks")
        editor.type_text("Isle: two", dialog.name_field)
        editor.qtbot.waitUntil(lambda: dialog.world is not None, timeout=20_000)
        assert dialog.preview.scene.map is dialog.world.maps[FIRST_MAP_KEY]
        editor.click_button("Create", dialog)

    editor.handle_next_dialog(fill_dialog)
    editor.press_keys("Ctrl+N")
    expected = generate_world(GeneratorOptions(7, 16, 12, "island")).maps[FIRST_MAP_KEY]
    assert editor.campaign.path == directories.ensure_campaigns_directory() / "Isle two.hexwend"
    assert (editor.game_map.info, editor.view_model.state.rule_set_id) == (
        replace(expected.info, name="Isle: two", scale=40, unit="km"),
        "clocks",
    )
    assert snapshot_map(editor.game_map)[1]["terrain"] == snapshot_map(expected)[1]["terrain"]


@pytest.mark.parametrize(("layout", "first_index"), list(zip(LAYOUTS.values(), (1, 0, 0, 1), strict=True)))
def test_new_campaign_from_scan_aligns_grid_and_hides_unseen_hexes(editor, stub_image_dialog, layout, first_index):
    def create_from_image(dialog):
        editor.click_button("Picture", dialog)
        third_hex = (first_index, first_index + 1) if layout.pointy else (first_index + 1, first_index)
        editor.handle_next_dialog(
            create_fit_handler(
                editor, layout, (first_index, first_index), (first_index + 8, first_index + 8), third_hex
            )
        )
        editor.click_button("Choose", dialog)
        editor.click_button("Create", dialog)

    def has_color(rendered_image, color):
        pixels = np.frombuffer(rendered_image.constBits(), np.uint8).reshape(-1, 4)[:, 2::-1].astype(int)
        return bool((abs(pixels - color).sum(axis=1) < 60).any())

    seen_hex, unseen_hex = (first_index + 4, first_index + 5), (first_index + 7, first_index + 2)
    stub_image_dialog(draw_scan(layout, first_index, 9, 9, {seen_hex: (0, 0, 255), unseen_hex: (0, 255, 0)}))
    editor.handle_next_dialog(create_from_image)
    editor.press_keys("Ctrl+N")
    editor.restore_focus()
    assert (editor.game_map.info.layout, Extent.from_map(editor.game_map)) == (
        layout,
        (first_index, first_index, first_index + 8, first_index + 8),
    )
    editor.press_keys("Ctrl+1")
    for offset_px in (-16, 16):
        pixel_color = editor.grab_canvas().pixelColor(
            editor.get_screen_point("{},{}".format(*unseen_hex)) + QPointF(offset_px, 0).toPoint()
        )
        assert pixel_color.green() > 2 * pixel_color.red()
    exported_image = render_image(build_player_scene(editor.campaign), ExportOptions(trail=False))
    exported_image = exported_image.convertToFormat(exported_image.Format.Format_RGB32)
    assert has_color(exported_image, (0, 0, 255)) and not has_color(exported_image, (0, 255, 0))


def test_replacing_backdrop_preserves_fog_and_notes(open_editor, stub_image_dialog):
    world = create_hex_world(9, 9)
    add_place(world, "0304", "Keep", notes="Keyed")
    editor = open_editor(world, "0505")
    initial_snapshot = snapshot_known_map(editor.view_model.knowledge)[1:]
    editor.select_tool("Map")
    backdrops = []
    for color, hexes in (("red", [(1, 1), (8, 9)]), ("blue", [])):
        stub_image_dialog(draw_scan(Layout(), 1, 9, 9, {(5, 5): color}))
        editor.handle_next_dialog(create_fit_handler(editor, Layout(), *hexes))
        editor.click_button("Swap" if backdrops else "Load a picture")
        editor.restore_focus()
        backdrops.append(editor.game_map.info.backdrop)
    assert snapshot_known_map(editor.view_model.knowledge)[1:] == initial_snapshot
    assert backdrops[0] != backdrops[1] == replace(backdrops[0], image_key=backdrops[1].image_key)
    editor.click_checkbox("Players see")
    assert editor.player_map.info.backdrop is None


@pytest.mark.parametrize(("answer", "expected"), [("Players see", True), ("Only I", False)])
def test_point_crawl_backdrop_requires_visibility_answer(open_editor, stub_image_dialog, answer, expected):
    def answer_dialog(dialog):
        editor.restore_focus()
        editor.press_keys("Return")
        assert dialog.isVisible() and not any(button.isChecked() for button in dialog.findChildren(QRadioButton))
        click_radio_button(dialog, answer)
        editor.click_button("Use the picture", dialog)

    editor = open_editor(create_point_world([(0, 0)]), "1")
    stub_image_dialog(draw_scan(Layout(), 1, 3, 3))
    editor.select_tool("Map")
    editor.handle_next_dialog(lambda dialog: dialog.reject())
    editor.click_button("Load a picture")
    assert editor.game_map.info.backdrop is None
    editor.handle_next_dialog(answer_dialog)
    editor.click_button("Load a picture")
    assert editor.game_map.info.backdrop.replaces_terrain == (editor.player_map.info.backdrop is not None) == expected


def test_new_point_crawl_requires_visibility_answer_for_each_image(editor, stub_image_dialog):
    def fill_dialog(dialog):
        editor.click_button("Picture", dialog)
        editor.select_combo_item(dialog.kind_combo, "Points")
        for answer in ("Players see", "Only I"):
            editor.click_button("Choose", dialog)
            editor.click_button("Create", dialog)
            assert dialog.isVisible() and dialog.status_label.text() == "Choose who sees the picture."
            click_radio_button(dialog, answer)
        editor.click_button("Create", dialog)

    stub_image_dialog(draw_scan(Layout(), 1, 3, 3))
    editor.handle_next_dialog(fill_dialog)
    editor.press_keys("Ctrl+N")
    assert editor.game_map.info.backdrop.replaces_terrain is False
