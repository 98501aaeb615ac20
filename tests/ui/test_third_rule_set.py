"""Tests that a rule set needs no change outside its own module and its entry in the registry."""

from contextlib import closing

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSpinBox

from app.campaign.campaign import Campaign
from app.storage.replay import Replay
from app.ui.features.company.party_tab import PartyTab
from app.ui.features.journal.panel import JournalPanel
from app.ui.features.planner import forecast_panel, forecast_runner
from rules import registry
from tests.builders import create_hex_world
from tests.campaigns import NO_STOP_RULES, open_campaign, snapshot_campaign
from tests.caravan_rule_set import CARAVAN_SHEET, TURN_MINUTES, CaravanRuleSet, DigWell
from tests.ui.test_company import click_cell, get_visible_text, open_company_window, open_party_table, type_values

RUN_COUNT = 8


@pytest.fixture
def open_driver(create_driver, tmp_path, monkeypatch):
    """Register the Caravan rules, and return a function that opens a new campaign under `rule_set_id`."""
    monkeypatch.setattr(registry, "RULE_SETS", (*registry.RULE_SETS, CaravanRuleSet()))

    def open_driver(rule_set_id):
        world = create_hex_world(8, 8)
        return create_driver(
            open_campaign(tmp_path / "a.hexwend", world, "0302", house_rules=NO_STOP_RULES, rule_set_id=rule_set_id)
        )

    return open_driver


@pytest.fixture
def driver(open_driver):
    return open_driver("caravan")


def list_rule_set_actions(driver):
    return [
        name for text in driver.list_strip_menu_items("Next") for name in ("Dig", "Forage") if text.startswith(name)
    ]


def list_flask_counts(campaign):
    return [CARAVAN_SHEET.get_sheet(member).flasks for member in campaign.state.company.members]


def enter_number_in_next_dialog(driver, field_label, text):
    def fill_dialog(dialog):
        driver.qtbot.waitUntil(dialog.isActiveWindow)
        assert field_label in get_visible_text(dialog)
        spin_box = dialog.findChild(QSpinBox)
        QTest.keyClicks(spin_box, text)
        driver.press_keys("Return")

    driver.handle_next_dialog(fill_dialog)


def activate_main_window(driver):
    driver.window.activateWindow()
    driver.qtbot.waitUntil(driver.window.isActiveWindow)


def test_journey_follows_standing_order_and_is_saved_and_undone(driver, tmp_path):
    enter_number_in_next_dialog(driver, "Flasks each Turn", "2")
    driver.click_menu_item("Party/Standing orders…")
    activate_main_window(driver)
    initial_snapshot, start_minute = snapshot_campaign(driver.campaign), driver.view_model.state.elapsed_minutes
    driver.drag_mouse("0302 0305")
    driver.wait_for_journey_stop()
    assert driver.party_location == "0305"
    assert driver.view_model.state.elapsed_minutes == start_minute + 3 * TURN_MINUTES
    assert list_flask_counts(driver.campaign) == [20 - 3 * 2] * 4
    final_snapshot = snapshot_campaign(driver.campaign)
    driver.campaign.close()
    with closing(Campaign(tmp_path / "a.hexwend")) as campaign:
        assert snapshot_campaign(campaign) == final_snapshot
        campaign.undo_changes()
        assert snapshot_campaign(campaign) == initial_snapshot
        campaign.redo_changes()
        assert snapshot_campaign(campaign) == final_snapshot


def test_sheet_is_shown_and_edited_in_roster_and_company_window(driver):
    table = open_party_table(driver)
    assert [table.horizontalHeaderItem(index).text() for index in range(table.columnCount())] == ["Name", "Flasks"]
    click_cell(table, "Bram", "flasks")
    type_values(driver, "0")
    driver.qtbot.waitUntil(lambda: "parched" in get_visible_text(driver.window.findChild(PartyTab)))
    company_table = open_company_window(driver).table
    assert "hp" not in [column.name for column in company_table.roster_columns]
    click_cell(company_table, "Dunya", "flasks")
    type_values(driver, "+3")
    assert list_flask_counts(driver.campaign) == [20, 0, 20, 23]


@pytest.mark.parametrize(
    "trigger_action",
    [
        lambda driver: driver.click_strip_menu_item("Next", "Dig"),
        lambda driver: driver.click_menu_item("Party/Dig a well…"),
        lambda driver: driver.press_keys("Alt+Shift+J"),
    ],
    ids=["strip", "menu", "shortcut"],
)
def test_action_shows_its_fields_and_event_text(driver, trigger_action):
    enter_number_in_next_dialog(driver, "Depth", "4")
    trigger_action(driver)
    assert list_flask_counts(driver.campaign) == [24] * 4
    assert driver.toast_text == "Dug a well 4 deep."
    replay = Replay(DigWell(4), {})
    assert Replay.from_json(replay.to_json()) == replay
    activate_main_window(driver)
    driver.press_keys("Shift+F4")
    journal = driver.window.findChild(JournalPanel)
    driver.qtbot.waitUntil(lambda: "Dug a well 4 deep" in journal.page.toPlainText())
    driver.press_keys("Ctrl+Z")
    assert list_flask_counts(driver.campaign) == [20] * 4


def test_forecast_runs_in_workers_whose_registry_lacks_the_rule_set(driver, monkeypatch):
    for module in (forecast_runner, forecast_panel):
        monkeypatch.setattr(module, "DEFAULT_RUN_COUNT", RUN_COUNT)
    driver.press_keys("P")
    runner = driver.window.tools.active_tool.planner.forecast_runner
    with closing(runner.ensure_workers()):
        driver.click_map("0306")
        driver.qtbot.waitUntil(lambda: runner.forecast.run_count == RUN_COUNT, timeout=60_000)
    assert runner.forecast.arrivals == {4 * TURN_MINUTES: RUN_COUNT}


def test_changing_the_rule_set_replaces_actions_and_shortcuts(open_driver):
    driver = open_driver("errant")
    assert list_rule_set_actions(driver) == ["Forage"]
    driver.click_menu_item("Rules/Rule set/Caravan")
    assert list_rule_set_actions(driver) == ["Dig"]
    assert not driver.window.commands["errant.forage"].isEnabled()
    driver.press_keys("Ctrl+Z")
    assert list_rule_set_actions(driver) == ["Forage"]
    driver.press_keys("Alt+Shift+F")
    assert driver.view_model.state.turn_number == 1
