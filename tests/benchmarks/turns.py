"""Benchmarks of order execution and of the route estimate shown during a drag."""

import random

from maps.model.coordinates import Coordinate
from rules.model.orders import Proceed
from rules.step import execute_party_order
from rules.travel.planning import estimate_journey, plan_route
from tests.benchmarks import Measurement, measure_ms
from tests.builders import create_hex_world
from tests.rules.rules_driver import RulesDriver
from tests.rules.test_random_play import create_random_world


def run_benchmarks():
    driver = RulesDriver(create_random_world(random.Random(2), has_water=False)[0], "0101").start_journey("0909")
    durations_ms = []
    for seed in range(100):
        driver.update_state(seed=seed)
        state = driver.state
        while state.has_journey and state.turn_number < 30:
            durations_ms.append(
                measure_ms(
                    lambda state=state: execute_party_order(
                        driver.world, driver.rules, state, Proceed(), is_unattended=True
                    )
                )
            )
            state = execute_party_order(driver.world, driver.rules, state, Proceed(), is_unattended=True).state
    yield Measurement(
        "One Turn on standing orders, mixed country, mean", 1000 * sum(durations_ms) / len(durations_ms), "µs", 150
    )
    driver = RulesDriver(create_hex_world(40, 40), "0101")
    moves = plan_route(driver.world, driver.rules, driver.state, Coordinate(16, 15))
    best_ms = min(
        measure_ms(lambda: estimate_journey(driver.world, driver.rules, driver.state, moves)) for _ in range(20)
    )
    yield Measurement(f"Times, camps and risks for a route of {len(moves)} hexes", best_ms, target=3)
