"""Tests of the `encounter_frequency` setting under each rule set."""

from itertools import product

import pytest

from rules.model import orders
from rules.systems.clocks.state import get_danger
from tests.rules.clocks_driver import ClocksDriver
from tests.rules.rules_driver import RulesDriver


@pytest.mark.parametrize(("frequency", "expected_count"), [("never", 0), ("half", 2), ("normal", 4), ("double", 8)])
def test_errant_encounters_and_signs_scale_over_all_roll_combinations(frequency, expected_count):
    rules, event_kinds = {"encounter_frequency": frequency}, []
    for event_face, frequency_face in product(range(1, 7), range(1, 5)):
        game = RulesDriver(rules=rules)
        game.execute_order(orders.Rest(), {"Event Die": event_face, "Encounter frequency": frequency_face})
        event_kinds += game.event_kinds
    assert (event_kinds.count("encounter"), event_kinds.count("sign")) == (expected_count, expected_count)


def test_default_frequency_adds_no_roll():
    for event_face in range(1, 7):
        game = RulesDriver()
        game.execute_order(orders.Rest(), {"Event Die": event_face})
        assert "Encounter frequency" not in [roll.key for event in game.events for roll in event.rolls]


@pytest.mark.parametrize("rule_set_id", ["clocks", "errant"])
@pytest.mark.parametrize(("frequency", "expected_ticks"), [("never", 0), ("half", 1), ("normal", 2), ("double", 4)])
def test_danger_clock_ticks_scale_over_two_slow_days(rule_set_id, frequency, expected_ticks):
    overrides = {"on_errant": {"danger_clock": True}, "danger": {"ticks": {"standard": 1}}}
    rules = {"encounter_frequency": frequency, "clocks": overrides}
    game = (ClocksDriver if rule_set_id == "clocks" else RulesDriver)(rules=rules)
    while game.state.day < 3 or game.state.elapsed_minutes % 1440 < 360:
        game.execute_order(orders.Rest())
    assert get_danger(game.state).filled == expected_ticks
