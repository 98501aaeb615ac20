"""Tests of the foot mishap table and the bonus rules."""

import pytest

from maps.errors import UserError
from rules.addons.mishaps.orders import BringOnMishap, TreatCondition
from rules.event_text import format_event
from rules.model.company import Mount
from rules.model.events import InputRequired
from rules.model.orders import Proceed
from rules.travel.planning import estimate_journey, get_travel_costs
from tests.builders import add_place
from tests.rules.mishap_scenarios import (
    advance_days,
    count_moves,
    create_mounted_game,
    create_walking_game,
    get_condition_days,
    get_entity,
    get_hp,
    list_event_data,
    trigger_mishap,
)

ATTEMPT_SAVE_ANSWERS, DECLINE_SAVE_ANSWERS = {"Risk the save: Bram": "save"}, {"Risk the save: Bram": "accept"}
PASSED_SAVE_ROLLS = ATTEMPT_SAVE_ANSWERS | {"Save vs paralysis: Bram": 9, "Save vs poison: Bram": 13}
FAILED_SAVE_ROLLS = ATTEMPT_SAVE_ANSWERS | {"Save vs paralysis: Bram": 10, "Save vs poison: Bram": 14}
"""Rolls that exceed Bram's skill of 9 and phys of 13."""
LIMP_ANSWERS = {"Sprained ankle: Bram": "limp", "Broken ankle: Bram": "limp"}


def trigger_foot_mishap(entry, dice, game=None):
    return trigger_mishap((game or create_walking_game()).update_sheets(1, phys=13), "foot", entry, "Bram", dice)


def get_hours_per_hex(game):
    return get_travel_costs(game.world, game.rules, game.state).afoot["plains", ""] / 60


@pytest.mark.parametrize(
    ("dice", "expected_conditions", "expected_hours"),
    [
        (DECLINE_SAVE_ANSWERS, {"Sprained ankle": 7}, 16),
        (PASSED_SAVE_ROLLS, {}, 4),
        (FAILED_SAVE_ROLLS, {"Broken ankle": 42}, 40),
    ],
)
def test_ankle_injury_depends_on_save(dice, expected_conditions, expected_hours):
    game = trigger_foot_mishap("ankle", dice | LIMP_ANSWERS)
    assert (get_condition_days(game, "Bram"), get_hours_per_hex(game)) == (expected_conditions, expected_hours)


def test_save_prompt_includes_odds():
    with pytest.raises(InputRequired) as exception_info:
        create_walking_game().execute_order(BringOnMishap("foot", "ankle", "Bram"))
    assert exception_info.value.options[0].odds == "45% unhurt, or else a broken ankle"


def test_sprain_heals_during_travel_and_matches_estimate():
    game = trigger_foot_mishap("ankle", DECLINE_SAVE_ANSWERS | LIMP_ANSWERS).start_journey("0312")
    plan = estimate_journey(game.world, game.rules, game.state, game.state.journey.moves)
    assert count_moves(advance_days(game, 7)) == 7 and not get_condition_days(game, "Bram")
    assert game.run_until_stop().state.elapsed_minutes == plan.arrival_minute == 7 * 1440 + 22 * 60


def test_injured_walker_rides_free_mount_at_full_speed():
    game = trigger_foot_mishap(
        "ankle", FAILED_SAVE_ROLLS, create_walking_game().update_company(mounts=(Mount("Bess"),))
    )
    assert (get_entity(game, "Bram").rides, get_hours_per_hex(game)) == ("Bess", 4)


def test_healthy_rider_yields_mount_to_injured_walker():
    game = trigger_mishap(create_mounted_game(), "foot", "ankle", "Corvin", {"Risk the save: Corvin": "accept"})
    assert [member.rides for member in game.state.company.members] == ["", "Dapple", "Bess", ""]


def test_treatment_can_be_changed_and_condition_removed():
    game = trigger_foot_mishap("ankle", FAILED_SAVE_ROLLS)
    assert get_hours_per_hex(game.execute_order(TreatCondition("Bram", "Broken ankle", "litter"))) == 8
    assert not count_moves(
        advance_days(game.execute_order(TreatCondition("Bram", "Broken ankle", "rest")).start_journey("0330"))
    )
    assert get_hours_per_hex(game.execute_order(TreatCondition("Bram", "Broken ankle"))) == 4
    with pytest.raises(UserError, match="does not suffer"):
        game.execute_order(TreatCondition("Bram", "Broken ankle"))


def test_blisters_halve_speed_until_arrival():
    game = trigger_foot_mishap("blisters", {"Blisters: Bram": "slow"}).start_journey("0305")
    assert count_moves(advance_days(game)) == 2 and get_condition_days(game, "Bram")
    assert not get_condition_days(game.run_until_stop(), "Bram")


def test_ignored_blisters_block_healing_and_risk_infection():
    game = (
        create_walking_game(rules={"bonus_rules": {"heal_nightly": True}})
        .update_standing_orders(watchers=0)
        .update_sheets(1, 2, hp=5)
    )
    trigger_foot_mishap("blisters", {"Blisters: Bram": "push"}, game).start_journey("0330")
    assert count_moves(advance_days(game, dice={"Infected blisters: Bram": 2})) == 4
    assert (get_hp(game, "Bram"), get_hp(game, "Corvin"), list(get_condition_days(game, "Bram"))) == (
        5,
        6,
        ["Burst blisters"],
    )
    advance_days(game, dice={"Infected blisters: Bram": 1})
    assert "Infected blisters" in get_condition_days(game, "Bram")


