"""Tests of the duty board, driven by mouse and keyboard events."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QPlainTextEdit, QSpinBox

from app.campaign.scene_builders import build_guide_scene, build_player_scene
from app.ui.features.clocks import DutiesTab
from app.ui.features.play.stop_card import StopCardWidget
from maps.model.changes import RecordChange
from maps.model.records import Marker
from maps.model.world import FIRST_MAP_KEY
from rules.model.orders import Depart
from rules.systems.clocks.duties import get_duty_assignments
from rules.systems.clocks.orders import RollDuties
from rules.systems.clocks.state import DutyAssignment, get_danger, get_duties
from tests.builders import create_hex_world, parse_coordinate
from tests.campaigns import open_campaign, snapshot_campaign
from tests.rules.clocks_driver import DEFAULT_DAY_ROLLS, build_duty_rolls
from tests.ui.window_driver import LEFT, RIGHT


def open_duty_board(driver):
    driver.click_panel_tab("Duties")
    tab = driver.window.findChild(DutiesTab)
    driver.window.resize(1366, 1000)
    QApplication.processEvents()
    driver.board = tab.board
    return driver


@pytest.fixture
def board_driver(create_driver, tmp_path):
    world = create_hex_world(10, 12)
    world.apply_change(RecordChange(FIRST_MAP_KEY, "markers", "1", Marker(parse_coordinate(world, "0502"), "The Fox")))
    return open_duty_board(create_driver(open_campaign(tmp_path / "a.hexwend", world, "0505", rule_set_id="clocks")))


def grant_duty_points(driver, **points_by_duty):
    driver.campaign.execute_order("Roll", RollDuties(), DEFAULT_DAY_ROLLS | build_duty_rolls(**points_by_duty))


def get_remaining_points(driver, duty):
    return get_duties(driver.view_model.state).get_points(duty)


def drag_member_chip(driver, member_name, target_widget):
    QApplication.processEvents()
    chip = driver.board.chips[member_name]
    drop_position = chip.mapFromGlobal(target_widget.mapToGlobal(target_widget.rect().center()))
    QTest.mousePress(chip, LEFT, pos=QPoint(5, 5))
    QTest.mouseMove(chip, drop_position)
    QTest.mouseRelease(chip, LEFT, pos=drop_position)


def activate_duties_menu_item(driver, menu_path):
    """Activate the slash-separated `menu_path` under Party > Duties with the arrow keys."""
    driver.click_menu_item("Party/Duties")
    for text in menu_path.split("/"):
        menu = QApplication.activePopupWidget()
        for _ in menu.actions():
            if not (menu.activeAction() and menu.activeAction().text().startswith(text)):
                QTest.keyClick(menu, Qt.Key.Key_Down)
        QTest.keyClick(menu, Qt.Key.Key_Return)


def get_member_post(driver, member_name):
    return next(
        post for post in get_duty_assignments(driver.view_model.state.company) if post.member_name == member_name
    )


def get_stop_card_text(driver):
    return " ".join(
        label.text() for label in driver.window.findChild(StopCardWidget).findChildren(QLabel) if label.isVisible()
    )


def test_dragging_member_to_duty_is_one_undo_step(board_driver):
    initial_snapshot = snapshot_campaign(board_driver.campaign)
    drag_member_chip(board_driver, "Bram", board_driver.board.rows["resting"])
    assert (
        get_member_post(board_driver, "Bram").duty == "resting"
        and get_member_post(board_driver, "Corvin").duty == "foraging"
    )
    assert board_driver.board.rows["resting"].isAncestorOf(board_driver.board.chips["Bram"])
    board_driver.press_keys("Ctrl+Z")
    assert snapshot_campaign(board_driver.campaign) == initial_snapshot


def test_drop_outside_board_or_on_current_duty_is_no_op(board_driver):
    initial_snapshot = snapshot_campaign(board_driver.campaign)
    drag_member_chip(board_driver, "Bram", board_driver.canvas)
    drag_member_chip(board_driver, "Bram", board_driver.board.rows["scouting"].title_button)
    assert snapshot_campaign(board_driver.campaign) == initial_snapshot and not QApplication.activePopupWidget()


def test_teamwork_duty_prompts_for_target_member(board_driver):
    drag_member_chip(board_driver, "Dunya", board_driver.board.rows["teamwork"])
    board_driver.click_popup_item("Teamwork: help Corvin")
    assert get_member_post(board_driver, "Dunya") == DutyAssignment("Dunya", "teamwork", "Corvin")


def test_duty_is_assigned_by_click_or_menu(board_driver):
    activate_duties_menu_item(board_driver, "Assign/Bram/Navigating")
    board_driver.click_button("Aldith", board_driver.board)
    board_driver.click_popup_item("Handling")
    assert (get_member_post(board_driver, "Aldith").duty, get_member_post(board_driver, "Bram").duty) == (
        "handling",
        "navigating",
    )


def test_duty_roll_displays_totals_and_points(board_driver):
    board_driver.click_button("Roll", board_driver.board)
    rolled_post = get_duties(board_driver.view_model.state).posts[0]
    assert board_driver.board.chips["Aldith"].text() == f"Aldith  {rolled_post.total}"
    assert (
        board_driver.board.rows["navigating"].title_button.text()
        == f"Navigating  {max(0, (rolled_post.total - 10) // 5)}"
    )


def test_board_buttons_spend_duty_points(board_driver):
    grant_duty_points(board_driver, navigating=2, foraging=2, scouting=1)
    activate_duties_menu_item(board_driver, "Spend points/Give points/Handling")
    board_driver.click_button("Danger today?", board_driver.board)
    assert board_driver.toast_text == "The scout expects no attack today."
    board_driver.click_button("Feed", board_driver.board)
    board_driver.click_popup_item("Corvin")
    assert get_duties(board_driver.view_model.state).fed == ("Corvin",)
    assert [
        get_remaining_points(board_driver, duty) for duty in ("navigating", "scouting", "foraging", "handling")
    ] == [1, 0, 1, 2]
    assert not board_driver.board.rows["scouting"].purchase_buttons["shelter"].isVisible()


def test_scout_tool_highlights_hexes_and_click_reveals_hex(board_driver):
    grant_duty_points(board_driver, scouting=3)
    initial_image = board_driver.grab_canvas()
    board_driver.click_button("Reveal a hex", board_driver.board)
    assert board_driver.grab_canvas() != initial_image
    assert board_driver.canvas.tool.costs[parse_coordinate(board_driver.campaign.world, "0508")] == 3
    board_driver.click_map("0507")
    assert (
        board_driver.view_model.knowledge.exploration[parse_coordinate(board_driver.campaign.world, "0507")]
        and get_remaining_points(board_driver, "scouting") == 1
    )
    assert board_driver.canvas.tool.id == "travel"


def test_escape_or_out_of_range_click_cancels_scout_tool(board_driver):
    grant_duty_points(board_driver, scouting=2)
    initial_snapshot = snapshot_campaign(board_driver.campaign)
    for cancel_tool in (lambda: board_driver.press_keys("Escape"), lambda: board_driver.click_map("0508")):
        board_driver.press_keys("Alt+Shift+X")
        assert board_driver.canvas.tool.id == "scout"
        cancel_tool()
        assert board_driver.canvas.tool.id == "travel"
    assert snapshot_campaign(board_driver.campaign) == initial_snapshot


def test_context_menu_marks_and_tracks_quarry(board_driver):
    grant_duty_points(board_driver, navigating=1)
    board_driver.click_map("0502", RIGHT)
    board_driver.click_popup_item("The Fox is Marked")
    board_driver.click_map("0502", RIGHT)
    board_driver.click_popup_item("Track The Fox (Marked), for 1 point")
    assert board_driver.toast_text == "The trail of The Fox leads north, towards 0504."


def test_path_made_after_arrival_appears_on_player_map(board_driver):
    grant_duty_points(board_driver, navigating=2)
    board_driver.drag_mouse("0505 0506")
    board_driver.wait_for_journey_stop()
    board_driver.click_button("Make a Path", board_driver.board)
    assert [way.kind for way in board_driver.campaign.get_player_map(FIRST_MAP_KEY).map.ways.values()] == ["path"]


def test_day_by_day_mode_stops_after_rolls_and_after_move(board_driver):
    QTest.mouseClick(
        next(widget for widget in board_driver.board.children() if getattr(widget, "text", str)() == "Day by day"), LEFT
    )
    board_driver.drag_mouse("0505 0509")
    board_driver.wait_for_journey_stop()
    assert board_driver.party_location == "0505" and "Points: Navigation" in get_stop_card_text(board_driver)
    board_driver.press_keys("Space")
    board_driver.wait_for_journey_stop()
    assert board_driver.party_location == "0506" and "move is made" in get_stop_card_text(board_driver)
    board_driver.click_button("+1 hour", board_driver.board)
    assert board_driver.view_model.state.elapsed_minutes == 15 * 60


def test_travel_clock_progress_is_drawn_on_map(board_driver):
    grant_duty_points(board_driver, handling=3)
    board_driver.campaign.execute_order("Journey", Depart(parse_coordinate(board_driver.campaign.world, "0509")))
    initial_image = board_driver.grab_canvas()
    board_driver.click_button("Travel Clock +1", board_driver.board)
    expected_progress = parse_coordinate(board_driver.campaign.world, "0506"), 1 / 8
    assert (
        build_guide_scene(board_driver.campaign).move_progress
        == build_player_scene(board_driver.campaign).move_progress
        == expected_progress
    )
    sample_point = (board_driver.get_screen_point("0505") + board_driver.get_screen_point("0506") * 2) / 3
    assert board_driver.grab_canvas().pixel(sample_point) != initial_image.pixel(sample_point)


def test_fortress_speed_determines_travel_time(board_driver):
    def fill_dialog(dialog):
        dialog.findChild(QSpinBox, "speed").setValue(8)
        QTest.keyClick(dialog.findChild(object, "in_use"), " ")
        board_driver.click_button("OK", dialog)

    board_driver.handle_next_dialog(fill_dialog)
    board_driver.click_menu_item("Party/Duties/The Fortress")
    board_driver.drag_mouse("0505 0507")
    board_driver.wait_for_journey_stop()
    assert (board_driver.party_location, board_driver.view_model.state.day) == ("0507", 1)


def test_danger_clock_and_enemy_pool_can_be_set_manually(board_driver):
    def fill_dialog(dialog):
        dialog.findChild(QPlainTextEdit).setPlainText("<b>Dragon</b>\n\n Kobold \nKobold")
        board_driver.click_button("OK", dialog)

    increment_button = next(
        widget
        for widget in board_driver.board.findChildren(type(board_driver.board.rows["resting"].title_button))
        if widget.text() == "+"
    )
    QTest.mouseClick(increment_button, LEFT)
    assert (get_danger(board_driver.view_model.state).filled, len(get_danger(board_driver.view_model.state).pool)) == (
        1,
        1,
    )
    board_driver.handle_next_dialog(fill_dialog)
    board_driver.click_menu_item("Party/Duties/The enemy pool")
    assert board_driver.board.pool_label.text() == "<b>Dragon</b>, Kobold ×2"
    board_driver.click_menu_item("Party/Duties/Set the Danger Clock/8 of 8")
    board_driver.qtbot.waitUntil(lambda: "<b>Dragon</b>, Kobold ×2" in get_stop_card_text(board_driver))


def test_sample_shows_addon_duties_and_rule_set_change_is_one_undo_step(driver):
    board, initial_snapshot = open_duty_board(driver).board, snapshot_campaign(driver.campaign)
    assert [duty for duty, duty_row in board.rows.items() if duty_row.isVisible()] == [
        "scouting"
    ] and board.pool_label.isVisible()
    driver.click_menu_item("Rules/Rule set/Clocks")
    assert driver.view_model.state == replace(initial_snapshot[0], rule_set_id="clocks")
    assert all(duty_row.isVisible() for duty_row in board.rows.values())
    driver.press_keys("Ctrl+Z")
    assert snapshot_campaign(driver.campaign) == initial_snapshot


def test_duties_tab_is_hidden_in_errant_without_addons(create_driver, tmp_path):
    driver = create_driver(open_campaign(tmp_path / "a.hexwend", create_hex_world(), "0505"))
    assert driver.get_tab_titles()[1] == ["Journal", "Party"]
