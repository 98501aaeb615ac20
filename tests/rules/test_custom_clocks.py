import pytest

from maps.errors import UserError
from rules.addons.custom_clocks import TickClock, list_clock_fill_times
from rules.model.orders import Proceed
from rules.model.state import CustomClock
from rules.redaction import redact_event
from rules.status import list_clock_displays
from rules.systems.clocks.orders import RollDuties, Spend
from tests.rules.mishap_scenarios import advance_days, create_walking_game, list_event_data


def create_game_with_clocks(*clocks, **options):
    return create_walking_game(**options).update_state(custom_clocks=clocks)


def list_filled_segments(game):
    return [clock.filled for clock in game.state.custom_clocks]


def test_custom_clocks_tick_on_configured_trigger():
    game = create_game_with_clocks(
        CustomClock("Day"), CustomClock("Omen", ticks="local effect"), CustomClock("Plot", ticks="hand")
    )
    advance_days(game, 2)
    assert list_filled_segments(game) == [2, 0, 0]
    assert list_filled_segments(game.advance_journey({"Event Die": 4, "Weather": 7})) == [2, 1, 0]
    assert list_filled_segments(game.execute_order(TickClock("Plot", 9)).execute_order(TickClock("Day", -1))) == [
        1,
        1,
        6,
    ]
    with pytest.raises(UserError, match="Doom"):
        game.execute_order(TickClock("Doom"))


def test_full_clock_stops_travel_once_at_predicted_dawn():
    game = create_game_with_clocks(
        CustomClock("Ritual", 3, 1, secret=False), CustomClock("Omen", 1, ticks="local effect")
    ).start_journey("0330")
    ((clock, minute),) = list_clock_fill_times(game.rules, game.state, 10 * 1440)
    assert clock.name == "Ritual" and not list_clock_fill_times(game.rules, game.state, minute - 1)
    while not game.execute_order(Proceed()).stop:
        pass
    assert (game.stop.reason, game.stop.is_halt, game.state.elapsed_minutes) == ("clock", False, minute)
    assert minute == 2 * 1440 + 6 * 60
    assert not list_event_data(advance_days(game, 2), "clock") and not list_clock_fill_times(
        game.rules, game.state, 10 * 1440
    )


def test_terrain_feature_ticks_local_effect_clock():
    game = create_game_with_clocks(CustomClock("Omen", ticks="local effect"), rule_set="clocks")
    assert list_filled_segments(
        game.execute_order(RollDuties(), {"Navigating: Aldith": 20}).execute_order(Spend("feature"))
    ) == [1]


def test_unattended_travel_ignores_clock_stop():
    game = create_game_with_clocks(CustomClock("Ritual", 1)).start_journey("0312").run_until_stop()
    assert game.stop.reason == "arrived" and len(list_event_data(game.journal, "clock")) == 1


def test_player_events_omit_secret_clocks():
    game = create_game_with_clocks(CustomClock("Ritual", 2), CustomClock("Fair", 2, secret=False))
    public_events = [
        event for event in map(redact_event, advance_days(game, 2)) if event and event.kind in ("ticked", "clock")
    ]
    assert [(event.kind, event.data["name"]) for event in public_events] == [("ticked", "Fair"), ("clock", "Fair")]
    assert [
        (clock_display.name, clock_display.is_secret)
        for clock_display in list_clock_displays(game.rules, game.state)[-2:]
    ] == [
        ("Ritual", True),
        ("Fair", False),
    ]
