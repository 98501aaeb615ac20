"""Tests of the Errant land travel procedures, with scripted dice."""

import pytest

from maps.errors import UserError
from maps.knowledge.line_of_sight import iter_visible_coordinates
from maps.model.changes import LayerChange, RecordChange
from maps.model.records import ExplorationLevel, Region
from maps.model.world import FIRST_MAP_KEY
from rules.event_text import format_event
from rules.model import orders
from rules.model.company import Mount, Vehicle
from rules.status import format_status_caption
from rules.systems.errant.orders import Cook, Explore, Forage, Infect, Orient, Repair, Treat, Voyage
from rules.tables.assignments import TableTarget
from tests.builders import (
    add_place,
    add_way,
    create_hex_world,
    create_point_world,
    get_knowledge,
    paint_terrain,
    parse_coordinate,
)
from tests.rules.rules_driver import RulesDriver, build_party_rolls

DRIFT_SOUTH_ROLLS = {"Navigation": 20, "Direction": 4}


def add_region_around_party(game, **region_fields):
    game.world.apply_change(RecordChange(FIRST_MAP_KEY, "regions", "1", Region("Waste", **region_fields)))
    game.world.apply_change(
        LayerChange.from_coordinates(FIRST_MAP_KEY, "region", game.state.believed_coordinate.list_hexes_in_radius(4), 1)
    )
    return game


def test_day_has_four_march_turns_and_two_camp_turns():
    game = RulesDriver(start_number="0510").start_journey("0501").advance_journey(step_count=6)
    assert [event.data["action"] for event in game.journal if event.kind == "turn"] == ["Peregrinate"] * 4 + [
        "Make camp"
    ] * 2
    assert (game.hex_numbers[0], format_status_caption(game.rules, game.state)) == (
        "0506",
        "Day 2 · Morning · Spring · Cloudy",
    )
    assert (
        game.advance_journey(step_count=4).execute_order(orders.Peregrinate()).get_sheet_values("exhaustion") == [1] * 4
    )


def test_lost_party_detects_drift_at_believed_goal_and_orients():
    game = RulesDriver().start_journey("0503").advance_journey(DRIFT_SOUTH_ROLLS)
    assert (game.hex_numbers, game.stop) == (("0506", "0504"), None)
    assert (game.advance_journey().hex_numbers, game.stop.reason) == (("0505", "0503"), "lost")
    assert (game.advance_journey().hex_numbers, get_knowledge(game.world).misplaced_sightings) == (("0505", "0505"), {})
    assert game.run_until_stop().hex_numbers == ("0503", "0503")


def test_bearings_are_restored_adjacent_to_goal_and_last_move_cannot_drift():
    game = RulesDriver().start_journey("0504").advance_journey({"Navigation": 20, "Direction": 2})
    assert "bearings" in game.event_kinds and not game.state.is_off_course
    assert game.advance_journey(DRIFT_SOUTH_ROLLS).stop.reason == "arrived"


def test_accidentally_reached_waypoint_is_removed():
    game = (
        RulesDriver()
        .start_journey("0909", via="0506")
        .update_state(position=RulesDriver().get_position("0506"))
        .execute_order(orders.FindBearings())
    )
    assert game.state.journey.via == ()


def test_terrain_mismatch_reveals_drift_and_known_road_restores_bearings():
    world = create_hex_world()
    paint_terrain(world, "Hills", "0506")
    assert (
        RulesDriver(world).start_journey("0501").advance_journey(DRIFT_SOUTH_ROLLS, step_count=2).stop.reason == "lost"
    )
    world = create_hex_world()
    add_way(world, "road", "0506 0507")
    assert RulesDriver(world).start_journey("0501").advance_journey(DRIFT_SOUTH_ROLLS).hex_numbers == ("0506", "0506")


def test_drift_into_water_consumes_time_without_moving():
    world = create_hex_world()
    paint_terrain(world, "Ocean", "0506")
    game = RulesDriver(world).start_journey("0501").advance_journey(DRIFT_SOUTH_ROLLS)
    assert (game.hex_numbers, game.state.elapsed_minutes, "blocked" in game.event_kinds) == (
        ("0505", "0505"),
        600,
        True,
    )


