"""Tests of the forecast against probabilities derived analytically from the rules."""

import math
import pickle
from collections import Counter
from dataclasses import fields, replace

import pytest

from maps.errors import UserError
from maps.model.changes import LayerChange
from maps.model.records import ExplorationLevel
from maps.model.world import FIRST_MAP_KEY
from rules.forecast.route_options import plan_route_by_kind
from rules.forecast.simulation import JourneySimulation
from rules.forecast.statistics import Forecast, compute_percentile
from rules.model import frozen
from rules.model.company import Member
from rules.model.orders import Depart, SetTime, SetWeather
from rules.model.state import CustomClock
from rules.systems.clocks.settings import ClocksRules
from rules.tables import dice
from tests.builders import (
    EXPLORATION,
    add_place,
    add_way,
    create_hex_world,
    create_point_world,
    derive_player_map,
    get_knowledge,
    paint_terrain,
    parse_coordinate,
    parse_coordinates,
)
from tests.campaigns import snapshot_known_map
from tests.rules.rules_driver import RulesDriver

RUN_COUNT = 1500


def create_simulation(game, goal, player_map=None, **options):
    goal = parse_coordinate(game.world, goal)
    moves = plan_route_by_kind(game.world, game.rules, game.state, "fastest", [goal], player_map and player_map.map)
    return JourneySimulation.from_departure(
        game.world, game.rules, game.state, Depart(goal, moves=moves, **options), player_map
    )


def is_within_tolerance(count, probability, run_count=RUN_COUNT):
    """Return whether `count` is within 4 standard deviations of the binomial mean of `probability` and `run_count`."""
    return abs(count - probability * run_count) <= 4 * math.sqrt(run_count * probability * (1 - probability))


def create_road_game(length):
    world = create_hex_world(9, length + 1)
    add_way(world, "road", " ".join(f"05{row:02}" for row in range(1, length + 2)))
    return RulesDriver(world, "0501")


def test_single_plains_hex_matches_expected_probabilities():
    forecast = create_simulation(RulesDriver(), "0506").simulate_runs(range(RUN_COUNT))
    # Skill 12 fails on 8 faces in 20. One drift direction in 6 still reaches the goal.
    assert is_within_tolerance(forecast.lost_count, 8 / 20)
    assert is_within_tolerance(forecast.arrivals[240], 12 / 20 + 8 / 20 / 6)
    assert set(forecast.off_route_visits) == set(parse_coordinates(create_hex_world(), "0504 0604 0605 0404 0405"))
    assert is_within_tolerance(forecast.off_route_visits[parse_coordinate(create_hex_world(), "0504")], 8 / 20 / 6)


def test_single_road_turn_matches_expected_probabilities():
    forecast = create_simulation(create_road_game(2), "0503").simulate_runs(range(RUN_COUNT))
    assert forecast.arrivals == {240: RUN_COUNT}
    assert (
        forecast.lost_count,
        forecast.hungry_count,
        forecast.death_count,
        forecast.off_route_visits,
        forecast.halts,
    ) == (0, 0, 0, {}, {})
    assert is_within_tolerance(forecast.encounter_count, 1 / 6)
    assert set(forecast.food_usage) == {0, 4}
    assert is_within_tolerance(forecast.food_usage[4], 1 / 6)
    assert forecast.recommended_food == 4


def test_hunger_probability_equals_first_depletion_probability():
    game = create_road_game(2).update_sheets(rations=0, supply=0).update_standing_orders(forage_below=0)
    assert is_within_tolerance(create_simulation(game, "0503").simulate_runs(range(RUN_COUNT)).hungry_count, 1 / 6)


