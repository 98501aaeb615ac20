"""Tests of the d12 roll that decides whether a mishap occurs, and of the mishap table rolls."""

from collections import Counter
from fractions import Fraction

import pytest
from icepool import Die, d6, d12

from maps.errors import UserError
from rules.addons.mishaps.orders import BringOnMishap
from rules.model.events import InputRequired
from rules.model.orders import Proceed, SetWeather
from rules.redaction import redact_event
from rules.travel.planning import estimate_journey
from tests.builders import add_way, paint_terrain
from tests.rules.mishap_scenarios import (
    MISHAPS_ENABLED,
    advance_days,
    count_moves,
    create_mounted_game,
    create_wagon_game,
    create_walking_game,
    get_condition_days,
    list_event_data,
    trigger_mishap,
)
from tests.rules.rules_driver import build_party_rolls

CHANCES = {
    "Plains": (2, 2, 3),
    "Forest": (3, 3, 5),
    "Hills": (3, 3, 5),
    "Jungle": (3, 4, 6),
    "Mountains": (4, 4, 6),
    "Desert": (2, 2, 5),
    "Swamp": (3, 3, 7),
}
TABLES = {
    "foot": ["ankle", "blisters", "sting", "fall", "equipment loss", "exhaustion"],
    "horse": ["spooked", "broken leg", "lameness", "poisoned", "stubborn", "sores"],
    "vehicle": ["axle", "wheel", "frame", "suspension", "tackle", "horse"],
}
NO_MISHAP_ROLLS = {"Mishap": 12, "Breakage: Wain": 6}


def create_mixed_party_game(terrain, **rules):
    return (
        create_wagon_game(terrain=terrain, rules={"mishaps": {"on": True, **rules}})
        .update_member(3, rides="")
        .update_sheets(skill=20)
    )


def list_mishap_thresholds(events):
    return [roll.max_success for event in events for roll in event.rolls if roll.label == "Mishap"]


@pytest.mark.parametrize("terrain", CHANCES)
@pytest.mark.parametrize("group_index", range(3))
@pytest.mark.parametrize("is_on_road", [False, True])
def test_mishap_chance_depends_on_terrain_group_and_road(terrain, group_index, is_on_road):
    game = create_mixed_party_game(terrain)
    if is_on_road:
        add_way(game.world, "road", " ".join(f"03{row:02}" for row in range(1, 31)))
    events = advance_days(
        game.start_journey("0330"), dice=NO_MISHAP_ROLLS | {"Group: foot, horse, vehicle": group_index + 1}
    )
    assert list_mishap_thresholds(events) == [
        max(1, CHANCES[terrain][group_index] - is_on_road * (1, 1, 2)[group_index])
    ]


def test_daily_mishap_test_uses_worst_terrain():
    game = create_walking_game(rules=MISHAPS_ENABLED).update_sheets(skill=20)
    paint_terrain(game.world, "Mountains", " ".join(f"0{column}03" for column in range(1, 7)))
    assert list_mishap_thresholds(advance_days(game.start_journey("0330"), 2, NO_MISHAP_ROLLS)) == [4, 2]


def test_per_turn_setting_rolls_mishap_test_each_turn():
    game = create_walking_game(rules={"mishaps": {"on": True, "every": "turn"}})
    assert list_mishap_thresholds(advance_days(game.start_journey("0330"), dice=NO_MISHAP_ROLLS)) == [2] * 4


def test_short_journey_rolls_one_mishap_test_on_arrival():
    game = create_walking_game(rules=MISHAPS_ENABLED).start_journey("0302").run_until_stop(dice=NO_MISHAP_ROLLS)
    assert list_mishap_thresholds(game.events) == [2]
    assert list_mishap_thresholds(game.start_journey("0303").run_until_stop(dice=NO_MISHAP_ROLLS).journal) == [2]


@pytest.mark.parametrize(("face", "expected_mishap"), [(4, True), (5, False)])
def test_daily_roll_is_reused_for_worse_terrain_after_arrival(face, expected_mishap):
    game = create_walking_game(rules=MISHAPS_ENABLED)
    paint_terrain(game.world, "Mountains", "0303")
    game.start_journey("0302").run_until_stop(dice={"Mishap": face})
    game.start_journey("0303").execute_order(Proceed(), {"Foot table": 11}, is_unattended=True)
    assert ("mishap" in game.event_kinds) == expected_mishap


def test_mishap_test_is_skipped_when_disabled_resting_or_afloat():
    assert not list_mishap_thresholds(advance_days(create_walking_game().start_journey("0330")))
    assert not list_mishap_thresholds(advance_days(create_walking_game(rules=MISHAPS_ENABLED)))
    afloat_events = advance_days(
        create_walking_game("Shallows", MISHAPS_ENABLED).board_vessel("canoe", count=2).start_journey("0330")
    )
    assert count_moves(afloat_events) and not list_mishap_thresholds(afloat_events)


def test_absent_group_is_not_selected():
    game = (
        create_mounted_game(rules=MISHAPS_ENABLED)
        .update_member(2, dead=True)
        .update_member(3, dead=True)
        .start_journey("0330")
    )
    assert list_event_data(advance_days(game, dice=NO_MISHAP_ROLLS), "mishap-test")[0]["group"] == "horse"