def test_announced_and_never_lost_styles_apply():
    assert (
        RulesDriver(rules={"lost_style": "announced"})
        .start_journey("0501")
        .advance_journey(DRIFT_SOUTH_ROLLS)
        .stop.reason
        == "lost"
    )
    assert (
        RulesDriver(rules={"lost_style": "never"})
        .start_journey("0501")
        .advance_journey(DRIFT_SOUTH_ROLLS)
        .hex_numbers[0]
        == "0504"
    )


def test_point_crawl_drift_is_detected_at_end_of_wrong_link():
    world = create_point_world([(0, 0), (5, 0), (0, 5)])
    add_way(world, "link", "3 1 2", length=2)
    game = RulesDriver(world, "1").start_journey("2").advance_journey({"Navigation": 20}, step_count=2)
    assert (game.hex_numbers, game.stop.reason) == (("3", "3"), "lost")
    assert game.run_until_stop().hex_numbers == ("2", "2")


def test_river_heading_stops_at_river_end():
    world = create_hex_world()
    add_way(world, "river", "0505 0605 0706")
    game = RulesDriver(world).execute_order(orders.Head(river="downriver")).run_until_stop(dice=DRIFT_SOUTH_ROLLS)
    assert (game.hex_numbers[0], game.stop.reason) == ("0706", "blocked")


def test_sight_range_depends_on_elevation_and_daylight():
    world = create_hex_world()
    paint_terrain(world, "Hills", "0505")
    paint_terrain(world, "Mountains", "0504")
    visible_coordinates = set(iter_visible_coordinates(get_knowledge(world), parse_coordinate(world, "0505"), 2))
    assert (
        parse_coordinate(world, "0507") in visible_coordinates
        and parse_coordinate(world, "0503") not in visible_coordinates
    )
    game = RulesDriver().execute_order(orders.SetTime(1, 23 * 60))
    game.execute_order(orders.Relocate(game.get_position("0202")))
    assert (
        get_knowledge(game.world).exploration[parse_coordinate(world, "0202")],
        get_knowledge(game.world).exploration[parse_coordinate(world, "0203")],
    ) == (
        ExplorationLevel.VISITED,
        ExplorationLevel.UNSEEN,
    )


def test_fatigue_causes_exhaustion_or_rest_with_negative_event_die():
    game = RulesDriver().start_journey("0501").advance_journey({"Event Die": 2}, step_count=2)
    assert (game.get_sheet_values("exhaustion"), game.hex_numbers[0]) == ([2] * 4, "0503")
    assert (game.advance_journey({"Event Die": 2}).get_sheet_values("exhaustion"), game.hex_numbers[0]) == (
        [2] * 4,
        "0503",
    )
    assert game.advance_journey().get_roll("Event Die").notation == "2d6, lowest"


def test_depletion_consumes_rations_then_supply_then_causes_hunger():
    game = RulesDriver().update_sheets(supply=1).execute_order(orders.Rest(), {"Event Die": 3})
    assert (game.get_sheet_values("rations"), game.get_sheet_values("supply")) == ([0] * 4, [1] * 4)
    game.execute_order(orders.Rest(), {"Event Die": 3}).execute_order(orders.Rest(), {"Event Die": 3})
    assert (game.stop.reason, game.get_sheet_values("exhaustion")) == ("hunger", [1] * 4)
    for _ in range(6):
        game.execute_order(orders.Rest())
    assert game.get_sheet_values("exhaustion") == [2] * 4


def test_sign_sets_pending_encounter_for_scout():
    game = RulesDriver().update_member(2, role="scout")
    game.add_table("Beasts", ["2d6 wolves (sign: howls)", "a bear"], TableTarget("terrain_kind", "plains"))
    assert (
        game.execute_order(orders.Rest(), {"Event Die": 5, "Encounter table": 1}).get_event("sign").data["sign"]
        == "howls"
    )
    data = (
        game.execute_order(orders.Rest(), {"Event Die": 5, "Number: 2d6": 9, "Hiding: Corvin": 5})
        .get_event("encounter")
        .data
    )
    assert (data["what"], data["first"], data["hidden"]) == ("9 wolves", "Corvin", "Corvin")