@pytest.mark.parametrize(
    ("dice", "expected_dv"), [(DECLINE_SAVE_ANSWERS, 2), (PASSED_SAVE_ROLLS, 0), (FAILED_SAVE_ROLLS, 4)]
)
def test_sting_raises_check_dv(dice, expected_dv):
    game = trigger_foot_mishap(
        "sting", dice, create_walking_game().update_member(0, role="company").update_member(1, role="pathfinder")
    )
    assert game.start_journey("0330").turn_preview.dv == expected_dv


def test_minor_fall_causes_only_damage():
    game = trigger_foot_mishap("fall", {"Fall: Bram": 5})
    assert (get_hp(game, "Bram"), get_condition_days(game, "Bram")) == (15, {})


@pytest.mark.parametrize(
    ("dice", "expected_conditions", "expected_hp"),
    [
        (DECLINE_SAVE_ANSWERS, {"Broken left leg": 42}, 3),
        (PASSED_SAVE_ROLLS, {"Sprained left leg": 7}, 14),
        (FAILED_SAVE_ROLLS, {"Broken left leg": 42, "Broken left arm": 42}, 3),
    ],
)
def test_serious_fall_adds_damage_die_per_hit_die(dice, expected_conditions, expected_hp):
    rolls = {"Fall: Bram": 6, "Limb": 3, "Limb #2": 1, "Serious fall: Bram": 11}
    game = trigger_foot_mishap("fall", dice | rolls, create_walking_game().update_member(1, hit_dice=2))
    assert (get_condition_days(game, "Bram"), get_hp(game, "Bram")) == (expected_conditions, expected_hp)


def test_broken_arm_preserves_speed_and_fall_is_nonlethal():
    game = trigger_foot_mishap(
        "fall", DECLINE_SAVE_ANSWERS | {"Fall: Bram": 6, "Limb": 2}, create_walking_game().update_sheets(hp=3)
    )
    assert (get_condition_days(game, "Bram"), get_hours_per_hex(game), get_hp(game, "Bram"), game.stop) == (
        {"Broken right arm": 42},
        4,
        1,
        None,
    )


def test_equipment_loss_removes_one_supply():
    assert trigger_foot_mishap("equipment loss", {}).get_sheet_values("supply") == [8, 7, 8, 8]
    game_without_supply = trigger_foot_mishap("equipment loss", {}, create_walking_game().update_sheets(supply=0))
    assert (
        "no bigger than a ration"
        in format_event(game_without_supply.get_event("dropped"), game_without_supply.world).title
    )


def test_exhaustion_prompts_once_and_ends_after_rest_day():
    game = trigger_mishap(create_walking_game(), "foot", "exhaustion").start_journey("0330")
    assert len(list_event_data(game.journal, "decided")) == 1
    assert [count_moves(advance_days(game)) for _ in range(2)] == [0, 4]
    assert game.get_sheet_values("hp") == [20] * 4


def test_exhausted_travel_costs_daily_hit_dice_until_halt():
    game = (
        create_walking_game(rules={"mishaps": {"standing": {"exhaustion": "push"}}})
        .update_member(1, hit_dice=3)
        .update_sheets(1, hp=9)
    )
    trigger_mishap(game, "foot", "exhaustion").start_journey("0330")
    assert count_moves(advance_days(game, 2)) == 8 and game.get_sheet_values("hp") == [18, 3, 18, 18]
    assert (game.advance_journey().stop.reason, game.stop.is_halt) == ("down", True)


def test_exhaustion_during_march_delays_following_day():
    game = create_walking_game(rules={"mishaps": {"on": True}}).start_journey("0330")
    assert count_moves(advance_days(game, dice={"Mishap": 1, "Foot table": 12})) == 4
    assert [count_moves(advance_days(game, dice={"Mishap": 12})) for _ in range(2)] == [0, 4]
    assert game.get_sheet_values("hp") == [20] * 4


def test_nightly_healing_restores_one_hp_per_hit_die():
    for is_enabled, expected in ((False, [5, 5, 5, 19]), (True, [6, 8, 6, 20])):
        game = create_walking_game(rules={"bonus_rules": {"heal_nightly": is_enabled}}).update_standing_orders(
            watchers=0
        )
        advance_days(
            game.update_member(1, hit_dice=3).update_member(3, hit_dice=3).update_sheets(hp=5).update_sheets(3, hp=19)
        )
        assert game.get_sheet_values("hp") == expected


def test_nightly_healing_stacks_with_settlement_healing():
    game = create_walking_game(rules={"bonus_rules": {"heal_nightly": True}}).update_sheets(0, hp=5)
    add_place(game.world, "0301", "Inn", "town")
    advance_days(game, dice={"Healing: Aldith": 4})
    assert get_hp(game, "Aldith") == 10


def test_three_watches_roll_one_nightly_check_and_watch_number():
    for is_enabled, expected_count in ((False, 2), (True, 1)):
        game = (
            create_walking_game(rules={"bonus_rules": {"three_watches": is_enabled}})
            .update_state(elapsed_minutes=22 * 60)
            .start_journey("0330")
        )
        encounters = list_event_data(
            game.advance_journey({"Event Die": 1, "Watch": 2}, step_count=2).journal, "encounter"
        )
        assert len(encounters) == expected_count
    assert (encounters[0]["watch"], encounters[0]["first"]) == (2, "Bram")


def test_surprise_is_rolled_per_member():
    dice = {"Event Die": 1, "Surprise: Aldith": 1, "Surprise: Bram": 3, "Surprise: Corvin": 2, "Surprise: Dunya": 6}
    game = create_walking_game(rules={"bonus_rules": {"surprise_each": True}}).execute_order(Proceed(), dice)
    assert "Surprised: Aldith and Corvin." in format_event(game.get_event("encounter"), game.world).detail
