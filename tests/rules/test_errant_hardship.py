"""Tests of food, water, watches and climes under Errant, with scripted dice."""

import pytest

from maps.model.changes import LayerChange, RecordChange
from maps.model.records import Region
from maps.model.world import FIRST_MAP_KEY
from rules.event_text import format_event
from rules.model import orders
from rules.model.company import MAX_COUNT, Mount
from rules.model.state import DAY_MINUTES
from rules.systems.errant.orders import Explore, Forage, Orient, Voyage
from tests.builders import add_place, add_way, create_hex_world, parse_coordinate
from tests.rules.rules_driver import RulesDriver

DEPLETION_ROLLS = {"Event Die": 3}
THREE_WATCHES_RULES = {"bonus_rules": {"three_watches": True}}


def paint_region(world, **fields):
    """Assign 0505 and the hexes up to 4 steps from it to a new region with `fields`, and return `world`."""
    world.apply_change(RecordChange(FIRST_MAP_KEY, "regions", "1", Region("Waste", **fields)))
    world.apply_change(
        LayerChange.from_coordinates(
            FIRST_MAP_KEY, "region", parse_coordinate(world, "0505").list_hexes_in_radius(4), 1
        )
    )
    return world


def execute_rest_turns(game, turn_count):
    for _ in range(turn_count):
        game.execute_order(orders.Rest())
    return game


def start_starving_voyage(dice, **sheet_fields):
    """Start a voyage from 0201 to 0259 with a starving Company and the scripted `dice`, and return the game."""
    game = RulesDriver(create_hex_world(3, 60), "0201").update_sheets(
        rations=0, supply=0, starving=True, **sheet_fields
    )
    return game.execute_order(Voyage(parse_coordinate(game.world, "0259")), dice)


def test_voyage_provisions_feed_a_starving_company():
    game = start_starving_voyage({"Voyage": 12})
    assert (game.get_event("provisioned").data["provisions"], game.stop.reason) == (60, "arrived")
    assert (game.get_sheet_values("exhaustion"), game.get_sheet_values("starving")) == ([0] * 4, [False] * 4)


def test_voyage_provisions_end_starvation_caused_by_complication():
    game = start_starving_voyage({"Voyage": 7}).execute_order(orders.Rest(), DEPLETION_ROLLS)
    assert game.get_sheet_values("starving") == [True] * 4
    assert (game.advance_journey().stop.reason, game.get_sheet_values("exhaustion")) == ("arrived", [1] * 4)


@pytest.mark.parametrize("dice", [{"Voyage": 12}, {"Voyage": 7}, {"Voyage": 2, "Distance covered": 90}])
def test_voyage_ends_when_last_member_dies(dice):
    game = start_starving_voyage(dice, infected=True, phys=3)
    assert (game.stop.reason, game.stop.other_reasons, game.state.journey, game.state.day) == ("death", (), None, 4)
    assert "arrived" not in game.event_kinds


@pytest.mark.parametrize("hour", [2, 6, 14, 22])
def test_hunger_gives_one_exhaustion_at_onset_and_one_for_each_full_day(hour):
    game = (
        RulesDriver()
        .update_sheets(rations=0, supply=0)
        .execute_order(orders.SetTime(2, hour * 60))
        .execute_order(orders.Rest(), DEPLETION_ROLLS)
    )
    assert game.get_sheet_values("exhaustion") == [1] * 4
    for expected_exhaustion in (2, 3):
        assert execute_rest_turns(game, 5).get_sheet_values("exhaustion") == [expected_exhaustion - 1] * 4
        assert execute_rest_turns(game, 1).get_sheet_values("exhaustion") == [expected_exhaustion] * 4


def test_repeated_depletion_adds_exhaustion_without_resetting_hunger_timer():
    game = (
        RulesDriver()
        .update_sheets(rations=0, supply=0)
        .execute_order(orders.Rest(), DEPLETION_ROLLS)
        .execute_order(orders.Rest(), DEPLETION_ROLLS)
    )
    assert execute_rest_turns(game, 5).get_sheet_values("exhaustion") == [3] * 4


def test_a_meal_resets_the_hunger_timer():
    game = execute_rest_turns(
        RulesDriver().update_sheets(rations=0, supply=0).execute_order(orders.Rest(), DEPLETION_ROLLS), 3
    )
    game.update_sheets(rations=1).execute_order(orders.Rest(), DEPLETION_ROLLS).execute_order(
        orders.Rest(), DEPLETION_ROLLS
    )
    assert execute_rest_turns(game, 5).get_sheet_values("exhaustion") == [2] * 4


def test_exhaustion_is_capped_at_the_largest_storable_count():
    game = (
        RulesDriver()
        .update_sheets(0, exhaustion=MAX_COUNT)
        .execute_order(orders.SetWeather("Blizzard"))
        .execute_order(Orient())
    )
    assert game.get_sheet_values("exhaustion")[0] == MAX_COUNT


@pytest.mark.parametrize(
    ("rations", "supply", "feed", "expected_action"),
    [
        (0, 1, 20, "Forage"),
        (0, 2, 20, "Peregrinate"),
        (0, 2, 0, "Forage"),
        (0, 3, 0, "Peregrinate"),
        (9, 0, 0, "Forage"),
    ],
)
def test_food_and_feed_are_counted_separately(rations, supply, feed, expected_action):
    game = (
        RulesDriver().update_company(mounts=(Mount("Bess", feed=feed),)).update_sheets(rations=rations, supply=supply)
    )
    assert game.start_journey("0501").turn_preview.action == expected_action


