"""Tests that the map's scale determines travel times under both rule sets."""

from dataclasses import replace

import pytest

from maps.model.changes import WORLD_SCOPE, RecordChange
from maps.model.records import MapInfo
from maps.model.world import FIRST_MAP_KEY
from rules.forecast.route_options import compute_reachable_area
from rules.model.orders import ChangeRules, SetWeather
from rules.roll_text import format_pace
from rules.travel import planning
from tests.builders import (
    add_way,
    create_hex_world,
    create_point_world,
    derive_player_map,
    paint_terrain,
    parse_coordinate,
)
from tests.rules.clocks_driver import ClocksDriver
from tests.rules.rules_driver import RulesDriver


def set_scale(world, size, unit="miles", **other_fields):
    info = replace(world.maps[FIRST_MAP_KEY].info, scale=size, unit=unit, **other_fields)
    world.apply_change(RecordChange(WORLD_SCOPE, "maps", FIRST_MAP_KEY, info))
    return world


def estimate_route(game, goal, player_map=None):
    moves = planning.plan_route(
        game.world, game.rules, game.state, parse_coordinate(game.world, goal), player_map=player_map
    )
    return planning.estimate_journey(game.world, game.rules, game.state, moves, player_map)


def assert_plan_matches_journey(game, goal):
    estimate = estimate_route(game, goal)
    game.update_standing_orders(forage_below=0).start_journey(goal).run_until_stop()
    assert game.stop.reason == "arrived"
    assert [event.minute for event in game.journal if event.kind == "moved"] == [
        leg.end_minute for leg in estimate.legs
    ]
    assert (game.state.turn_number, game.state.elapsed_minutes) == (estimate.turn_count, estimate.arrival_minute)


@pytest.mark.parametrize(
    ("size", "unit", "expected_hours"),
    [(1, "miles", 2), (6, "miles", 12), (24, "miles", 48), (0.5, "miles", 1), (10, "km", 12), (40, "km", 48)],
)
def test_errant_travel_hours_depend_on_map_scale(size, unit, expected_hours):
    assert estimate_route(RulesDriver(set_scale(create_hex_world(), size, unit)), "0508").hours == pytest.approx(
        expected_hours
    )


def test_scale_multiplies_pace_and_appears_in_reasons():
    game = RulesDriver(set_scale(create_hex_world(terrain="Forest"), 1)).start_journey("0508")
    assert format_pace(game.turn_preview.pace) == "Pace 6/2: standard 1/1, forest x/+1, hexes of 1 mile +5/x"


@pytest.mark.parametrize(("size", "unit"), [(0.3, "miles"), (1, "miles"), (9.7, "km"), (7, "miles"), (24, "miles")])
def test_estimate_matches_uneventful_journey_on_hexes(size, unit):
    world = set_scale(create_hex_world(1, 20), size, unit)
    paint_terrain(world, "Forest", "0103 0104 0109")
    paint_terrain(world, "Mountains", "0106")
    add_way(world, "road", "0108 0109 0110 0111")
    assert_plan_matches_journey(RulesDriver(world, "0101"), "0115")


@pytest.mark.parametrize(("size", "expected_hours"), [(1, 3), (12, 36)])
def test_links_of_a_point_crawl_are_scaled(size, expected_hours):
    world = set_scale(create_point_world([(0, 0), (1, 0), (2, 0)]), size)
    add_way(world, "link", "1 2", length=2)
    add_way(world, "link", "2 3", length=2.5)
    assert estimate_route(RulesDriver(world, "1"), "3").hours == pytest.approx(expected_hours)
    assert_plan_matches_journey(RulesDriver(world, "1"), "3")


def test_sailing_and_storm_drift_are_scaled():
    """Verify that the map scale applies to a ship's speed (4 standard hexes per Turn) and storm drift (7)."""
    game = RulesDriver(set_scale(create_hex_world(9, 40, "Ocean"), 3), "0501").board_vessel(
        "sailing ship", sailors=20, captain=True
    )
    assert game.start_journey("0540").advance_journey().hex_numbers[0] == "0509"
    game.execute_order(SetWeather("Hurricane")).advance_journey({"Storm": "sail", "Storm direction": 4})
    assert game.hex_numbers[0] == "0523"


def test_daily_reachable_distance_is_24_miles():
    game = RulesDriver(set_scale(create_hex_world(1, 30), 2), "0101")
    _, _, days = compute_reachable_area(game.world, game.rules, game.state, 1)
    assert len(days) == 1 + 12


@pytest.mark.parametrize(("ignores_scale", "expected_hours"), [(False, 8), (True, 4)])
def test_player_map_has_travel_times_of_source_map(ignores_scale, expected_hours):
    game = RulesDriver(set_scale(create_hex_world(), 12, has_legacy_timing=ignores_scale))
    assert estimate_route(game, "0506", derive_player_map(game.world, game.map.key).map).hours == expected_hours


@pytest.mark.parametrize(
    ("game_class", "new_rule_set", "expected_scale", "expected_minutes"),
    [(RulesDriver, "clocks", (6, "miles"), 120), (ClocksDriver, "errant", (40, "km"), 960)],
)
def test_rule_set_change_preserves_map_scales(game_class, new_rule_set, expected_scale, expected_minutes):
    world = create_hex_world()
    world.add_map(MapInfo("Cave"))
    game = game_class(world).start_journey("0508").execute_order(ChangeRules(new_rule_set))
    assert [(game_map.info.scale, game_map.info.unit) for game_map in world.maps.values()] == [expected_scale] * 2
    assert {move.cost for move in game.state.journey.moves} == {expected_minutes}


def test_changing_the_rule_set_does_not_mutate_the_world():
    game = RulesDriver()
    game.preview_order(ChangeRules("clocks"))
    assert game.map.info.scale is None
