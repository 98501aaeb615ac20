import math
import subprocess
import sys
from dataclasses import replace

import pytest

from maps.model.changes import LayerChange
from maps.model.coordinates import Coordinate
from maps.model.layout import Layout
from maps.model.terrain import get_terrain_code
from maps.routes.costs import MovementCosts, NoRouteError
from maps.routes.router import find_reachable_coordinates, find_route, warm_routing_cache
from tests.builders import (
    EXPLORATION,
    add_way,
    create_hex_world,
    create_point_world,
    derive_player_map,
    get_knowledge,
    paint_terrain,
    parse_coordinate,
    parse_coordinates,
)

LAND_RATES = {("plains", ""): 4, ("plains", "road"): 2, ("plains", "path"): 3, ("forest", ""): 8}
WATER_RATES = {("ocean", ""): 1, ("shallows", "lane"): 1, ("plains", "downriver"): 1, ("plains", "upriver"): 3}
WALKING_COSTS = MovementCosts(LAND_RATES)


def plan_route(world, start, goal, costs=WALKING_COSTS, via="", **options):
    return find_route(
        world.maps["1"],
        costs,
        parse_coordinate(world, start),
        parse_coordinate(world, goal),
        waypoints=parse_coordinates(world, via),
        **options,
    )


def format_route(world, moves):
    return " ".join(world.maps["1"].format_coordinate(move.coordinate) for move in moves)


def sum_move_costs(moves):
    return sum(move.cost for move in moves)


def build_sailing_costs(world, mooring):
    return MovementCosts(LAND_RATES, WATER_RATES, parse_coordinate(world, mooring))


@pytest.fixture
def strait_world():
    """Return a world of three rows with ocean in columns 4 to 6."""
    world = create_hex_world(9, 3)
    paint_terrain(world, "Ocean", " ".join(f"{column},{row}" for column in (4, 5, 6) for row in (1, 2, 3)))
    return world


@pytest.mark.parametrize("pointy", [False, True])
@pytest.mark.parametrize("offset", [Coordinate(7, 4), Coordinate(9, 9), Coordinate(20, 1), Coordinate(45, 26)])
def test_uniform_terrain_route_follows_line_in_every_direction(pointy, offset):
    game_map = create_hex_world(150, 150, layout=Layout(pointy)).maps["1"]
    start, shapes = game_map.parse_coordinate("75,75"), set()
    for rotation_count in range(6):
        goal = start.add_offset(rotate_offset(offset, rotation_count))
        moves = find_route(game_map, MovementCosts({("plains", ""): 0.1}), start, goal)
        assert len(moves) == start.compute_distance(goal)
        line = complex(*game_map.get_center(goal)) - complex(*game_map.get_center(start))
        for move in moves:
            assert (
                abs(
                    (
                        (complex(*game_map.get_center(move.coordinate)) - complex(*game_map.get_center(start))) / line
                    ).imag
                    * abs(line)
                )
                < 0.501
            )
        shapes.add(tuple(rotate_offset(move.coordinate.subtract_offset(start), 6 - rotation_count) for move in moves))
    assert len(shapes) == 1


def rotate_offset(offset, rotation_count):
    return rotate_offset(Coordinate(-offset.r, offset.q + offset.r), rotation_count - 1) if rotation_count else offset


def test_road_crossing_gets_no_road_discount():
    world = create_hex_world()
    add_way(world, "road", "0501 0502 0503 0504 0505")
    assert sum_move_costs(plan_route(world, "0303", "0703")) == 4 * 4
    assert sum_move_costs(plan_route(world, "0501", "0505")) == 4 * 2


def test_secret_way_is_used_only_after_discovery():
    world = create_hex_world()
    add_way(world, "path", "0101 0909", secret=True)
    assert sum_move_costs(plan_route(world, "0101", "0909")) == 12 * 4
    add_way(world, "path", "0101 0909", secret=True, is_discovered=True)
    costs = replace(WALKING_COSTS, found_ways=frozenset(get_knowledge(world).found_ways))
    assert sum_move_costs(find_route(world.maps["1"], costs, *parse_coordinates(world, "0101 0909"))) == 3


def test_large_map_route_uses_distant_link_behind_start():
    world = create_hex_world(300, 300)
    add_way(world, "path", "150,90 290,290")
    add_way(world, "path", "290,291 150,215")
    assert sum_move_costs(plan_route(world, "150,100", "150,215")) == 10 * 4 + 3 + 4 + 3


def test_route_combines_road_river_and_sea(strait_world):
    add_way(strait_world, "road", "0101 0102")
    add_way(strait_world, "river", "0102 0202 0302 0402")
    moves = plan_route(strait_world, "0101", "0902", build_sailing_costs(strait_world, "0102"))
    assert [(move.way_mode, move.afloat, move.is_landing) for move in moves] == [
        ("road", False, False),
        *[("downriver", True, False)] * 2,
        *[("", True, False)] * 3,
        ("", True, True),
        *[("", False, False)] * 2,
    ]


def test_route_boards_ship_moored_in_water(strait_world):
    moves = plan_route(strait_world, "0302", "0502", build_sailing_costs(strait_world, "0402"))
    assert (format_route(strait_world, moves), sum_move_costs(moves)) == ("0402 0502", 2)


def test_ship_moored_at_bridge_does_not_block_road():
    world = create_hex_world(1, 3)
    paint_terrain(world, "Shallows", "0102")
    add_way(world, "road", "0101 0102 0103", terrain=get_terrain_code("Plains"))
    assert [move.way_mode for move in plan_route(world, "0101", "0103", build_sailing_costs(world, "0102"))] == [
        "road",
        "road",
    ]


