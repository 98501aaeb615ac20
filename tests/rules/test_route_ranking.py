"""Tests that routes of equal duration are ranked by navigation cost and risk."""

import math

import pytest

from maps.routes import search
from maps.routes.router import find_reachable_coordinates, find_route
from rules.engine.context import StepContext
from rules.systems.clocks.orders import RollDuties
from rules.systems.errant.state import ERRANT_STATE
from rules.travel import planning
from rules.travel.routing import find_party_route
from tests.builders import add_way, create_hex_world, create_point_world, paint_terrain, parse_coordinate
from tests.rules.clocks_driver import ClocksDriver, build_duty_rolls
from tests.rules.rules_driver import RulesDriver


@pytest.fixture(autouse=True, params=["astar", "field"])
def search_method(request, monkeypatch):
    if request.param == "field":
        monkeypatch.setattr(search, "_MAX_ASTAR_DISTANCE", 0)


def plan_route(game, goal):
    return planning.plan_route(game.world, game.rules, game.state, parse_coordinate(game.world, goal))


def format_hex_numbers(game, moves):
    return " ".join(game.map.format_coordinate(move.coordinate) for move in moves)


def compute_lost_probability(game, moves):
    return 1 - math.prod(
        1 - leg.lost_probability for leg in planning.estimate_journey(game.world, game.rules, game.state, moves).legs
    )


def build_mountain_world():
    world = create_hex_world()
    paint_terrain(world, "Mountains", "0403 0404 0405 0406")
    return world


def test_clocks_route_avoids_mountains_beside_equally_fast_plains():
    game = ClocksDriver(build_mountain_world(), "0402")
    moves = plan_route(game, "0507")
    assert format_hex_numbers(game, moves) == "0503 0504 0505 0506 0507"
    assert compute_lost_probability(game, moves) == 0


def test_points_rolled_today_do_not_affect_the_ranking():
    game = ClocksDriver(build_mountain_world(), "0402").execute_order(RollDuties(), build_duty_rolls(navigating=3))
    assert {move.kind for move in plan_route(game, "0507")} == {"plains"}


@pytest.mark.parametrize("bonus", [-20, 50])
def test_navigation_cost_ranks_routes_of_equal_risk(bonus):
    world = create_hex_world(terrain="Forest")
    paint_terrain(world, "Mountains", "0403 0404 0405 0406")
    game = ClocksDriver(world, "0402").update_sheets(navigating=bonus)
    assert {move.kind for move in plan_route(game, "0507")} == {"forest"}


def test_faster_route_is_preferred_to_safer_route():
    game = ClocksDriver(build_mountain_world(), "0402")
    assert format_hex_numbers(game, plan_route(game, "0407")) == "0403 0404 0405 0406 0407"


@pytest.mark.parametrize("path", ["0503 0504 0505 0506 0507", "0403 0404 0405 0406 0507"])
def test_errant_route_follows_an_equally_fast_path(path):
    world = create_hex_world()
    add_way(world, "path", f"0402 {path}")
    game = RulesDriver(world, "0402")
    moves = plan_route(game, "0507")
    assert (format_hex_numbers(game, moves), compute_lost_probability(game, moves)) == (path, 0)


def test_errant_route_follows_an_equally_fast_coast():
    world = create_hex_world()
    paint_terrain(world, "Ocean", " ".join(f"06{row:02}" for row in range(1, 11)))
    game = RulesDriver(world, "0402")
    assert format_hex_numbers(game, plan_route(game, "0507")) == "0503 0504 0505 0506 0507"
    game = RulesDriver(world, "0402", rules={"errant": {"navigation": {"coasts": False}}})
    assert plan_route(game, "0507") == plan_route(RulesDriver(create_hex_world(), "0402"), "0507")


@pytest.mark.parametrize("goal", ["1012", "2003", "1320"])
@pytest.mark.parametrize("terrain", ["Plains", "Mountains"])
@pytest.mark.parametrize("game_class", [RulesDriver, ClocksDriver])
def test_route_on_uniform_terrain_stays_on_the_straight_line(game_class, terrain, goal):
    game = game_class(create_hex_world(20, 20, terrain), "0202")
    start, end = (
        complex(*game.map.get_center(game.state.believed_coordinate)),
        complex(*game.map.get_center(parse_coordinate(game.world, goal))),
    )
    moves = plan_route(game, goal)
    direction = (end - start) / abs(end - start)
    offsets = [((complex(*game.map.get_center(move.coordinate)) - start) / direction).imag for move in moves]
    assert len(moves) == game.state.believed_coordinate.compute_distance(moves[-1].coordinate)
    assert max(map(abs, offsets)) <= 0.5 + 1e-9


@pytest.mark.parametrize(("safe_number", "unsafe_number"), [("2", "3"), ("3", "2")])
def test_point_crawl_route_prefers_safer_point(safe_number, unsafe_number):
    world = create_point_world([(0, 0), (1, 1), (1, -1), (2, 0)])
    add_way(world, "link", "1 2 4 3 1")
    paint_terrain(world, "Swamp", unsafe_number)
    game = ClocksDriver(world, "1")
    assert format_hex_numbers(game, plan_route(game, "4")) == f"{safe_number} 4"


def test_one_errant_forest_check_is_safer_than_two_plains_checks():
    """Verify that one forest Check (success probability 0.5 at skill 12) outranks two plains Checks (0.6 ** 2).

    Both routes take two Turns.
    """
    world = create_point_world([(0, 0), (1, 1), (2, 0)])
    add_way(world, "link", "1 2 3")
    add_way(
        world, "link", "1 3", terrain=next(code for code, terrain in world.terrains.items() if terrain.name == "Forest")
    )
    game = RulesDriver(world, "1")
    moves = plan_route(game, "3")
    assert (format_hex_numbers(game, moves), compute_lost_probability(game, moves)) == ("3", 0.5)


def test_prepared_costs_equal_route_costs():
    """Verify that the precomputed costs equal a route's costs, which is required for a matrix cache hit."""
    game = RulesDriver(build_mountain_world(), "0402")
    costs, used_costs = planning.get_travel_costs(game.world, game.rules, game.state), []
    context = StepContext(game.world, game.rules, ERRANT_STATE.update_state(game.state, is_oriented=True))
    moves = find_party_route(
        context,
        goal := parse_coordinate(game.world, "0507"),
        (),
        transform_costs=lambda route_costs: used_costs.append(route_costs) or route_costs,
    )
    assert used_costs == [costs]
    assert tuple(find_route(game.map, costs, game.state.believed_coordinate, goal)) == moves


def test_reachable_area_reports_minutes_without_penalties():
    game = RulesDriver(create_hex_world(), "0505")
    _, _, minutes = find_reachable_coordinates(
        game.map, planning.get_travel_costs(game.world, game.rules, game.state), game.state.believed_coordinate, 240
    )
    assert sorted(minutes) == [0, *[240] * 6]
