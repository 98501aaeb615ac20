"""Tests of Errant standing orders: recovery camps, foraging near settlements and arrival rates."""

import random
from collections import Counter

import pytest

from maps.generate import GeneratorOptions, generate_world
from maps.model.world import FIRST_MAP_KEY
from maps.routes.costs import NoRouteError
from rules.model import orders
from rules.model.company import Mount
from rules.systems.errant.clime import outfit_company, select_outfit
from tests.builders import add_place, add_way, create_hex_world
from tests.rules.rules_driver import RulesDriver
from tests.rules.test_errant_hardship import paint_region

CORVIN_INDEX = 2
"""The index of the member with phys 10, for whom travel halts at 5 Exhaustion."""


@pytest.mark.parametrize(
    ("exhaustion", "recovery_margin", "expected_action"),
    [(2, 2, "Peregrinate"), (3, 2, "Make camp"), (3, 1, "Peregrinate"), (4, 1, "Make camp"), (6, 0, "Peregrinate")],
)
def test_company_camps_when_exhaustion_is_within_recovery_margin(exhaustion, recovery_margin, expected_action):
    game = (
        RulesDriver()
        .update_sheets(CORVIN_INDEX, exhaustion=exhaustion)
        .update_standing_orders(recovery_margin=recovery_margin)
        .start_journey("0501")
    )
    assert game.turn_preview.action == game.advance_journey().get_event("turn").data["action"] == expected_action


def test_the_march_resumes_after_recovery():
    game = RulesDriver().update_sheets(CORVIN_INDEX, exhaustion=3).start_journey("0501").advance_journey(step_count=2)
    assert (game.get_event("turn").data["why"], game.get_sheet_values("exhaustion")[CORVIN_INDEX]) == (
        "recovering from Exhaustion",
        2,
    )
    assert game.advance_journey().hex_numbers[0] == "0504"


@pytest.mark.parametrize(("exhaustion", "expected_action"), [(50, "Peregrinate"), (60, "Make camp")])
def test_the_company_camps_before_a_mount_dies_of_exhaustion(exhaustion, expected_action):
    game = RulesDriver().update_company(mounts=(Mount("Bess", exhaustion=exhaustion),)).start_journey("0501")
    assert game.turn_preview.action == expected_action


@pytest.mark.parametrize(
    ("region_fields", "sheet_fields"),
    [({"clime": "hot"}, {}), ({"waterless": True}, {"water": 0}), ({}, {"infected": True})],
)
def test_company_does_not_camp_when_recovery_is_impossible(region_fields, sheet_fields):
    game = RulesDriver(paint_region(create_hex_world(), **region_fields)).update_sheets(
        CORVIN_INDEX, exhaustion=3, **sheet_fields
    )
    assert game.start_journey("0501").turn_preview.action == "Peregrinate"


@pytest.mark.parametrize(
    ("weather", "exhaustion", "starving", "expected_action"),
    [
        ("Downpour", 4, False, "Make camp"),
        ("Downpour", 3, False, "Forage"),
        ("Downpour", 4, True, "Forage"),
        ("Cloudy", 4, False, "Forage"),
    ],
)
def test_foraging_that_can_halt_travel_requires_starving_member(weather, exhaustion, starving, expected_action):
    game = (
        RulesDriver()
        .update_sheets(rations=0, supply=0, starving=starving)
        .update_sheets(CORVIN_INDEX, exhaustion=exhaustion)
    )
    assert game.execute_order(orders.SetWeather(weather)).start_journey("0501").turn_preview.action == expected_action


@pytest.mark.parametrize(
    ("town", "goal", "supply", "visibility", "restock", "expected_action"),
    [
        ("0509", "0509", 0, "obvious", True, "Peregrinate"),
        ("0509", "0501", 0, "obvious", True, "Peregrinate"),
        ("0509", "0501", 0, "hidden", True, "Forage"),
        ("0509", "0509", 0, "obvious", False, "Forage"),
        ("0506", "0506", 1, "obvious", True, "Peregrinate"),
        ("0506", "0506", 0, "obvious", True, "Forage"),
        ("0505", "0505", 1, "obvious", True, "Forage"),
        ("0506", "0501", 1, "obvious", True, "Forage"),
        ("0509", "0110", 1, "obvious", True, "Forage"),
    ],
)
def test_company_does_not_forage_near_restock_settlement(town, goal, supply, visibility, restock, expected_action):
    world = create_hex_world()
    add_place(world, town, "Ham", "town", visibility=visibility)
    game = RulesDriver(world, "0510").update_sheets(rations=0, supply=supply).update_standing_orders(restock=restock)
    assert game.start_journey(goal).turn_preview.action == expected_action


def play_journey(game):
    """Play the journey of `game` with seeded dice, and return the reason of the first stop."""
    return game.run_until_stop(use_default_rolls=False).stop.reason


def count_winter_road_stops(journey_count):
    world = create_hex_world(3, 16)
    add_way(world, "road", " ".join(f"02{row:02}" for row in range(1, 17)))
    games = (
        RulesDriver(world, "0201", seed).execute_order(orders.SetTime(1, 360, "winter"))
        for seed in range(journey_count)
    )
    return Counter(play_journey(game.start_journey("0216")) for game in games)


def count_generated_map_stops(clime, map_count, journeys_per_map):
    """Count the stop reasons of journeys between random settlements of generated maps, from spring to autumn."""
    rng, reasons = random.Random(1), Counter()
    for map_seed in range(1, map_count + 1):
        world = generate_world(GeneratorOptions(map_seed, 40, 30, climate=clime))
        game_map = world.maps[FIRST_MAP_KEY]
        settlements = sorted(place.coordinate for place in game_map.places.values() if place.is_settlement)
        while reasons.total() < map_seed * journeys_per_map:
            start, goal = rng.sample(settlements, 2)
            game = RulesDriver(world, game_map.format_coordinate(start), rng.randrange(10**6))
            game.update_state(company=outfit_company(game.state.company, select_outfit(game_map, start)))
            game.execute_order(orders.SetTime(1, 360, rng.choice(["spring", "summer", "autumn"])))
            try:
                game.execute_order(orders.Depart(goal))
            except NoRouteError:
                continue
            reasons[play_journey(game)] += 1
    return reasons


def test_at_least_45_of_100_parties_travel_15_road_hexes_in_winter():
    assert count_winter_road_stops(100)["arrived"] >= 45


@pytest.mark.parametrize("clime", ["hot", "cold"])
def test_at_least_80_percent_of_journeys_arrive_in_an_extreme_clime_outside_winter(clime):
    assert count_generated_map_stops(clime, map_count=4, journeys_per_map=15)["arrived"] >= 48
