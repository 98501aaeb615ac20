"""Tests of the Errant water travel procedures, with scripted dice."""

import pytest

from maps.errors import UserError
from rules.engine.context import StepContext
from rules.model import orders
from rules.model.company import Vehicle, Vessel
from rules.model.events import InputRequired
from rules.model.state import MoveInProgress
from rules.redaction import redact_event
from rules.systems.errant.orders import Repair, Voyage
from rules.travel.table_rolls import find_local_table
from tests.builders import add_place, add_way, create_hex_world, paint_terrain
from tests.rules.rules_driver import RulesDriver, build_party_rolls

CREW = {"sailors": 20, "captain": True, "navigator": True}


def create_sailing_game(land_hexes="", kind="sailing ship", terrain="Ocean", **crew):
    world = create_hex_world(10, 20, terrain)
    if land_hexes:
        paint_terrain(world, "Plains", land_hexes)
    return RulesDriver(world, "0510").board_vessel(kind, **(crew or CREW))


def test_route_combines_road_and_sea_and_leaves_ship_at_landing():
    world = create_hex_world(3, 12, "Ocean")
    paint_terrain(world, "Plains", "0201 0202 0211 0212 0112 0312 0111 0311")
    add_way(world, "road", "0201 0202")
    game = RulesDriver(world, "0201")
    game.update_company(vessels=(Vessel("Gull", "sailing ship", left_at=game.get_position("0202"), **CREW),))
    assert game.start_journey("0212").run_until_stop().stop.reason == "arrived"
    assert (game.state.afloat, game.state.company.vessels[0].left_at) == (False, game.get_position("0211"))


@pytest.mark.parametrize(
    ("company_fields", "expected_message"),
    [
        ({"vessels": (Vessel("Gull", "sailing ship", sailors=20),)}, "20 sailors with a captain"),
        ({"vessels": (Vessel("Gull", "longship", sailors=99),)}, "special crew"),
        ({"vessels": (Vessel("Gull", "raft", cavalry=2),)}, "room for 10, and those going aboard need 12"),
        ({"vessels": (Vessel("Gull", "raft"),), "vehicles": (Vehicle("Wain"),)}, "Wain cannot go on the water"),
    ],
)
def test_invalid_sailing_raises_user_error(company_fields, expected_message):
    world = create_hex_world(terrain="Shallows")
    paint_terrain(world, "Plains", "0505")
    with pytest.raises(UserError, match=expected_message):
        RulesDriver(world).update_company(**company_fields).start_journey("0501")


def test_calm_wind_immobilizes_ship_until_dawn():
    game = create_sailing_game().start_journey("0501").advance_journey({"Wind": 2}, step_count=6)
    assert (game.hex_numbers[0], game.advance_journey({"Wind": 12}).hex_numbers[0]) == ("0510", "0504")


def test_mercenary_rowers_stop_on_failed_morale():
    game = create_sailing_game(kind="riverboat", terrain="Shallows", infantry=6).start_journey("0501")
    assert game.advance_journey({"Rowers' Morale": 8}).hex_numbers[0] == "0510"
    assert game.advance_journey(step_count=5).advance_journey({"Rowers' Morale": 7}).hex_numbers[0] == "0508"


def test_gale_damage_persists_until_port_repair():
    game = (
        create_sailing_game("0501")
        .start_journey("0501")
        .execute_order(orders.SetWeather("Fog"))
        .advance_journey({"Water damage": 1})
    )
    assert (game.hex_numbers[0], game.state.company.vessels[0].water_damaged) == ("0504", True)
    with pytest.raises(UserError, match="in port"):
        game.execute_order(Repair())
    add_place(game.world, "0501", "Haven", "port")
    assert game.run_until_stop().execute_order(Repair()).get_event("repaired").data["pennies"] == 1875


def test_storm_displaces_ship_seven_hexes_with_public_events():
    game = create_sailing_game().start_journey("0501").execute_order(orders.SetWeather("Hurricane"))
    assert game.stop.reason == "storm"
    game.advance_journey({"Storm": "sail", "Storm direction": 4})
    driven_events = [event for event in game.events if event.kind == "driven"]
    assert (game.hex_numbers, len(driven_events), str(driven_events[0].pace)) == (("0517", "0517"), 7, "7/1")
    assert redact_event(driven_events[0]).kind == "driven"
    assert game.advance_journey({"Storm direction": 4}).hex_numbers[0] == "0520"


def test_shipwreck_damages_members_and_can_be_overruled():
    game = create_sailing_game("0513").execute_order(orders.SetWeather("Hurricane"))
    dice = {"Storm": "sail", "Storm direction": 4, "Shipwreck": 4}
    dice |= build_party_rolls("Shipwreck damage", 12) | build_party_rolls("Swimming", 11)
    for no_wreck_rolls in ({"Shipwreck": 5}, {"Spare Gull": 1}):
        assert game.preview_order(orders.Proceed(), dice | no_wreck_rolls).state.position == game.get_position("0512")
    game.advance_journey(dice)
    assert (game.hex_numbers[0], game.stop.reason, game.get_sheet_values("hp")) == ("0513", "wreck", [5, 1, 4, 0])
    assert [member.dead for member in game.state.company.members] == [False, False, False, True]


def test_coastal_storm_prompts_guide_and_can_sink_rowed_boat():
    game = create_sailing_game("0511", "raft", "Shallows", count=1).execute_order(orders.SetWeather("Hurricane"))
    with pytest.raises(InputRequired) as exception_info:
        game.advance_journey()
    assert [option.value for option in exception_info.value.options] == ["shore", "oars"]
    assert game.preview_order(orders.Proceed(), is_unattended=True).state.company.vessels
    game.advance_journey({"Storm": "oars", "Sinking": 4} | build_party_rolls("Swimming", 10))
    assert (game.hex_numbers[0], len(game.state.company.living_members), game.get_sheet_values("supply")[0]) == (
        "0511",
        3,
        0,
    )


def test_departing_ship_uses_water_encounter_table():
    game = create_sailing_game("0510", "canoe", "Shallows", count=2)
    context = StepContext(game.world, game.rules, game.state)
    context.move_in_progress = MoveInProgress(*[game.get_position("0511").coordinate] * 2)
    assert find_local_table(context, "encounter").name == "Shallows by day"


def test_storm_drift_reports_hidden_hazard():
    game = create_sailing_game()
    add_place(game.world, "0508", "The Maw", "whirlpool", visibility="hidden")
    game.execute_order(orders.SetWeather("Thunderstorm")).execute_order(
        orders.Proceed(), {"Storm": "sail", "Storm direction": 1}
    )
    assert game.get_event("overlooked").data == {"place": "The Maw", "hazard": True, "table": "places", "key": "1"}


@pytest.mark.parametrize("dice", [{"Voyage": 12}, {"Voyage": 7}, {"Voyage": 2, "Distance covered": 37}])
def test_voyage_ends_on_turn_boundary(dice):
    game = create_sailing_game("0520")
    game.execute_order(Voyage(game.get_position("0519").coordinate), dice)
    assert game.state.elapsed_minutes > 360
    assert (game.state.elapsed_minutes - 360) % 240 == 0
