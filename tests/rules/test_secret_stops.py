"""Tests that stops and events do not leak secret clocks, hidden places or unseen terrain to players."""

import pytest

from maps.model.records import ExplorationLevel
from rules.addons.custom_clocks import TickClock
from rules.event_text import format_event
from rules.model.orders import Proceed, SetWeather
from rules.model.state import CustomClock
from rules.redaction import redact_event
from tests.builders import add_place, create_hex_world, get_knowledge, paint_terrain
from tests.rules.clocks_driver import ClocksDriver, build_duty_rolls
from tests.rules.mishap_scenarios import MISHAPS_ENABLED, create_walking_game, list_event_data, trigger_mishap
from tests.rules.rules_driver import RulesDriver


@pytest.mark.parametrize("rule_set", ["errant", "clocks"])
def test_a_secret_clock_fills_without_a_stop(rule_set):
    game = (
        create_walking_game(rule_set=rule_set)
        .update_state(custom_clocks=(CustomClock("Ritual", 1),))
        .start_journey("0330")
    )
    while game.state.day == 1 or not list_event_data(game.journal, "clock"):
        assert game.execute_order(Proceed()).stop is None
    assert game.state.custom_clocks[0].filled == 1


def test_manually_ticked_secret_clock_fills_without_stop():
    game = (
        create_walking_game()
        .update_state(custom_clocks=(CustomClock("Ritual", 1, ticks="hand"),))
        .execute_order(TickClock("Ritual"))
    )
    assert (game.event_kinds, game.stop) == (["clock"], None)


def create_scouting_game(rule_set, has_lair):
    """Return a game on a map of three hexes, with a hidden lair at 0102 if `has_lair`.

    If `rule_set` is "clocks", the party is traveling from 0101 to 0103. Otherwise it is at 0102 at 22:00, under Errant
    with scouting enabled and one member as scout.
    """
    world = create_hex_world(1, 3)
    if has_lair:
        add_place(world, "0102", "Lair", visibility="hidden")
    if rule_set == "clocks":
        return ClocksDriver(world, "0101").start_journey("0103")
    game = RulesDriver(world, "0102", rules={"clocks": {"on_errant": {"scouting": True}}})
    return game.update_member(1, role="scout").update_state(elapsed_minutes=22 * 60)


@pytest.mark.parametrize("rule_set", ["errant", "clocks"])
def test_standing_orders_stop_on_hidden_place_discovery(rule_set):
    game = create_scouting_game(rule_set, has_lair=True).advance_journey(build_duty_rolls(scouting=3))
    assert game.get_event("found").data["place"] == "Lair" and game.stop.reason == "place"
    game = create_scouting_game(rule_set, has_lair=False).advance_journey(build_duty_rolls(scouting=3))
    assert (
        get_knowledge(game.world).exploration[game.state.position.coordinate] == ExplorationLevel.EXPLORED
        and game.stop is None
    )


@pytest.mark.parametrize("rule_set", ["errant", "clocks"])
def test_unattended_travel_does_not_search_for_hidden_places(rule_set):
    public_events = []
    for has_lair in (True, False):
        game = create_scouting_game(rule_set, has_lair).execute_order(
            Proceed(), build_duty_rolls(scouting=3), is_unattended=True
        )
        public_events.append(list(filter(None, map(redact_event, game.events))))
    assert public_events[0] == public_events[1]


def test_terrain_mishap_player_event_omits_unseen_terrain():
    public_texts = []
    for terrain in ("Swamp", "Mountains"):
        world = create_hex_world(terrain="Forest")
        game = RulesDriver(world, rules=MISHAPS_ENABLED).update_state(elapsed_minutes=18 * 60).start_journey("0510")
        paint_terrain(world, terrain, "0605")
        game.advance_journey({"Navigation": 20, "Direction": 3, "Mishap": 1, "Foot table": 4})
        event = game.get_event("mishap")
        assert not game.state.knows_lost and terrain.lower() in format_event(event, world).detail
        public_texts.append((redact_event(event).data, format_event(redact_event(event), world)))
    assert public_texts[0] == public_texts[1]
    assert (public_texts[0][1].title, public_texts[0][1].detail) == ("Mishap: the ground is against them", "")


def test_weather_mishap_player_event_includes_weather():
    game = trigger_mishap(create_walking_game().execute_order(SetWeather("Fog")), "foot", "weather")
    assert format_event(redact_event(game.get_event("mishap")), game.world).detail == "The cause: fog."
