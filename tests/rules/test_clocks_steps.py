"""Tests of dice, prompts and previews in a Clocks & Duties day that spans several steps."""

import pytest

from rules.addons.mishaps.orders import BringOnMishap
from rules.model.events import InputRequired
from rules.model.orders import MakeCamp, Peregrinate, Proceed
from rules.systems.clocks.state import get_danger
from tests.rules.clocks_driver import ClocksDriver
from tests.rules.mishap_scenarios import MISHAPS_ENABLED, get_condition_days
from tests.rules.test_clocks_travel import create_long_world

BLISTER_ROLLS = {"Mishap": 1, "Foot table": 8, "Who": 2}


def list_roll_results(events, purpose):
    return [roll.result for event in events for roll in event.rolls if roll.label == purpose]


def test_mishap_tests_in_one_day_have_independent_dice():
    equal_count = 0
    for seed in range(36):
        game = ClocksDriver(create_long_world(scale=10), seed=seed, rules={"mishaps": {"on": True, "every": "turn"}})
        game.start_journey("0506").execute_order(Proceed(), {"Foot table": 1}).start_journey("0507").execute_order(
            Proceed(), {"Foot table": 1}
        )
        first_result, second_result = list_roll_results(game.journal, "Mishap")
        equal_count += first_result == second_result
    # Two independent d12 are equal in 3 of 36 cases on average.
    assert equal_count < 10


def test_three_marches_in_one_day_have_independent_dice():
    equal_count = 0
    for seed in range(36):
        game = ClocksDriver(create_long_world(scale=10), seed=seed, rules={"mishaps": {"on": True, "every": "turn"}})
        for goal in ("0506", "0507", "0508"):
            game.start_journey(goal).execute_order(Proceed(), {"Foot table": 1})
        equal_count += len(set(list_roll_results(game.journal, "Mishap"))) < 3
    # Three independent d12 repeat a face with probability 1 - 110/144: in 8.5 of 36 cases.
    assert equal_count < 18


def test_ordered_mishap_dice_are_independent_of_daily_test():
    equal_count = 0
    for seed in range(36):
        game = ClocksDriver(create_long_world(), seed=seed, rules=MISHAPS_ENABLED).start_journey("0506")
        game.execute_order(Proceed(), {"Mishap": 1}, is_unattended=True).execute_order(
            BringOnMishap("foot"), is_unattended=True
        )
        first_result, second_result = list_roll_results(game.journal, "Foot table")
        equal_count += first_result == second_result
    assert equal_count < 10


@pytest.mark.parametrize("seed", range(12))
def test_mishap_dice_do_not_depend_on_stops(seed):
    journals = []
    for is_attended, day_by_day in ((False, False), (True, False), (True, True)):
        rules = {"mishaps": {"on": True, "chances": {"plains": {"foot": 12}}}}
        game, answers = (
            ClocksDriver(create_long_world(), seed=seed, rules=rules)
            .update_standing_orders(day_by_day=day_by_day)
            .start_journey("0520"),
            {},
        )
        while game.state.day < 4:
            try:
                game.execute_order(Proceed(), answers, is_unattended=not is_attended)
                answers = {}
            except InputRequired as question:
                answers[question.key] = question.default
        journals.append([list_roll_results(game.journal, purpose) for purpose in ("Mishap", "Foot table", "Who")])
    assert journals[0][0] and journals[0] == journals[1] == journals[2]


def test_march_completes_before_mishap_prompt():
    game = ClocksDriver(create_long_world(), rules=MISHAPS_ENABLED).start_journey("0510").advance_journey(BLISTER_ROLLS)
    assert (game.hex_numbers[0], game.state.day, game.stop, get_danger(game.state).filled) == ("0506", 1, None, 0)
    with pytest.raises(InputRequired, match="Bram has blisters"):
        game.advance_journey()
    assert "Blisters" in get_condition_days(game.advance_journey({"Blisters: Bram": "slow"}), "Bram")
    assert game.advance_journey().state.day == 2
    assert [event.kind for event in game.journal].count("mishap-test") == 1


def test_mishap_without_prompt_does_not_split_day():
    game = (
        ClocksDriver(create_long_world(), rules=MISHAPS_ENABLED)
        .start_journey("0510")
        .advance_journey({"Mishap": 1, "Foot table": 11})
    )
    assert "dropped" in game.event_kinds and game.state.day == 2


@pytest.mark.parametrize(("goal", "order"), [("0506", Proceed()), ("0510", Peregrinate())])
def test_deferred_mishap_is_reported_in_stop_and_cannot_be_skipped(goal, order):
    game = (
        ClocksDriver(create_long_world(), rules=MISHAPS_ENABLED)
        .start_journey(goal)
        .execute_order(order, {"Mishap": 1, "Foot table": 12})
    )
    assert game.hex_numbers[0] == "0506" and "mishap" in (game.stop.reason, *game.stop.other_reasons)
    with pytest.raises(InputRequired, match="whole Company is spent"):
        game.execute_order(MakeCamp())
    assert "mishap" in game.execute_order(Proceed(), is_unattended=True).event_kinds and game.state.day == 1


def test_arrival_ends_blisters_when_the_mishap_is_deferred():
    game = ClocksDriver(create_long_world(), rules=MISHAPS_ENABLED).execute_order(
        BringOnMishap("foot", "blisters", "Bram"), is_unattended=True
    )
    game.start_journey("0506").advance_journey({"Mishap": 1, "Foot table": 12, "Infected blisters: Bram": 6})
    assert list(get_condition_days(game.execute_order(Proceed(), is_unattended=True), "Bram")) == [
        "Exhausted by the march"
    ]


@pytest.mark.parametrize(("point_count", "expected_odds"), [(1, 0), (2, 1)])
def test_preview_marks_odds_decided_by_duty_rolls(point_count, expected_odds):
    game = ClocksDriver(create_long_world("Swamp")).start_journey("0510")
    assert not game.turn_preview.is_rolled
    preview = game.earn_points(navigating=point_count).turn_preview
    assert (preview.is_rolled, preview.on_course_probability) == (True, expected_odds)