@pytest.mark.parametrize(
    ("watch", "site", "expected_kind"), [(None, 5, "sign"), ((), 5, "encounter"), (None, 20, "encounter")]
)
def test_sign_at_unguarded_camp_becomes_encounter(watch, site, expected_kind):
    assert (
        expected_kind
        in RulesDriver().execute_order(orders.MakeCamp(watch), {"Event Die": 5, "Campsite": site}).event_kinds
    )


def test_camp_recovery_depends_on_watch_site_and_weather():
    game = (
        RulesDriver().update_sheets(exhaustion=1).update_sheets(3, hp=2, healer_kits=1).execute_order(orders.MakeCamp())
    )
    game.execute_order(orders.Sleep(), {"Healing: Dunya": 4})
    assert (
        game.get_sheet_values("exhaustion"),
        game.get_sheet_values("hp")[3],
        game.get_sheet_values("healer_kits")[3],
    ) == ([1, 1, 0, 0], 6, 0)
    assert RulesDriver().execute_order(orders.MakeCamp(("Bram",))).get_sheet_values("exhaustion") == [0, 1, 0, 0]
    game = RulesDriver().update_sheets(exhaustion=1).update_standing_orders(poor_campsite="uncomfortable")
    assert (
        game.execute_order(orders.MakeCamp(), {"Campsite": 20})
        .execute_order(orders.Sleep())
        .get_sheet_values("exhaustion")
        == [1] * 4
    )
    game = RulesDriver().update_sheets(exhaustion=1).execute_order(orders.SetWeather("Beautiful day"))
    assert game.execute_order(orders.MakeCamp(())).get_sheet_values("exhaustion") == [0] * 4


def test_weather_carries_over_causes_exhaustion_and_resets():
    game = (
        RulesDriver()
        .execute_order(orders.SetWeather("Clear skies"))
        .execute_order(orders.SetWeather(), {"Weather": 10})
    )
    assert game.state.weather.beautiful
    game.execute_order(orders.SetWeather("Downpour")).execute_order(
        orders.Rest(), build_party_rolls("Weather", 3) | {"Weather: Bram": 2}
    )
    assert game.get_sheet_values("exhaustion") == [0, 1, 0, 0]
    assert game.execute_order(orders.MakeCamp(), {"Event Die": 3}).state.weather.name == "Cloudy"
    game.update_company(mounts=(Mount("Bess"),)).execute_order(orders.SetWeather("Blizzard", 1)).execute_order(
        Orient(), {"Event Die": 3}
    )
    assert (game.state.company.mounts[0].exhaustion, game.state.weather.name) == (10, "Blizzard")


def test_heat_and_thirst_increase_exhaustion():
    game = (
        add_region_around_party(RulesDriver(), clime="hot", waterless=True)
        .update_sheets(0, outfit="hot")
        .update_sheets(1, water=0)
    )
    assert game.start_journey("0501").advance_journey({"Event Die": 3}).get_sheet_values("exhaustion") == [0, 2, 1, 1]


def test_travel_stops_when_water_is_depleted():
    game = add_region_around_party(RulesDriver(), waterless=True).start_journey("0501").advance_journey()
    assert "waterless" in game.event_kinds
    assert game.advance_journey({"Event Die": 3}).stop is None
    assert game.advance_journey({"Event Die": 3}).stop.reason == "hunger"


def test_death_halts_travel_and_can_be_overruled():
    game = RulesDriver().update_sheets(2, exhaustion=9, gear=0).execute_order(orders.SetWeather("Blizzard"))
    stop = game.preview_order(Orient()).stop
    assert (stop.reason, stop.is_halt) == ("death", True)
    assert len(game.execute_order(Orient(), {stop.override_options[0].key: 1}).state.company.living_members) == 4


def test_infection_treatment_and_cooking_update_sheets():
    game = RulesDriver().update_sheets(1, hp=8).execute_order(Infect("Bram"), {"Infection: Bram": 5})
    assert game.execute_order(orders.Wait(3 * 1440)).run_until_stop().get_sheet_values("phys")[1] == 10
    assert game.execute_order(Treat("Bram")).get_sheet_values("phys")[1] == 12
    game.execute_order(Cook(5, spices=True, hurried=True), {"Cooking": 7})
    assert (game.get_roll("Cooking").dv, game.get_sheet_values("rations")) == (6, [2] * 4)


