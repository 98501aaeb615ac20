"""Tests of the horse and vehicle mishap tables."""

import pytest
from icepool import d20

from maps.errors import UserError
from rules.addons.mishaps.orders import BringOnMishap, TreatCondition
from rules.model.orders import TakeAlong
from rules.redaction import redact_event
from tests.builders import add_place, add_way
from tests.rules.mishap_scenarios import (
    DRAFT_HORSE_NAMES,
    advance_days,
    count_moves,
    create_mounted_game,
    create_wagon_game,
    get_condition_days,
    get_entity,
    get_hp,
    list_event_data,
    trigger_mishap,
)

PASSED_MORALE_ROLLS = {f"Morale: {name}": 7 for name in ("Bess", "Dapple", *DRAFT_HORSE_NAMES)}
PASSED_PARALYSIS_SAVES = {f"Save vs paralysis: {name}": 12 for name in DRAFT_HORSE_NAMES} | {
    "Save vs paralysis: Corvin": 1,
    "Save vs paralysis: Dunya": 1,
}


def trigger_horse_mishap(entry, dice, game=None):
    return trigger_mishap(game or create_mounted_game(), "horse", entry, "Bess", PASSED_MORALE_ROLLS | dice)


def trigger_vehicle_mishap(entry, dice, game=None):
    return trigger_mishap(
        game or create_wagon_game(),
        "vehicle",
        entry,
        "Wain",
        PASSED_MORALE_ROLLS | PASSED_PARALYSIS_SAVES | {"In motion": 4} | dice,
    )


def test_spooked_horse_only_bolts_after_successful_morale_check():
    game = trigger_horse_mishap("spooked", {})
    assert game.event_kinds == ["mishap", "spooked", "morale", "time-lost"] and get_hp(game, "Aldith") == 20


def test_spooked_horse_throws_rider_for_double_damage_and_spooks_other_horses():
    dice = {"Morale: Bess": 8, "Fall: Aldith": 4, "Morale: Dapple": 8, "Morale: Dapple #2": 8, "Fall: Bram": 2}
    game = trigger_horse_mishap("spooked", dice)
    assert (get_hp(game, "Aldith"), get_hp(game, "Bram"), game.state.delay_minutes) == (12, 16, 60)


def test_throw_doubles_only_first_damage_roll():
    dice = {
        "Morale: Bess": 8,
        "Fall: Aldith": 6,
        "Limb": 1,
        "Risk the save: Aldith": "accept",
        "Serious fall: Aldith": 3,
    }
    assert get_hp(trigger_horse_mishap("spooked", dice), "Aldith") == 20 - 12 - 3


@pytest.mark.parametrize(
    ("save", "damage", "expected_hp", "expected_conditions"),
    [(12, 6, 20, {}), (13, 4, 16, {}), (13, 5, 15, {"Broken right leg": 42})],
)
def test_horse_with_broken_leg_can_fall_on_rider(save, damage, expected_hp, expected_conditions):
    game = trigger_horse_mishap(
        "broken leg", {"Save vs breath: Aldith": save, "Under the horse: Aldith": damage, "Limb": 2}
    )
    assert (get_hp(game, "Aldith"), get_condition_days(game, "Aldith"), get_entity(game, "Bess").dead) == (
        expected_hp,
        expected_conditions,
        True,
    )


def test_broken_leg_spooks_second_horse():
    dice = {"Save vs breath: Aldith": 1, "Morale: Dapple": 8, "Morale: Dapple #2": 9, "Fall: Bram": 3}
    assert get_hp(trigger_horse_mishap("broken leg", dice), "Bram") == 14


def test_retrieved_crippled_horse_blocks_travel_until_treated():
    game = trigger_horse_mishap("broken leg", {"Save vs breath: Aldith": 1, "Broken leg: Bess": "leave"}).execute_order(
        TakeAlong("Bess")
    )
    with pytest.raises(UserError, match="Bess cannot go on"):
        game.start_journey("0330")
    assert (
        count_moves(
            advance_days(game.execute_order(TreatCondition("Bess", "Broken leg", "put down")).start_journey("0330"))
        )
        == 4
    )