def test_halt_ends_journey_and_later_deaths_are_counted():
    # Four hexes take two Turns. With phys 2, pushing on once is a halt and twice is death.
    game = (
        create_road_game(4)
        .update_sheets(0, phys=2, gear=0, rations=0, supply=0)
        .update_standing_orders(on_fatigue="push on", recovery_margin=0)
    )
    game = RulesDriver(game.world, "0501", rules=CALM_WEATHER_RULES).update_state(
        company=game.state.company, standing_orders=game.state.standing_orders, extensions=game.state.extensions
    )
    forecast = create_simulation(game, "0505").simulate_runs(range(RUN_COUNT))
    assert is_within_tolerance(forecast.halts["exhaustion"], 1 / 6)
    assert is_within_tolerance(forecast.death_count, 1 / 36)
    assert forecast.arrivals.total() + forecast.halts.total() == RUN_COUNT


CALM_WEATHER_RULES = {"weather": {"table": {"spring": [{"up_to": 12, "name": "Still", "sky": "clear"}]}}}


def test_storm_sinks_rowed_boat():
    game = (
        RulesDriver(create_hex_world(terrain="Lake"))
        .board_vessel("canoe", count=2)
        .execute_order(SetWeather("Thunderstorm", 9))
    )
    game.update_standing_orders(march_in_severe_weather=True).update_state(
        weather=replace(game.state.weather, storm_plan="oars")
    )
    forecast = create_simulation(game, "0506").simulate_runs(range(300))
    assert forecast.wreck_count >= 300 * game.rules.sea.sinking / 6 * 0.8
    assert forecast.halts["wreck"] + forecast.halts["death"] > 0


def test_winter_travel_on_foot_causes_deaths():
    spring_game, winter_game = (
        RulesDriver(create_hex_world(20, 20), "1003"),
        RulesDriver(create_hex_world(20, 20), "1003").execute_order(SetTime(1, 360, "winter")),
    )
    assert create_simulation(spring_game, "1015").simulate_runs(range(40)).death_count == 0
    assert create_simulation(winter_game, "1015").simulate_runs(range(40)).death_count > 20


def test_landmark_navigation_prevents_drift():
    game = RulesDriver()
    assert (
        create_simulation(game, "0508", landmark_waypoints=(parse_coordinate(game.world, "0508"),))
        .simulate_runs(range(50))
        .lost_count
        == 0
    )


def test_clock_fills_in_runs_that_pass_dawn():
    game = RulesDriver().update_state(custom_clocks=(CustomClock("Ritual", 1),))
    forecast = create_simulation(game, "0508").simulate_runs(range(200))
    late_arrival_count = sum(count for minutes, count in forecast.arrivals.items() if minutes >= 24 * 60)
    assert 0 < forecast.filled_clocks["Ritual"] == late_arrival_count < 200


def test_clocks_drift_rate_matches_dice_distribution():
    game = RulesDriver(create_hex_world(terrain="Mountains")).update_state(rule_set_id="clocks")
    rolls, course_cost = (
        game.rules.get_section(ClocksRules).rolls,
        game.rules.get_section(ClocksRules).terrain["mountains"].course,
    )
    totals = Counter([5])
    for _ in range(rolls.dice):
        totals = sum(
            (Counter({total + face: count for total, count in totals.items()}) for face in range(1, rolls.sides + 1)),
            Counter(),
        )
    failure_count = sum(
        count for total, count in totals.items() if (total - rolls.points_above) // rolls.per_point < course_cost
    )
    assert 0 < failure_count < totals.total()
    assert is_within_tolerance(
        create_simulation(game, "0506").simulate_runs(range(600)).lost_count, failure_count / totals.total(), 600
    )


def test_point_crawl_drift_rate_matches_check_probability():
    world = create_point_world([(0, 0), (2, 0), (0, 2)])
    add_way(world, "link", "2 1 3")
    forecast = create_simulation(RulesDriver(world, "1"), "2").simulate_runs(range(RUN_COUNT))
    assert is_within_tolerance(forecast.lost_count, 8 / 20)
    assert forecast.off_route_visits == {parse_coordinate(world, "3"): forecast.lost_count}