def test_only_carried_vessel_crosses_land():
    world = create_hex_world(1, 7)
    paint_terrain(world, "Ocean", "0102 0103 0105 0106")
    with pytest.raises(NoRouteError, match="vessel cannot go there"):
        plan_route(world, "0101", "0107", build_sailing_costs(world, "0101"))
    assert (
        sum_move_costs(
            plan_route(world, "0101", "0107", MovementCosts(LAND_RATES, WATER_RATES, is_vessel_carried=True))
        )
        == 6
    )


def test_ship_stays_at_landing_after_waypoint(strait_world):
    moves = plan_route(strait_world, "0302", "0302", build_sailing_costs(strait_world, "0302"), via="0902")
    outbound_index, return_index = (index for index, move in enumerate(moves) if move.is_landing)
    boarding_index = next(index for index in range(outbound_index + 1, return_index) if moves[index].afloat)
    assert moves[boarding_index - 1].coordinate == moves[outbound_index].coordinate
    assert sum_move_costs(moves) == 2 * (4 + 2 * 4)


def test_sea_route_continues_through_port():
    world = create_point_world([(0, 0), (3, 0), (6, 0)])
    add_way(world, "lane", "1 2 3", length=2)
    assert sum_move_costs(plan_route(world, "1", "3", build_sailing_costs(world, "1"))) == 4


@pytest.mark.parametrize(
    ("goal", "expected_message"),
    [
        ("0902", "no way to 0902: water lies between, and the party has no vessel"),
        ("0502", "0502 is water, and the party has no vessel"),
        ("1212", "1212 is off the map"),
        ("0203", "0203 is mountains, which the party cannot enter"),
    ],
)
def test_no_route_error_includes_reason(strait_world, goal, expected_message):
    paint_terrain(strait_world, "Mountains", "0203")
    with pytest.raises(NoRouteError, match=expected_message):
        plan_route(strait_world, "0102", goal)


def test_unreachable_vessel_raises_no_route_error(strait_world):
    with pytest.raises(NoRouteError, match="cannot get to its vessel at 0702"):
        plan_route(strait_world, "0102", "0902", build_sailing_costs(strait_world, "0702"))


def test_point_crawl_no_route_error_includes_reason():
    world = create_point_world([(n, 0) for n in range(4)])
    add_way(world, "path", "2 1", one_way=True)
    add_way(world, "lane", "1 3")
    add_way(world, "path", "1 4", secret=True)
    for goal, expected_message in (
        ("2", "the path from 2 to 1 is one-way"),
        ("3", "water lies"),
        ("4", "no known link"),
    ):
        with pytest.raises(NoRouteError, match=expected_message):
            plan_route(world, "1", goal)


def test_player_map_route_ignores_unseen_terrain():
    routes = []
    for unseen_terrain in ("Plains", "Ocean"):
        world = create_hex_world(12, 12, unseen_terrain)
        paint_terrain(world, "Forest", "0202 0203")
        world.apply_change(LayerChange.from_coordinates("1", EXPLORATION, parse_coordinates(world, "0202 0203"), 1))
        player_map, costs = derive_player_map(world).map, replace(WALKING_COSTS, unmapped_cost=5)
        routes.append(
            [find_route(player_map, costs, *parse_coordinates(world, f"0202 {goal}")) for goal in ("0209", "2,200")]
        )
        with pytest.raises(NoRouteError, match="too far"):
            find_route(player_map, costs, *parse_coordinates(world, "0202 2,90000"))
    assert routes[0] == routes[1]
    assert [sum_move_costs(moves) for moves in routes[0]] == [8 + 6 * 5, 8 + 197 * 5]


def test_route_reflects_edit_during_cache_preparation():
    world = create_hex_world(3, 400)
    game_map = world.maps["1"]
    list(warm_routing_cache(game_map, WALKING_COSTS))
    assert sum_move_costs(plan_route(world, "2,1", "2,400")) == 399 * 4
    paint_terrain(world, "Forest", "1,200 2,200 3,200")
    preparation_steps = warm_routing_cache(game_map, WALKING_COSTS)
    for _ in range(9):
        next(preparation_steps)
    paint_terrain(world, "Forest", "1,300 2,300 3,300")
    list(preparation_steps)
    assert sum_move_costs(plan_route(world, "2,1", "2,400")) == 397 * 4 + 2 * 8


@pytest.mark.parametrize("rate", [1e-12, 1 / 3, 1e12])
def test_reachable_area_on_uniform_terrain_is_disc(rate):
    game_map = create_hex_world(140, 140).maps["1"]
    start = game_map.parse_coordinate("70,70")
    q, r, costs = find_reachable_coordinates(game_map, MovementCosts({("plains", ""): rate}), start, 60 * rate)
    reached_coordinates = list(map(Coordinate, q.tolist(), r.tolist()))
    assert set(reached_coordinates) == set(start.list_hexes_in_radius(60))
    assert all(
        math.isclose(cost, start.compute_distance(coordinate) * rate, rel_tol=1e-8)
        for coordinate, cost in zip(reached_coordinates, costs, strict=True)
    )


def test_distant_island_raises_no_route_error():
    world = create_hex_world(120, 120)
    world.apply_change(
        LayerChange.from_coordinates(
            "1", "terrain", parse_coordinate(world, "110,110").list_hexes_in_radius(3)[7:], get_terrain_code("Ocean")
        )
    )
    with pytest.raises(NoRouteError, match="water lies between"):
        plan_route(world, "0101", "110,110")


def test_short_route_does_not_import_scipy(pytestconfig):
    program = """
import sys
from tests.maps.test_routes import create_hex_world, plan_route
assert len(plan_route(create_hex_world(300, 300), "100,100", "120,120")) == 30
assert "scipy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=pytestconfig.rootpath)
