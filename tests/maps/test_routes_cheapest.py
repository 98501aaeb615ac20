"""Tests that compare the router with a brute-force search on random maps."""

import math
import random
from dataclasses import replace

import pytest

from maps.model.changes import LayerChange, RecordChange
from maps.model.coordinates import Coordinate
from maps.model.records import WaySegment
from maps.model.terrain import TERRAIN_KINDS, WATER_KINDS, get_terrain_code
from maps.routes import search
from maps.routes.costs import MovementCosts, NoRouteError, Penalties, find_cheapest_move
from maps.routes.router import find_reachable_coordinates, find_route
from tests.builders import create_hex_world, create_point_world

TERRAINS = [
    get_terrain_code(name) for name in ("Plains", "Plains", "Forest", "Mountains", "Shallows", "Ocean", "Ocean")
]


def create_random_case(seed):
    rng = random.Random(seed)
    is_point_crawl = seed % 5 == 0
    world = create_point_world([(n, n % 3) for n in range(12)]) if is_point_crawl else create_hex_world(7, 6)
    game_map = world.maps["1"]
    coordinates = list(map(Coordinate, *(axis.tolist() for axis in game_map.terrain.find_nonzero_coordinates())))
    world.apply_change(
        LayerChange.from_coordinates("1", "terrain", coordinates, [rng.choice([*TERRAINS, 0]) for _ in coordinates])
    )
    for _ in range(24):
        start = rng.choice(coordinates)
        is_far = is_point_crawl or rng.random() < 0.1
        end = rng.choice(coordinates if is_far else game_map.get_adjacent_hexes(start))
        kind = rng.choice(["road", "path", "river", "lane", "link"])
        way = WaySegment(start, end, kind, secret=rng.random() < 0.2, one_way=rng.random() < 0.2)
        if is_far:
            way = replace(way, length=rng.choice([0.5, 2, 7]), terrain=rng.choice([0, *TERRAINS]))
        if start != end:
            world.apply_change(RecordChange("1", "ways", way.key, way))
    coordinates = [coordinate for coordinate in coordinates if coordinate in game_map]

    def create_random_rates(cases):
        return {case: rng.choice([1, 2, rng.uniform(0.05, 9)]) for case in cases if rng.random() < 0.9}

    afoot = create_random_rates(
        (kind, way) for kind in TERRAIN_KINDS if kind not in WATER_KINDS for way in ("", "road", "path")
    )
    afloat = create_random_rates((kind, way) for kind in TERRAIN_KINDS if kind in WATER_KINDS for way in ("", "lane"))
    afloat |= create_random_rates((kind, way) for kind in TERRAIN_KINDS for way in ("upriver", "downriver"))
    mooring = rng.choice([None, *rng.sample(coordinates, 3)])
    costs = MovementCosts(afoot, afloat, mooring, rng.random() < 0.2, rng.choice([None, None, 1.5]))
    return game_map, costs, coordinates, rng.choice(coordinates), rng.random() < 0.3


def is_land(game_map, coordinate):
    return coordinate in game_map and not game_map.get_terrain(coordinate).is_water


def iter_legal_moves(game_map, costs, state):
    """Yield each legal move from `state` with the resulting state.

    A state is a coordinate and the vessel's location: "aboard", a coordinate, or `None` if there is no vessel.
    """
    origin, vessel = state
    for destination in {
        *game_map.get_adjacent_hexes(origin),
        *(way.get_other_end(origin) for way in game_map.ways.get_segments_at(origin)),
    }:
        if (vessel != "aboard" or is_land(game_map, origin)) and (
            move := find_cheapest_move(game_map, costs, origin, destination, False)
        ):
            yield move, (destination, None if vessel == "aboard" else vessel)
        can_sail = (
            costs.is_vessel_carried
            or vessel in ("aboard", origin)
            or (vessel == destination and not is_land(game_map, destination))
        )
        if can_sail and (move := find_cheapest_move(game_map, costs, origin, destination, True)):
            can_continue_sailing = any(
                not way.secret and way.kind not in ("road", "path")
                for way in game_map.ways.get_segments_at(destination)
            )
            yield move, (destination, "aboard" if can_continue_sailing or not move.is_landing else None)


def compute_brute_force_costs(game_map, costs, initial_state):
    minimum_costs, queue = {initial_state: 0}, [initial_state]
    while queue:
        state = queue.pop(0)
        for move, next_state in iter_legal_moves(game_map, costs, state):
            if (
                next_state[0].compute_distance(Coordinate(4, 1)) < 11
                and minimum_costs[state] + move.cost < minimum_costs.get(next_state, math.inf) - 1e-12
            ):
                minimum_costs[next_state] = minimum_costs[state] + move.cost
                queue.append(next_state)
    return {coordinate: cost for (coordinate, _), cost in sorted(minimum_costs.items(), key=lambda item: -item[1])}


