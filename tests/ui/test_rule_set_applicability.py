"""Tests that the weather, conditions and house rules in the window match the active rule set."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox

from app.ui.features.company.descriptions import list_problems_and_conditions
from app.ui.features.house_rules.dialog import HouseRulesDialog
from rules.model.company import Condition
from rules.status import format_status_caption, format_status_heading
from tests.builders import create_hex_world
from tests.campaigns import open_campaign


@pytest.fixture
def open_window(create_driver, tmp_path):
    def open_window(rule_set_id, **house_rules):
        world = create_hex_world(3, 3)
        return create_driver(open_campaign(tmp_path / "a.hexwend", world, "0101", 1, house_rules, rule_set_id))

    return open_window


@pytest.mark.parametrize(
    ("rule_set_id", "expected_names"), [("errant", ["Cloudy"]), ("cairn", ["Fair"]), ("bx", []), ("free", [])]
)
def test_first_day_shows_only_the_weather_of_the_rule_set(open_window, rule_set_id, expected_names):
    campaign = open_window(rule_set_id).campaign
    assert format_status_heading(campaign.rules, campaign.state).split(" · ")[2:-1] == expected_names
    assert format_status_caption(campaign.rules, campaign.state).split(" · ")[3:] == expected_names


@pytest.mark.parametrize(("rule_set_id", "expected"), [("errant", "Stung (DV +2)"), ("bx", "Stung (−2 to d20 rolls)")])
def test_condition_names_dv_only_if_the_rule_set_has_it(open_window, rule_set_id, expected):
    campaign = open_window(rule_set_id).campaign
    member = replace(campaign.state.company.members[0], conditions=(Condition("Stung", dv=2),))
    assert list_problems_and_conditions(campaign, member) == [expected]


@pytest.mark.parametrize("lost_style", ["secret", "announced"])
def test_house_rules_omit_secret_lost_style_under_clocks(open_window, lost_style):
    driver = open_window("clocks", lost_style=lost_style)
    dialog = HouseRulesDialog(driver.window, driver.campaign.rules, driver.view_model.rule_set)
    combo_box = dialog.findChild(QComboBox, "lost_style")
    assert (combo_box.count(), combo_box.currentText()) == (2, "Yes, and they know at once")
    QTest.keyClick(combo_box, Qt.Key.Key_Down)
    dialog.accept()
    assert dialog.rules.lost_style == "never"


def test_menu_omits_secret_lost_style_under_clocks(open_window):
    driver = open_window("clocks")
    menu = driver.window.commands.get_menu("rules.lost_style")
    menu.aboutToShow.emit()
    items = [(action.text(), action.isChecked()) for action in menu.actions() if action.isVisible() and action.text()]
    assert items == [("Announced at once", True), ("Never lost", False)]