def test_simulation_is_order_independent_and_side_effect_free():
    world = create_hex_world(terrain="Forest")
    add_place(world, "0507", "Barrow", visibility="hidden")
    game = RulesDriver(world).update_standing_orders(speed="slow")
    original_contents, simulation = snapshot_known_map(get_knowledge(game.world)), create_simulation(game, "0508")
    full_forecast, merged_forecast = simulation.simulate_runs(range(30)), Forecast()
    for run_indices in (range(20, 30), range(19, -1, -1)):
        merged_forecast.merge_counts(pickle.loads(pickle.dumps(simulation)).simulate_runs(run_indices))
    assert full_forecast == merged_forecast == simulation.simulate_runs(range(30))
    assert full_forecast.lost_count
    assert snapshot_known_map(get_knowledge(game.world)) == original_contents


def test_simulation_does_not_use_campaign_dice(monkeypatch):
    game, seeds, die = RulesDriver(seed=7), set(), dice.roll_die
    monkeypatch.setattr(
        dice,
        "roll_die",
        lambda seed, turn, purpose, *arguments: seeds.add((seed, purpose)) or die(seed, turn, purpose, *arguments),
    )
    create_simulation(game, "0507").simulate_runs(range(20))
    assert {purpose for seed, purpose in seeds if seed == 7} == {"Forecast"}
    assert len({seed for seed, _ in seeds}) == 21


def test_large_map_is_cropped_to_route_with_identical_results():
    game = RulesDriver(create_hex_world(300, 300, "Hills"), "150,150")
    simulation = create_simulation(game, "153,154")
    assert sum(change.q.size for change in simulation.world_changes if isinstance(change, LayerChange)) < 12_000
    assert simulation.simulate_runs(range(20)) == replace(
        simulation, world_changes=list(game.world.to_changes())
    ).simulate_runs(range(20))


def test_player_map_forecast_ignores_unseen_data():
    forecasts = []
    for world in (create_hex_world(12, 12), create_hex_world(8, 9, "Swamp")):
        paint_terrain(world, "Plains", "0505 0504 0506 0404 0405 0604 0605")
        if forecasts:
            paint_terrain(world, "Ocean", "0508")
            add_place(world, "0507", "Hidden Inn", "village")
        game = RulesDriver(world)
        forecasts.append(
            create_simulation(
                game, "0509", derive_player_map(game.world, game.map.key), uses_player_map=True
            ).simulate_runs(range(25))
        )
    assert forecasts[0] == forecasts[1]
    assert forecasts[0].arrivals


def test_player_map_voyage_assumes_surrounding_sea():
    world = create_hex_world(30, 30, "Ocean")
    game = RulesDriver(world, "1505").board_vessel("sailing ship", sailors=20, captain=True, navigator=True)
    world.apply_change(
        LayerChange.from_coordinates(
            FIRST_MAP_KEY, EXPLORATION, parse_coordinates(world, "1525"), ExplorationLevel.SEEN
        )
    )
    assert (
        create_simulation(game, "1525", derive_player_map(game.world, game.map.key))
        .simulate_runs(range(30))
        .arrivals.total()
        >= 25
    )


def test_immobile_party_raises_error_with_reason():
    with pytest.raises(UserError, match="Aldith cannot move"):
        create_simulation(RulesDriver().update_sheets(0, gear=40), "0507")


def test_percentile_returns_observed_values():
    counts = Counter({4: 5, 8: 4, 30: 1})
    assert [compute_percentile(counts, percent) for percent in (10, 50, 51, 90, 91)] == [4, 4, 8, 8, 30]
    assert compute_percentile(Counter(), 50) is None


def test_fast_replace_returns_equivalent_frozen_record():
    member = Member("Wren", "scout")
    copy = frozen.replace(member, dead=True)
    assert (type(copy), copy, hash(copy)) == (Member, replace(member, dead=True), hash(replace(member, dead=True)))
    assert not member.dead
    with pytest.raises(AttributeError):
        setattr(copy, fields(copy)[0].name, "Crow")
    with pytest.raises(AttributeError):
        frozen.replace(member, height=3)