def test_rest_day_cures_mild_lameness():
    game = trigger_horse_mishap("lameness", {"Bad lameness": 3}).start_journey("0330")
    assert [count_moves(advance_days(game)) for _ in range(2)] == [0, 4]
    assert (get_condition_days(game, "Bess"), get_hp(game, "Bess")) == ({}, 14)


def test_force_treatment_returns_abandoned_horse_to_party():
    game = trigger_horse_mishap("lameness", {"Bad lameness": 3, "Lame: Bess": "leave"})
    assert get_entity(game, "Bess").left_at
    assert get_entity(game.execute_order(TreatCondition("Bess", "Lame", "force")), "Bess").left_at is None


def test_severe_lameness_requires_rest_and_specialist():
    dice = {"Bad lameness": 2, "Days of rest": 3}
    assert get_entity(trigger_horse_mishap("lameness", dice), "Bess").left_at
    game = trigger_horse_mishap("lameness", dice | {"Lame: Bess": "rest"})
    assert get_condition_days(game, "Bess") == {"Lame": 3, "Needs a farrier": None}
    advance_days(game, 3, {"Needs a farrier: Bess": "force"})
    assert (
        list(get_condition_days(game, "Bess")) == ["Needs a farrier"]
        and game.get_event("decided").data["choice"] == "Force it on"
    )
    add_place(game.world, "0301", "Forge", "village")
    advance_days(game)
    assert not get_condition_days(game, "Bess")


def test_forced_lame_horse_takes_two_damage_daily_until_death():
    game = trigger_horse_mishap("lameness", {"Bad lameness": 3, "Lame: Bess": "force"}).start_journey("0360")
    assert count_moves(advance_days(game, 6)) == 24 and (get_hp(game, "Bess"), get_condition_days(game, "Bess")) == (
        2,
        {"Lame": 1},
    )
    assert game.advance_journey().stop.reason == "death" and get_entity(game, "Bess").dead


@pytest.mark.parametrize(("roll", "expected_collapse"), [(70, True), (71, False)])
def test_lame_horse_can_collapse_at_fast_speed(roll, expected_collapse):
    game = (
        trigger_horse_mishap("lameness", {"Bad lameness": 3, "Lame: Bess": "force"})
        .update_standing_orders(speed="fast")
        .start_journey("0330")
    )
    game.advance_journey({"Collapse: Bess": roll, "Fall: Aldith": 2, "Collapsed: Bess": "rest"})
    assert ("Collapsed" in get_condition_days(game, "Bess"), get_hp(game, "Aldith")) == (
        expected_collapse,
        20 - 2 * expected_collapse,
    )


def test_poisoned_horse_with_passed_save_requires_rest():
    game = trigger_horse_mishap("poisoned", {"Save vs poison: Bess": 12, "Days of sickness": 2}).start_journey("0330")
    assert [count_moves(advance_days(game)) for _ in range(3)] == [0, 0, 4]


@pytest.mark.parametrize("choice", ["rest", "leave"])
def test_poisoned_horse_with_failed_save_dies_even_if_abandoned(choice):
    game = trigger_horse_mishap(
        "poisoned", {"Save vs poison: Bess": 11, "Days of sickness": 3, "Dying of poison: Bess": choice}
    )
    advance_days(game, 2)
    assert not get_entity(game, "Bess").dead
    public_events = filter(None, map(redact_event, advance_days(game)))
    assert get_entity(game, "Bess").dead and bool(list_event_data(public_events, "died")) == (choice == "rest")


