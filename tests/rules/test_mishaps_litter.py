"""Tests of the standing orders for transporting an injured walker."""

import pytest

from rules.travel.planning import get_travel_costs
from tests.rules.mishap_scenarios import create_mounted_game, create_walking_game, trigger_mishap

BROKEN_ANKLE_ROLLS = {"Risk the save: Bram": "save", "Save vs paralysis: Bram": 20}


def get_minutes_per_hex(game):
    return get_travel_costs(game.world, game.rules, game.state).afoot["plains", ""]


@pytest.mark.parametrize("rule_set", ["errant", "clocks"])
def test_injured_walker_is_carried_on_litter(rule_set):
    game = create_walking_game(rule_set=rule_set)
    healthy_minutes = get_minutes_per_hex(game)
    assert get_minutes_per_hex(trigger_mishap(game, "foot", "ankle", "Bram")) == 2 * healthy_minutes


def test_litter_requires_two_uninjured_bearers():
    game = create_walking_game()
    choices = [
        trigger_mishap(game, "foot", "ankle", name).get_event("decided").data["choice"]
        for name in ("Aldith", "Bram", "Corvin")
    ]
    assert choices == ["Make a litter", "Make a litter", "Limp on"]


def test_injured_rider_without_horse_is_carried_on_litter():
    game = create_mounted_game()
    game.update_company(mounts=game.state.company.mounts[1:]).update_member(0, rides="")
    trigger_mishap(game, "foot", "ankle", "Bram", BROKEN_ANKLE_ROLLS)
    trigger_mishap(game, "horse", "poisoned", "Dapple", {"Save vs poison: Dapple": 1})
    assert game.state.company.mounts[0].dead
    assert get_minutes_per_hex(game) == 2 * get_minutes_per_hex(create_walking_game())
