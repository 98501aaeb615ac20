"""Tests of travel, planning, saves and damage under a rule set that implements only the abstract methods."""

import pytest

from rules import registry
from rules.engine.context import RuleSet, StepContext
from rules.forecast.food import estimate_food_shortfall
from rules.model.events import Pace
from rules.travel.movement import advance_party
from rules.travel.planning import estimate_journey
from rules.travel.scale import get_scale
from rules.travel.weather import advance_time
from tests.rules.rules_driver import RulesDriver

TURN_MINUTES = 240


class MinimalRuleSet(RuleSet):
    """A rule set that permits only land travel, at two hexes per three four-hour Turns."""

    id = "minimal"
    title = summary = "Minimal"

    def get_turn_minutes(self, rules):
        return TURN_MINUTES

    def get_pace(self, context, kind, along, vessel):
        return None if vessel or kind in ("shallows", "ocean") else Pace(2, 3, ())

    def execute_action(self, context, order):
        context.turn_number += 1
        if self.can_march_now(context, None):
            advance_party(context)
        advance_time(context, TURN_MINUTES)


@pytest.fixture
def game(monkeypatch):
    monkeypatch.setattr(registry, "RULE_SETS", (*registry.RULE_SETS, MinimalRuleSet()))
    return RulesDriver(start_number="0501").update_state(rule_set_id="minimal")


def test_estimate_matches_journey(game):
    start_state = game.start_journey("0505").state
    estimate = estimate_journey(game.world, game.rules, start_state, start_state.journey.moves)
    assert game.run_until_stop().stop.reason == "arrived"
    move_minutes = [event.minute for event in game.journal if event.kind == "moved"]
    assert move_minutes == [leg.end_minute for leg in estimate.legs]
    assert move_minutes[0] == start_state.elapsed_minutes + 6 * 60
    assert (estimate.hours, len(estimate.camp_indices)) == (4 * 6, 1)
    assert (estimate.arrival_minute, estimate.turn_count) == (game.state.elapsed_minutes, game.state.turn_number)
    assert [leg.lost_probability for leg in estimate.legs] == [0] * 4
    assert estimate_food_shortfall(game.world, game.rules, start_state, estimate.legs) is None


def test_default_scale_is_six_miles(game):
    assert get_scale(game.rules, "minimal", game.map.info) == (6, "miles")


def test_preview_travels_by_day_and_camps_at_night(game):
    assert game.turn_preview.action == "Travel"
    assert game.update_state(elapsed_minutes=23 * 60).turn_preview.action == "Make camp"


def test_save_probability_matches_save_rolls(game):
    member, character_rules = game.state.company.members[0], MinimalRuleSet.character_rules
    contexts = [StepContext(game.world, game.rules, game.state, {"Save": face}) for face in range(1, 7)]
    success_count = sum(character_rules.roll_save(context, member, "poison", "Save") for context in contexts)
    assert success_count / 6 == character_rules.get_save_probability(contexts[0], member, "poison") == 0.5


def test_damage_is_recorded_without_incapacitating(game):
    context, character_rules = StepContext(game.world, game.rules, game.state), MinimalRuleSet.character_rules
    member = character_rules.apply_damage(context, game.state.company.members[0], 50)
    assert not character_rules.is_incapacitated(member)
    assert [(event.kind, event.data["damage"]) for event in context.events] == [("hurt", 50)]
