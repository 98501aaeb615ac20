"""Member selection, default dice, navigation delays and event text under rule sets that are defined in TOML."""

import pytest

from rules.event_text import format_event
from rules.model.orders import Proceed, RollEncounter
from tests.builders import create_hex_world, paint_terrain
from tests.rules.definition_driver import DefinitionDriver

SHEET_TEXT = "sheet = { wounds = {}, skill = {} }\n"


def test_results_without_a_roll_key_use_1d6():
    driver = DefinitionDriver('rule = [{ name = "Omen", on = "camp", results = { 4 = "Crows" } }]')
    driver.play_days(1, {"Omen": 4})
    assert "Crows" in driver.journal_titles
    assert [roll.result for roll in driver.list_rolls("Omen")] == [4]


def test_random_member_is_not_rolled_if_nobody_is_eligible():
    rule_text = """rule = [
        { name = "Curse", on = "camp", who = "random", when = "skill", add.wounds = 1 },
        { on = "camp", text = "An event that would carry the roll" },
    ]"""
    driver = DefinitionDriver(SHEET_TEXT + rule_text).play_days(2)
    assert not driver.list_rolls("Curse, who")
    assert driver.get_sheet_values("wounds") == [0, 0, 0, 0]


@pytest.mark.parametrize("who", ["random", "best"])
def test_member_is_selected_among_those_who_meet_the_condition(who):
    rule_text = f"""
        [[rule]]
        on = "camp"
        who = "{who}"
        when = "skill = 0"
        bonus = "skill"
        add.wounds = 1
    """
    driver = DefinitionDriver(SHEET_TEXT + rule_text).update_sheets(0, 1, 3, skill=5).play_days(4)
    assert driver.get_sheet_values("wounds") == [0, 0, 4, 0]


@pytest.mark.parametrize(("delay_hours", "expected_arrival_hour"), [(3, 11), (8, 32), (9, 33)])
def test_navigation_delay_for_a_hex_precedes_the_arrival(delay_hours, expected_arrival_hour):
    # A hex takes 2 of the day's 8 hours, which start at 06:00.
    driver = DefinitionDriver(f'lost = {{ chance = 6, mode = "delay", every = "hex", delay = {delay_hours} }}')
    driver.start_journey("0205")
    while driver.state.has_journey:
        driver.execute_order(Proceed(), is_unattended=True)
    assert driver.state.elapsed_minutes == expected_arrival_hour * 60
    assert len(driver.list_rolls("Navigation")) == 1


def test_bx_march_after_landing_counts_as_a_day_of_travel():
    world = create_hex_world(12, 9)
    paint_terrain(world, "Shallows", "0105")
    driver = (
        DefinitionDriver("bx", world)
        .board_vessel("riverboat", sailors=20, captain=True)
        .start_journey("1205")
        .play_days(1)
    )
    assert not driver.state.afloat
    assert driver.rule_set.get_standing_orders(driver.state)["days_on_the_march"] == 1


def test_bx_calculations_show_fractions_and_chances_in_6():
    driver = DefinitionDriver("bx", create_hex_world(12, 9, "Forest")).start_journey("1205").play_days(1)
    assert "Navigation: on course (6, against 2 in 6)" in driver.journal_titles
    assert driver.turn_preview.pace.calculation == "base 24 miles, forest ×2/3"


def test_encounter_omits_first_contact():
    driver = DefinitionDriver("wwn")
    driver.execute_order(RollEncounter())
    text = str(format_event(driver.get_event("encounter"), driver.world))
    assert "Reaction" in text
    assert "Met first" not in text
    assert "asleep" not in text


def test_shortage_describes_the_previous_day_not_the_stock():
    driver = DefinitionDriver("supply = { food = {}, torches = { start = 0 } }").play_days(1).update_sheets(torches=3)
    assert "Aldith, Bram, Corvin and Dunya went without torches" in driver.journal_titles
    assert driver.rule_set.list_problems(driver.context, driver.state.company.members[0]) == ["went without torches"]