@pytest.mark.parametrize("weather", ["Cloudy", "Blizzard"])
@pytest.mark.parametrize("exhaustion", [(2, 2, 2, 2), (1, 1, 4, 4), (1, 2, 3)])
def test_idle_day_rests_all_members_in_shifts(weather, exhaustion):
    game = RulesDriver().execute_order(orders.SetWeather(weather, 5))
    game.update_company(members=game.state.company.members[: len(exhaustion)])
    for index, points in enumerate(exhaustion):
        game.update_sheets(index, exhaustion=points)
    game.execute_order(orders.Wait(DAY_MINUTES)).run_until_stop()
    assert game.get_sheet_values("exhaustion") == [points - 1 for points in exhaustion]


def test_member_is_never_assigned_consecutive_watch_shifts():
    game = RulesDriver().execute_order(orders.SetWeather("Blizzard", 5)).start_journey("0501")
    watches = [set(game.advance_journey().state.camp.watch) for _ in range(12)]
    assert all(len(watch) == 2 for watch in watches)
    assert not any(set.intersection(*watches[index : index + 3]) for index in range(10))


def test_three_watches_guard_camp_and_rest_all_members():
    game = (
        RulesDriver(rules=THREE_WATCHES_RULES)
        .update_sheets(exhaustion=1)
        .update_state(elapsed_minutes=22 * 60)
        .start_journey("0501")
    )
    assert "sign" in game.advance_journey({"Event Die": 5}).event_kinds
    assert "On watch: everyone, in three watches." in format_event(game.get_event("camped"), game.world).detail
    assert game.advance_journey().get_sheet_values("exhaustion") == [0] * 4


def test_no_watch_order_takes_precedence_over_three_watches_rule():
    assert (
        "encounter"
        in RulesDriver(rules=THREE_WATCHES_RULES).execute_order(orders.MakeCamp(()), {"Event Die": 5}).event_kinds
    )
    assert (
        "encounter"
        in RulesDriver(rules=THREE_WATCHES_RULES)
        .update_standing_orders(watchers=0)
        .execute_order(orders.MakeCamp(), {"Event Die": 5})
        .event_kinds
    )


@pytest.mark.parametrize("order", [orders.Rest(), Forage(), Orient(), orders.MakeCamp(), orders.Proceed()])
@pytest.mark.parametrize(("clime", "other_clime"), [("hot", "cold"), ("cold", "hot")])
def test_extreme_clime_adds_one_exhaustion_per_turn(order, clime, other_clime):
    game = (
        RulesDriver(paint_region(create_hex_world(), clime=clime))
        .update_sheets(0, outfit=clime)
        .update_sheets(1, outfit=other_clime)
    )
    assert game.start_journey("0501").execute_order(order).get_sheet_values("exhaustion") == [0, 1, 1, 1]


def test_settlement_turn_causes_no_clime_exhaustion():
    world = paint_region(create_hex_world(), clime="cold")
    add_place(world, "0504", "Ham", "village")
    game = RulesDriver(world).start_journey("0504").advance_journey()
    assert game.get_sheet_values("exhaustion") == execute_rest_turns(game, 2).get_sheet_values("exhaustion") == [1] * 4


@pytest.mark.parametrize(
    ("visibility", "is_found", "expected_water"),
    [("obvious", False, 2), ("hidden", False, 1), ("secret", False, 1), ("secret", True, 2)],
)
def test_only_known_oasis_refills_waterskins(visibility, is_found, expected_water):
    world = paint_region(create_hex_world(), waterless=True)
    add_place(world, "0504", "Spring", "oasis", visibility=visibility, is_discovered=is_found)
    assert (
        RulesDriver(world).update_sheets(water=1).start_journey("0501").advance_journey().get_sheet_values("water")
        == [expected_water] * 4
    )


@pytest.mark.parametrize(("is_found", "expected_water"), [(False, 1), (True, 2)])
def test_only_known_river_refills_waterskins(is_found, expected_water):
    world = paint_region(create_hex_world(), waterless=True)
    add_way(world, "river", "0504 0604", secret=True, is_discovered=is_found)
    assert (
        RulesDriver(world).update_sheets(water=1).start_journey("0501").advance_journey().get_sheet_values("water")
        == [expected_water] * 4
    )


def test_oasis_refills_waterskins_on_discovery_turn():
    world = paint_region(create_hex_world(), waterless=True)
    add_place(world, "0504", "Spring", "oasis", visibility="hidden")
    game = RulesDriver(world).update_sheets(water=0).start_journey("0501").advance_journey()
    assert game.get_sheet_values("water") == [0] * 4
    assert (
        game.execute_order(Explore(), DEPLETION_ROLLS).get_sheet_values("water"),
        game.get_sheet_values("exhaustion"),
    ) == ([2] * 4, [0] * 4)


def test_revealed_oasis_refills_waterskins_before_departure():
    world = paint_region(create_hex_world(), waterless=True)
    game = RulesDriver(world).update_sheets(water=0).start_journey("0501")
    add_place(world, "0505", "Spring", "oasis", visibility="secret", is_discovered=True)
    assert game.advance_journey().get_sheet_values("water") == [2] * 4