def get_mishap_name(events):
    mishap_names = [data["what"] for kind in ("mishap", "no-mishap") for data in list_event_data(events, kind)]
    return mishap_names[0] if mishap_names else "sores" if list_event_data(events, "afflicted") else "nothing"


@pytest.mark.parametrize("group_index", range(3))
def test_exhaustive_rolls_match_table_probabilities(group_index):
    def build_table_distribution(name):
        rows = ["weather"] * 3 + ["terrain"] * 3 + TABLES[name]
        return d12.map(lambda face: build_table_distribution("horse") if rows[face - 1] == "horse" else rows[face - 1])

    name = list(TABLES)[group_index]
    expected = (d12 <= CHANCES["Forest"][group_index]).if_else(build_table_distribution(name), Die(["nothing"]))
    game, probabilities = create_mixed_party_game("Forest", every="turn").start_journey("0330"), Counter()
    for test_face in range(1, 13):
        for face in range(1, 13):
            for horse_face in range(1, 13) if (name, face) == ("vehicle", 12) else (0,):
                dice = {
                    "Group: foot, horse, vehicle": group_index + 1,
                    "Mishap": test_face,
                    f"{name.capitalize()} table": face,
                }
                dice |= {"Horse table": horse_face} if horse_face else {}
                probabilities[get_mishap_name(game.preview_order(Proceed(), dice, is_unattended=True).events)] += (
                    Fraction(1, 1728 if horse_face else 144)
                )
    assert probabilities == {outcome: expected.probability(outcome) for outcome in expected.outcomes()}


def test_seeded_dice_match_lameness_and_spook_probabilities():
    run_count, severe_lameness_count, throw_count = 1500, 0, 0
    game = create_mounted_game()
    for seed in range(run_count):
        game.update_state(seed=seed)
        severe_lameness_count += (
            len(
                list_event_data(
                    game.preview_order(BringOnMishap("horse", "lameness"), is_unattended=True).events, "afflicted"
                )
            )
            == 2
        )
        events = game.preview_order(BringOnMishap("horse", "spooked", "Bess"), is_unattended=True).events
        throw_count += any(data["who"] == "Bram" for data in list_event_data(events, "fell"))
    assert severe_lameness_count / run_count == pytest.approx(float((d6 <= 2).probability(True)), abs=0.035)
    assert throw_count / run_count == pytest.approx(float((2 @ d6 > 7).probability(True)) ** 2, abs=0.03)


def test_mild_weather_and_terrain_cause_no_mishap():
    for entry in ("weather", "terrain"):
        game = trigger_mishap(create_walking_game(), "foot", entry)
        assert game.event_kinds == ["no-mishap"] and not game.state.delay_minutes


def test_terrain_mishap_delays_next_march_and_matches_estimate():
    game = trigger_mishap(create_walking_game("Forest").update_sheets(skill=20), "foot", "terrain").start_journey(
        "0303"
    )
    plan = estimate_journey(game.world, game.rules, game.state, game.state.journey.moves)
    assert game.run_until_stop().state.elapsed_minutes == plan.arrival_minute == 1440 + 10 * 60


def test_weather_mishap_uses_weather_from_earlier_in_day():
    game = (
        create_walking_game(rules=MISHAPS_ENABLED)
        .update_sheets(skill=20)
        .execute_order(SetWeather("Fog"))
        .start_journey("0330")
    )
    game.advance_journey(build_party_rolls("Weather", 20) | {"Event Die": 3})
    assert game.state.weather.severity == "mild"
    game.advance_journey({"Mishap": 1, "Foot table": 1}, step_count=3)
    assert list_event_data(game.journal, "mishap") == [{"what": "weather", "cause": "Fog", "weather": "Fog"}]
    assert game.state.delay_minutes == 240


def test_delay_expires_after_day_without_march():
    game = trigger_mishap(create_walking_game("Forest"), "foot", "terrain")
    advance_days(game)
    assert not game.state.delay_minutes


def test_mishap_test_events_are_hidden_from_players():
    events = advance_days(
        create_walking_game(rules=MISHAPS_ENABLED).start_journey("0330"), dice={"Mishap": 1, "Foot table": 1}
    )
    mishap_events = [event for event in events if "mishap" in event.kind]
    assert len(mishap_events) == 2 and not any(map(redact_event, mishap_events))


def test_mishap_prompts_guide_unless_stop_is_disabled():
    with pytest.raises(InputRequired) as exception_info:
        create_walking_game().execute_order(BringOnMishap("foot", "blisters", "Bram"))
    assert "Bram has blisters" in exception_info.value.prompt
    assert [option.value for option in exception_info.value.options] == ["push", "slow"]
    game = create_walking_game(rules={"stops": {"mishap": False}}).execute_order(
        BringOnMishap("foot", "blisters", "Bram")
    )
    assert list(get_condition_days(game, "Bram")) == ["Burst blisters"]


@pytest.mark.parametrize(
    ("order", "expected_message"),
    [
        (BringOnMishap("horse"), "no horse"),
        (BringOnMishap("foot", "axle"), "no mishap called"),
        (BringOnMishap("foot", "fall", "Zed"), "Zed"),
        (BringOnMishap("boat"), "table"),
    ],
)
def test_invalid_mishap_order_raises_user_error(order, expected_message):
    with pytest.raises(UserError, match=expected_message):
        create_walking_game().execute_order(order)
