"""Tests of storm stops and of the odds shown to the Guide before a vessel is at risk."""

import pytest

from rules.model.events import InputRequired
from rules.model.orders import Proceed, SetWeather
from rules.registry import load_rules
from tests.rules.test_sea import create_sailing_game

STORM_ROLLS = {"Event Die": 4, "Weather": 2}
SUMMER_YEAR_DAY = load_rules(None).calendar.season_days


@pytest.mark.parametrize(("hour", "expected_reason"), [(22, "storm"), (26, None)])
def test_storm_stops_travel_only_if_duration_exceeds_turn(hour, expected_reason):
    game = (
        create_sailing_game()
        .update_state(elapsed_minutes=hour * 60, start_day_of_year=SUMMER_YEAR_DAY)
        .start_journey("0520")
        .advance_journey(STORM_ROLLS)
    )
    assert "severe" in [event.data["severity"] for event in game.events if event.kind == "weather"]
    assert (game.stop and game.stop.reason) == expected_reason


def test_weather_ended_by_dawn_does_not_stop_travel():
    game = create_sailing_game().update_state(elapsed_minutes=26 * 60).start_journey("0520")
    game.rules = load_rules({"stops": {"weather": True}})
    assert game.advance_journey(STORM_ROLLS).stop is None


@pytest.mark.parametrize(("land_hexes", "expected_odds"), [("0513", "11%"), ("", "0%")])
def test_storm_prompt_shows_wreck_odds_in_open_water(land_hexes, expected_odds):
    # One direction in 6 reaches the land, where the chance of a wreck is 4 in 6.
    game = create_sailing_game(land_hexes).start_journey("0501").execute_order(SetWeather("Hurricane"))
    with pytest.raises(InputRequired) as exception_info:
        game.advance_journey()
    (option,) = exception_info.value.options
    assert option.odds.startswith(f"{expected_odds} chance of shipwreck")
    assert "driven" in game.advance_journey({"Storm": "sail", "Storm direction": 1}).event_kinds
    assert "storm" not in game.advance_journey({"Storm direction": 1}).event_kinds


def test_storm_prompt_shows_sinking_odds_for_oars_only():
    game = create_sailing_game(kind="raft", terrain="Shallows", count=1).execute_order(SetWeather("Hurricane"))
    with pytest.raises(InputRequired) as exception_info:
        game.advance_journey()
    assert [option.odds for option in exception_info.value.options] == ["67% chance of sinking at each test"]


def test_standing_orders_and_unattended_travel_skip_storm_prompt():
    game = create_sailing_game().execute_order(SetWeather("Hurricane"))
    assert game.preview_order(Proceed(), is_unattended=True).state.weather.storm_plan == "sail"
    assert game.update_standing_orders(in_a_storm="safest").advance_journey().state.weather.storm_plan == "sail"