@pytest.mark.parametrize(
    ("choice", "roll", "expected_delay_hours"), [("coax", 3, 0), ("coax", 4, 4), ("trick", 6, 0), ("detour", 1, 4)]
)
def test_stubborn_horse_is_coaxed_or_causes_detour(choice, roll, expected_delay_hours):
    game = trigger_horse_mishap("stubborn", {"Stubborn: Bess": choice, "Coaxing: Bess": roll})
    assert (get_condition_days(game, "Bess"), game.state.delay_minutes) == ({}, expected_delay_hours * 60)


def test_sores_are_secret_until_discovered():
    game = trigger_horse_mishap("sores", {})
    start_index = len(game.journal) - len(game.events)
    advance_days(game, 3, {"Sores found: Bess": 3})
    assert get_entity(game, "Bess").conditions[0].secret
    assert "Bess" not in str([redact_event(event) for event in game.journal[start_index:]])
    assert redact_event(
        next(event for event in advance_days(game, dice={"Sores found: Bess": 2}) if event.kind == "sores-found")
    )
    assert not get_condition_days(game, "Bess")


@pytest.mark.parametrize(
    ("dice", "expected_conditions"),
    [
        ({"Save vs poison: Bess": 12}, {"Infected sores": 3}),
        ({"Festering sores: Bess": "rest"}, {"Festering sores": 5}),
        ({"Festering sores: Bess": "medicine", "Save vs poison: Bess #2": 12}, {"Infected sores": 3}),
        ({"Festering sores: Bess": "medicine", "Save vs poison: Bess #2": 11}, {"Dying of infection": 5}),
    ],
)
def test_untreated_sores_become_infected_and_medicine_grants_second_save(dice, expected_conditions):
    game = trigger_horse_mishap("sores", {})
    default_rolls = {"Sores found: Bess": 3, "Save vs poison: Bess": 11, "Days of sickness": 5}
    advance_days(game, 4, default_rolls | {"Dying of infection: Bess": "rest"} | dice)
    assert get_condition_days(game, "Bess") == expected_conditions


@pytest.mark.parametrize("entry", ["axle", "wheel"])
def test_stationary_vehicle_collapse_causes_no_damage_and_abandons_vehicle(entry):
    game = trigger_vehicle_mishap(entry, {"In motion": 3})
    assert game.event_kinds == ["mishap", "afflicted", "decided"] and get_entity(game, "Wain").left_at
    assert len(game.state.company.present_mounts) == 6 and count_moves(advance_days(game.start_journey("0330"))) == 4


def test_replacement_part_repairs_vehicle_with_delay():
    game = trigger_vehicle_mishap("axle", {"Broken axle: Wain": "replace"})
    assert (get_condition_days(game, "Wain"), get_entity(game, "Wain").left_at, game.state.delay_minutes) == (
        {},
        None,
        240,
    )


def test_passengers_fall_on_failed_save():
    game = trigger_vehicle_mishap("axle", {"Save vs paralysis: Dunya": 11, "Fall: Dunya": 3})
    assert game.get_sheet_values("hp") == [20, 20, 20, 17] and "morale" not in game.event_kinds


def test_fallen_draft_horse_penalizes_later_saves_and_triggers_morale():
    dice = {"Save vs paralysis: Lead L": 11, "Dragged down: Lead L": 5, "Save vs paralysis: Wheel L": 2}
    dice |= {"Dragged down: Wheel L": 6, "Morale: Bess": 8, "Morale: Bess #2": 8, "Fall: Aldith": 1}
    game = trigger_vehicle_mishap("wheel", dice)
    dice_expressions = [game.get_roll(f"Save vs paralysis: {name}").notation for name in DRAFT_HORSE_NAMES]
    assert dice_expressions == ["1d20", "2d20, lowest", "2d20, lowest", "3d20, lowest"]
    assert game.get_roll("Dragged down: Lead L").notation == "4d6"
    assert (get_hp(game, "Lead L"), get_condition_days(game, "Lead L"), list(get_condition_days(game, "Wheel L"))) == (
        25,
        {},
        ["Broken leg"],
    )
    assert [data["who"] for data in list_event_data(game.events, "morale")] == ["Bess", "Dapple"] and get_hp(
        game, "Aldith"
    ) == 18


