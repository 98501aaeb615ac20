"""UI tests of the secret clock notification, deferred mishaps and the turn preview."""

from dataclasses import replace

import pytest
from PySide6.QtWidgets import QLabel

from app.ui.features.custom_clocks.secret_notice import SecretClockNotice
from rules.model.orders import Depart
from rules.model.state import CustomClock
from rules.systems.clocks.orders import RollDuties
from tests.builders import create_hex_world
from tests.campaigns import NO_STOP_RULES, open_campaign
from tests.ui.test_mishaps import get_visible_text

CERTAIN_EXHAUSTION = {
    "on": True,
    "chances": {"plains": {"foot": 12}},
    "tables": {"foot": [{"up_to": 12, "mishap": "exhaustion"}]},
}


@pytest.fixture
def open_window(create_driver, tmp_path):
    def open_window(rule_set="clocks", terrain="Plains", mishaps=None):
        house_rules = {"stops": NO_STOP_RULES["stops"] | {"mishap": True}, "mishaps": mishaps or {}}
        world = create_hex_world(14, 6, terrain)
        return create_driver(
            open_campaign(tmp_path / "c.hexwend", world, "0103", house_rules=house_rules, rule_set_id=rule_set)
        )

    return open_window


def test_full_secret_clock_shows_notification_without_stopping_travel(open_window):
    driver = open_window()
    driver.view_model.set_state(
        "Clocks", replace(driver.view_model.state, custom_clocks=(CustomClock("<b>Ritual", 1),))
    )
    notification = driver.window.findChild(SecretClockNotice)
    driver.drag_mouse("0103 0503")
    driver.wait_for_journey_stop()
    assert driver.party_location == "0503" and "A secret clock is full: <b>Ritual" in get_visible_text(driver)
    driver.view_model.set_player_preview(True)
    assert not notification.isVisible()
    driver.view_model.set_player_preview(False)
    driver.click_menu_item("Edit/Undo")
    assert not notification.isVisible()
    driver.click_menu_item("Edit/Redo")
    driver.click_button("Dismiss", notification)
    assert not notification.isVisible()


def test_token_moves_before_mishap_prompt(open_window):
    driver = open_window(mishaps=CERTAIN_EXHAUSTION)
    driver.drag_mouse("0103 0503")
    driver.wait_for_journey_stop()
    assert (
        driver.party_location != "0103"
        and driver.view_model.state.day == 1
        and "What do they do?" in get_visible_text(driver)
    )


def test_mishap_on_arrival_day_is_resolved_from_stop_card(open_window):
    driver = open_window(mishaps=CERTAIN_EXHAUSTION)
    driver.drag_mouse("0103 0104")
    driver.wait_for_journey_stop()
    assert "Arrived at 0104" in get_visible_text(driver)
    driver.click_button("Continue")
    driver.click_button("Resolve the mishap")
    driver.click_button("Rest for a day")
    assert driver.view_model.state.day == 1 and all(
        member.conditions for member in driver.view_model.state.company.members
    )


@pytest.mark.parametrize(("navigation_roll", "expected_text"), [(1, "Cannot pay"), (20, "Can pay")])
def test_turn_preview_omits_odds_after_duty_rolls(open_window, navigation_roll, expected_text):
    driver = open_window(terrain="Swamp")
    driver.campaign.execute_order("Roll", RollDuties(), {"Navigating: Aldith": navigation_roll})
    driver.campaign.execute_order("Depart", Depart(driver.view_model.map.parse_coordinate("0106")))
    menu = driver.open_strip_menu("Next")
    text = " ".join(label.text() for label in menu.findChildren(QLabel))
    menu.close()
    assert f"{expected_text} " in text and "to roll" not in text