def test_forage_explore_and_restock_update_supply_and_places():
    world = create_hex_world()
    cave_key, _ = add_place(world, "0505", "Cave", visibility="hidden"), add_place(world, "0504", "Ham", "village")
    game = RulesDriver(world).update_sheets(supply=0).execute_order(Forage(), build_party_rolls("Forage", 11))
    assert game.get_sheet_values("supply") == [2, 0, 2, 0]
    assert cave_key not in get_knowledge(game.execute_order(Explore(cave_key), {"Search": 13}).world).found_places
    assert cave_key in get_knowledge(game.execute_order(Explore()).world).found_places
    assert game.execute_order(orders.Peregrinate(parse_coordinate(world, "0504"))).get_sheet_values("supply") == [4] * 4


def test_cart_requires_team_and_breaks_off_road():
    game = RulesDriver(create_hex_world(terrain="Hills")).update_company(vehicles=(Vehicle("Cart"),))
    with pytest.raises(UserError, match="Nothing is hitched"):
        game.start_journey("0501")
    game.update_company(mounts=(Mount("Bess", hitched_to="Cart"),)).start_journey("0501")
    assert "broke" not in game.advance_journey({"Breakage: Cart": 3}).event_kinds
    assert "broke" in game.advance_journey({"Breakage: Cart": 2}).event_kinds
    assert not game.execute_order(Repair(), {"Repair": 4}).state.company.vehicles[0].broken


def test_voyage_roll_selects_arrival_complication_or_stranding():
    def run_voyage(dice):
        world = create_hex_world()
        add_place(world, "0509", "Ham", "town", supply=100)
        return RulesDriver(world, "0509").execute_order(Voyage(parse_coordinate(world, "0501"), modifier=1), dice)

    game = run_voyage({"Voyage": 9})
    assert (game.hex_numbers[0], game.get_event("provisioned").data["pennies"], game.map.places["1"].supply) == (
        "0501",
        80,
        68,
    )
    game = run_voyage({"Voyage": 6})
    assert (game.hex_numbers[0], game.stop.reason, game.advance_journey().hex_numbers[0]) == (
        "0505",
        "complication",
        "0501",
    )
    game = run_voyage({"Voyage": 5, "Distance covered": 100})
    assert (game.hex_numbers[0], game.stop.reason) == ("0502", "stranded")


def test_visibility_updates_at_dawn_after_night_arrival():
    game = RulesDriver().execute_order(orders.SetTime(1, 2 * 60))
    game.execute_order(orders.Relocate(game.get_position("0808")))
    neighbor = game.get_position("0809").coordinate
    assert not get_knowledge(game.world).exploration[neighbor]
    assert get_knowledge(game.execute_order(orders.MakeCamp()).world).exploration[neighbor]


def test_preview_reports_next_turn_check():
    game = RulesDriver(create_hex_world(terrain="Forest")).start_journey("0509").update_sheets(rations=0, supply=0)
    preview = game.turn_preview
    assert (preview.action, preview.action_check_text) == ("Forage", "DV 2, 50% to find food")
    assert game.advance_journey().get_roll("Forage: Aldith").dv == 2


@pytest.mark.parametrize("rule_set", ["errant", "clocks"])
def test_wait_preserves_journey(rule_set):
    game = RulesDriver().update_state(rule_set_id=rule_set).start_journey("0509")
    planned_moves = game.state.journey.moves
    game.execute_order(orders.Wait(60)).execute_order(orders.Wait(240)).run_until_stop()
    assert (game.stop.reason, game.hex_numbers[0], game.state.journey.moves) == ("waited", "0505", planned_moves)
    assert game.execute_order(orders.Wait(60)).execute_order(orders.Abandon()).state.journey.moves == planned_moves


def test_true_move_of_lost_party_is_secret():
    game = RulesDriver().start_journey("0509").advance_journey({"Navigation": 20, "Direction": 2})
    assert format_event(game.advance_journey().get_event("moved"), game.world).is_secret
    assert not format_event(game.get_event("turn"), game.world).is_secret