def test_second_horse_failure_rate_matches_disadvantage():
    game, run_count, failure_count = create_wagon_game(), 1000, 0
    for seed in range(run_count):
        dice = {"In motion": 6, "Save vs paralysis: Lead L": 1}
        events = (
            game.update_state(seed=seed)
            .preview_order(BringOnMishap("vehicle", "axle"), dice, is_unattended=True)
            .events
        )
        failure_count += not next(data["saved"] for data in list_event_data(events, "save") if data["who"] == "Lead R")
    assert failure_count / run_count == pytest.approx(float((d20.lowest(2) < 12).probability(True)), abs=0.04)


def test_broken_frame_delays_three_hours():
    assert trigger_vehicle_mishap("frame", {}).state.delay_minutes == 180


def test_broken_suspension_affects_passengers_only_on_travel_days():
    game = trigger_vehicle_mishap("suspension", {})
    assert [sum(condition.dv for condition in member.conditions) for member in game.state.company.members] == [
        0,
        0,
        2,
        2,
    ]
    advance_days(game)
    assert not get_condition_days(game, "Corvin")
    assert get_condition_days(game.start_journey("0330").advance_journey(), "Corvin") == {"Jolted": 1}
    walking_game = trigger_vehicle_mishap("suspension", {"Broken suspension: Wain": "walk"})
    assert not get_condition_days(walking_game.start_journey("0330").advance_journey(), "Corvin")


@pytest.mark.parametrize(
    ("choice", "speed", "expected_spill_count"), [("stay", "fast", 1), ("lash", "fast", 0), ("stay", "slow", 0)]
)
def test_fast_speed_spills_unlashed_load(choice, speed, expected_spill_count):
    game = trigger_vehicle_mishap("suspension", {"Broken suspension: Wain": choice}).update_standing_orders(speed=speed)
    add_way(game.world, "road", "0301 0302 0303 0304 0305 0306 0307")
    assert (
        game.start_journey("0307").advance_journey({"Load shaken loose: Wain": 3}).state.delay_minutes
        == 60 * expected_spill_count
    )


def trigger_tackle_mishap(*freed_horse_names, **dice):
    return trigger_vehicle_mishap(
        "tackle", {f"Breaks free: {name}": 20 if name in freed_horse_names else 21 for name in DRAFT_HORSE_NAMES} | dice
    )


def test_freed_horses_bolt_when_unobstructed():
    assert trigger_tackle_mishap().state.delay_minutes == 60
    game = trigger_tackle_mishap("Lead L", "Wheel L")
    assert [data["who"] for data in list_event_data(game.events, "broke-free")] == ["Lead L", "Wheel L"]
    assert game.state.delay_minutes == 120 and not {"hurt", "morale"} & set(game.event_kinds)


def test_horse_collision_damages_both_horses_and_neighbors():
    game = trigger_tackle_mishap("Lead R", "Wheel L", Tangle=7)
    assert [get_hp(game, name) for name in DRAFT_HORSE_NAMES] == [23, 30, 23, 23]
    assert [data["who"] for data in list_event_data(game.events, "morale")] == ["Bess", "Dapple"]


def test_vehicle_without_team_is_rehitched_or_abandoned():
    for choice in ("hitch", "leave"):
        game = create_wagon_game()
        game.update_company(mounts=game.state.company.mounts[:3])
        trigger_mishap(game, "horse", "broken leg", "Lead L", PASSED_MORALE_ROLLS | {"No team: Wain": choice})
        assert (
            (get_entity(game, "Bess").hitched_to == "Wain")
            == (get_entity(game, "Wain").left_at is None)
            == (choice == "hitch")
        )
        assert count_moves(advance_days(game.start_journey("0330")))