def find_routes(goals, game_map, costs, start, afloat):
    game_map.revision += 1
    routes = {}
    for goal in goals:
        try:
            routes[goal] = find_route(game_map, costs, start, goal, afloat=afloat)
        except NoRouteError as error:
            routes[goal] = str(error)
    return routes


@pytest.mark.parametrize("seed", range(80))
def test_both_search_methods_return_same_minimum_cost_routes(seed, monkeypatch):
    game_map, costs, coordinates, start, afloat = create_random_case(seed)
    initial_state = start, "aboard" if afloat else costs.mooring
    minimum_costs = compute_brute_force_costs(game_map, costs, initial_state)
    routes = find_routes(coordinates, game_map, costs, start, afloat)
    for goal, route in routes.items():
        assert isinstance(route, list) == (goal in minimum_costs)
        if goal in minimum_costs:
            assert sum(move.cost for move in route) == pytest.approx(minimum_costs[goal])
            states = {initial_state}
            for move in route:
                states = {
                    next_state
                    for state in states
                    for legal_move, next_state in iter_legal_moves(game_map, costs, state)
                    if legal_move == move
                }
            assert {coordinate for coordinate, _ in states} == {goal}

    monkeypatch.setattr(search, "_MAX_ASTAR_DISTANCE", 0)
    monkeypatch.setattr(search, "_MIN_RADIUS", 1)
    assert find_routes(coordinates, game_map, costs, start, afloat) == routes

    game_map.revision += 1
    q, r, cost = find_reachable_coordinates(game_map, costs, start, 4.25, afloat=afloat)
    expected = {coordinate: cost for coordinate, cost in minimum_costs.items() if cost <= 4.25}
    assert dict(zip(map(Coordinate, q.tolist(), r.tolist()), cost, strict=True)) == pytest.approx(expected)


def compute_penalty(game_map, penalties, origin, move):
    flanks = (
        set(game_map.get_adjacent_hexes(origin)) & set(game_map.get_adjacent_hexes(move.coordinate))
        if origin.compute_distance(move.coordinate) == 1
        else ()
    )
    is_coastal = any(coordinate in game_map and is_land(game_map, coordinate) == move.afloat for coordinate in flanks)
    if move.is_landing or (penalties.exempts_coasts and is_coastal):
        return 0
    return (penalties.afloat if move.afloat else penalties.afoot).get((move.kind, move.way_mode), 0)


def add_random_penalties(costs, seed):
    """Return a copy of `costs` with random rates and penalties, seeded by `seed`.

    Each rate is 1 or 2, so that many routes tie.
    """
    generator = random.Random(seed)
    afoot, afloat = ({ground: generator.choice([1, 1, 2]) for ground in rates} for rates in (costs.afoot, costs.afloat))
    tables = ({ground: generator.choice([0, 0.25, 0.5, 1]) for ground in rates} for rates in (afoot, afloat))
    return replace(costs, afoot=afoot, afloat=afloat, penalties=Penalties(*tables, exempts_coasts=seed % 2 == 0))


@pytest.mark.parametrize("seed", range(40))
def test_penalties_break_ties_identically_in_both_methods(seed, monkeypatch):
    game_map, costs, coordinates, start, afloat = create_random_case(seed)
    costs = add_random_penalties(costs, seed)
    routes = find_routes(coordinates, game_map, costs, start, afloat)
    unranked_routes = find_routes(coordinates, game_map, replace(costs, penalties=Penalties()), start, afloat)

    def sum_route_cost_and_penalty(route):
        origins = [start, *(move.coordinate for move in route)]
        penalties = (
            compute_penalty(game_map, costs.penalties, *origin_and_move)
            for origin_and_move in zip(origins, route, strict=False)
        )
        return sum(move.cost for move in route), sum(penalties)

    for goal, route in routes.items():
        if isinstance(route, list):
            (cost, penalty), (unranked_cost, unranked_penalty) = (
                sum_route_cost_and_penalty(route),
                sum_route_cost_and_penalty(unranked_routes[goal]),
            )
            assert cost == unranked_cost and penalty <= unranked_penalty
        else:
            assert route == unranked_routes[goal]

    monkeypatch.setattr(search, "_MAX_ASTAR_DISTANCE", 0)
    monkeypatch.setattr(search, "_MIN_RADIUS", 1)
    assert find_routes(coordinates, game_map, costs, start, afloat) == routes
