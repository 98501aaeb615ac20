"""Tests of the Travel Clock at a Location that is not the journey's goal."""

from fractions import Fraction

import pytest

from rules.event_text import format_event
from rules.systems.clocks.state import get_fortress
from rules.travel import planning
from tests.builders import add_place, add_way, create_point_world
from tests.rules.clocks_driver import ClocksDriver, build_duty_rolls
from tests.rules.test_clocks_travel import create_long_world


def create_game(speed, place_numbers="0506", scale=None, **place_fields):
    world = create_long_world(scale=scale)
    for number in place_numbers.split():
        add_place(world, number, f"Tower {number}", **place_fields)
    return ClocksDriver(world, rules={"stops": {"visit": False}}).enable_fortress(speed=speed, fortitude=30)


def list_clock_reset_titles(game):
    return [format_event(event, game.world).title for event in game.journal if event.kind == "clock-wiped"]


def test_intermediate_location_discards_extra_ticks():
    # Speed 5 gives 10 ticks. The Location is 8 ticks away: 8/10 of 8 hours after 06:00.
    game = create_game(5).start_journey("0510").advance_journey()
    assert (game.hex_numbers[0], game.state.progress, game.state.day, game.stop) == ("0506", 0, 2, None)
    assert list_clock_reset_titles(game) == ["The Travel Clock is wiped at 12:24"]
    assert (game.advance_journey().hex_numbers[0], game.state.progress) == ("0507", Fraction(2, 8))


def test_full_hex_beyond_location_is_traveled():
    game = create_game(9).start_journey("0510").advance_journey()
    assert (game.hex_numbers[0], game.state.progress, len(list_clock_reset_titles(game))) == ("0507", Fraction(2, 8), 1)


@pytest.mark.parametrize("visibility", ["hidden", "secret"])
def test_undiscovered_place_does_not_reset_clock(visibility):
    game = create_game(5, visibility=visibility).start_journey("0510").advance_journey()
    assert (game.state.progress, list_clock_reset_titles(game)) == (Fraction(2, 8), [])


def test_goal_resets_clock_once_and_preserves_remaining_hours():
    game = create_game(5).start_journey("0506").advance_journey()
    assert len(list_clock_reset_titles(game)) == 1
    assert game.start_journey("0510").advance_journey().state.progress == Fraction(2, 8)


def test_standing_orders_buy_no_ticks_after_clock_reset():
    game = (
        create_game(5)
        .update_standing_orders(forced_hours=2)
        .start_journey("0510")
        .advance_journey(build_duty_rolls(handling=2))
    )
    assert (game.hex_numbers[0], game.state.progress, get_fortress(game.state).exertion) == ("0506", 0, 0)


def test_handling_ticks_beyond_location_are_discarded():
    game = create_game(3).start_journey("0510").advance_journey(build_duty_rolls(handling=3))
    assert (game.hex_numbers[0], game.state.progress, len(list_clock_reset_titles(game))) == ("0506", 0, 1)


def test_point_crawl_location_resets_clock():
    world = create_point_world([(0, 0), (3, 0), (6, 0)])
    add_way(world, "link", "1 2 3", length=1)
    add_place(world, "2", "Tower")
    game = ClocksDriver(world, "1").enable_fortress(speed=5).start_journey("3").advance_journey()
    assert (game.hex_numbers[0], game.state.progress) == ("2", 0)


@pytest.mark.parametrize("scale", [10, 25, 40])
@pytest.mark.parametrize("speed", [3, 5, 7])
@pytest.mark.parametrize("forced_hours", [0, 2])
def test_estimate_matches_journey_through_locations(scale, speed, forced_hours):
    game = (
        create_game(speed, "0506 0508 0509 0512", scale)
        .update_standing_orders(forced_hours=forced_hours)
        .start_journey("0514")
    )
    estimate = planning.estimate_journey(game.world, game.rules, game.state, game.state.journey.moves)
    game.update_sheets(item_points=99).run_until_stop(dice={"Infiltration": 1})
    move_minutes = [event.minute for event in game.journal if event.kind == "moved"]
    assert move_minutes == [leg.end_minute for leg in estimate.legs]
