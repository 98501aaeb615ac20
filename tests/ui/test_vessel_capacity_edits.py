"""Tests that the window rejects roster edits that exceed the capacity of the boarded vessel."""

import pytest

from rules import roster
from rules.model.orders import Embark
from tests.builders import create_hex_world
from tests.campaigns import open_campaign
from tests.ui.test_company import activate_button_menu_item, open_party_table


@pytest.mark.parametrize("menu_path", [("Mount", "Riding horse"), ("Member",), ("A horse for each walker",)])
def test_adding_entity_to_full_vessel_is_rejected(create_driver, tmp_path, menu_path):
    driver = create_driver(open_campaign(tmp_path / "a.hexwend", create_hex_world(), "0505"))
    driver.view_model.set_state("Canoes", roster.add_vessel(driver.campaign.rules, driver.view_model.state, "canoe"))
    driver.campaign.execute_order("Embark", Embark())
    state = driver.view_model.state
    open_party_table(driver)
    activate_button_menu_item(driver, "Add…", *menu_path)
    assert driver.view_model.state == state
    assert "Canoe has room for 4" in driver.toast_text
