"""Tests of duty rolls and point purchases under Clocks & Duties."""

from fractions import Fraction

import icepool
import pytest

from maps.errors import UserError
from maps.model.changes import RecordChange
from maps.model.records import ExplorationLevel, Marker
from maps.model.world import FIRST_MAP_KEY
from rules.model.company import Condition, Member
from rules.model.events import InputRequired
from rules.model.orders import MakeCamp, Peregrinate
from rules.redaction import redact_event
from rules.registry import load_rules
from rules.status import list_clock_displays
from rules.systems.clocks.board import query_reveal_costs
from rules.systems.clocks.duties import (
    assign_duty,
    compute_duty_points,
    compute_points_distribution,
    get_duty_assignments,
)
from rules.systems.clocks.orders import RollDuties, SetDanger
from rules.systems.clocks.settings import ClocksRules
from rules.systems.clocks.state import DANGER, DangerState, DutyAssignment, get_danger, get_duties, get_fortress
from tests.builders import (
    add_place,
    add_way,
    create_hex_world,
    create_point_world,
    get_knowledge,
    paint_terrain,
    parse_coordinate,
)
from tests.rules.clocks_driver import ClocksDriver, build_duty_rolls


@pytest.mark.parametrize(("total", "expected_points"), [(-3, 0), (10, 0), (14, 0), (15, 1), (24, 2), (25, 3)])
def test_duty_roll_earns_one_point_per_five_above_ten(total, expected_points):
    assert compute_duty_points(load_rules().get_section(ClocksRules).rolls, total) == expected_points


@pytest.mark.parametrize(
    ("dice", "sides", "bonuses"), [(1, 20, [5]), (1, 20, [7, -2]), (2, 10, [5]), (3, 6, [9, 9, 0])]
)
def test_point_probabilities_match_exact_distribution(dice, sides, bonuses):
    rolls = load_rules({"clocks": {"rolls": {"dice": dice, "sides": sides}}}).get_section(ClocksRules).rolls
    exact_distribution = sum(((dice @ icepool.d(sides) + bonus - 10) // 5).clip(0) for bonus in bonuses)
    odds = compute_points_distribution(rolls, bonuses)
    assert odds == pytest.approx(
        [float(exact_distribution.probability(count)) for count in range(exact_distribution.max_outcome() + 1)]
    )


def test_points_per_d20_face_match_distribution():
    game = ClocksDriver()
    points_per_face = [
        get_duties(game.preview_order(RollDuties(), {"Scouting: Bram": face}).state).get_points("scouting")
        for face in range(1, 21)
    ]
    assert icepool.Die(points_per_face).equals(((icepool.d20 + 5 - 10) // 5).clip(0))


def test_default_assignment_fills_each_duty_then_foraging():
    game = ClocksDriver().update_member(2, role="scout")
    game.update_company(members=(*game.state.company.members, Member("Edda")))
    duties = [post.duty for post in get_duty_assignments(game.state.company)]
    assert duties == ["navigating", "foraging", "scouting", "handling", "foraging"]
    reassigned_company = assign_duty(game.state.company, DutyAssignment("Aldith", "resting"))
    assert [post.duty for post in get_duty_assignments(reassigned_company)] == ["resting", *duties[1:]]


def test_duty_roll_includes_teamwork_and_condition_modifiers():
    game = ClocksDriver().update_sheets(0, navigating=7).update_sheets(2, 3, duty="teamwork", helps="Aldith")
    game.update_member(0, conditions=(Condition("Blisters", dv=2),)).execute_order(
        RollDuties(), {"Navigating: Aldith": 11}
    )
    assert get_duties(game.state).posts[0].total == 11 + 7 + 2 + 2 - 2
    assert (game.get_points("navigating"), game.get_points("foraging")) == (2, 0)


def test_real_dice_setting_prompts_for_duty_rolls():
    with pytest.raises(InputRequired, match="Navigating: Aldith: roll 1d20"):
        ClocksDriver(rules={"real_dice": {"duties": True}}).execute_order(RollDuties(), use_default_rolls=False)


def test_points_expire_at_dawn_and_reject_overspending():
    game = ClocksDriver().update_standing_orders(spend_points=False).earn_points(scouting=1)
    with pytest.raises(UserError, match="takes 2 Scouting points, and they have 1"):
        game.spend_points("assess")
    with pytest.raises(UserError, match="not been rolled"):
        game.execute_order(MakeCamp()).spend_points("shelter")


def test_manual_course_purchase_prevents_drift():
    game = (
        ClocksDriver(create_hex_world(terrain="Swamp"))
        .update_standing_orders(spend_points=False)
        .start_journey("0509")
        .earn_points(navigating=3)
        .spend_points("course")
    )
    assert game.get_points("navigating") == 1
    with pytest.raises(UserError, match="needs nothing more"):
        game.spend_points("course")
    assert game.execute_order(Peregrinate()).hex_numbers == ("0506", "0506")


def test_path_purchase_requires_arrival_and_reduces_route_cost():
    game = (
        ClocksDriver(create_hex_world(terrain="Forest"))
        .start_journey("0506")
        .advance_journey(build_duty_rolls(navigating=3))
    )
    with pytest.raises(UserError, match="not among the choices"):
        game.spend_points("path", hex_numbers="0506 0507")
    game.spend_points("path", hex_numbers="0505 0506")
    assert ([way.kind for way in game.map.ways.values()], game.get_points("navigating")) == (["path"], 0)
    (move,) = game.start_journey("0505").state.journey.moves
    assert (move.way_mode, move.cost) == ("path", 240)


def test_point_crawl_path_preserves_link_length():
    world = create_point_world([(0, 0), (3, 0)])
    add_way(world, "link", "1 2", length=0.5)
    game = (
        ClocksDriver(world, "1")
        .start_journey("2")
        .advance_journey(build_duty_rolls(navigating=2))
        .spend_points("path", hex_numbers="1 2")
    )
    assert game.start_journey("1").state.journey.moves[0].cost == 120


@pytest.mark.parametrize(("is_marked", "expected_points"), [(False, 1), (True, 2)])
def test_tracking_cost_depends_on_marked_quarry(is_marked, expected_points):
    game = ClocksDriver()
    game.world.apply_change(
        RecordChange(FIRST_MAP_KEY, "markers", "7", Marker(parse_coordinate(game.world, "0501"), "The Fox"))
    )
    game.world.apply_changes(get_knowledge(game.world).build_discovery_changes("marked_markers", ["7"], is_marked))
    game.earn_points(navigating=3).spend_points("track", "7")
    assert game.get_points("navigating") == expected_points
    assert "The trail of The Fox leads north, towards 0504" in game.get_event_text("spent")
    assert "0501" not in str(redact_event(game.get_event("spent")))


def test_tracking_follows_point_crawl_links():
    world = create_point_world([(0, 0), (3, 0), (0, 3), (3, 3)])
    add_way(world, "link", "2 1 3 4")
    world.apply_change(RecordChange(FIRST_MAP_KEY, "markers", "1", Marker(parse_coordinate(world, "4"), "The Fox")))
    assert "south, towards 3" in ClocksDriver(world, "1").earn_points(navigating=2).spend_points(
        "track", "1"
    ).get_event_text("spent")


def test_house_rules_override_terrain_feature_and_resource():
    rules = {"clocks": {"terrain": {"plains": {"feature": ["A well"], "resource": ["1d1+2 truffles"]}}}}
    game = ClocksDriver(rules=rules).earn_points(navigating=2, foraging=1)
    assert "Terrain feature: A well" in game.spend_points("feature").get_event_text("spent")
    assert "Rare resource: 3 truffles" in game.spend_points("resource").get_event_text("spent")
    with pytest.raises(UserError, match="once a day"):
        game.spend_points("feature")


def test_navigation_point_converts_to_two_points_of_other_duty():
    game = ClocksDriver().earn_points(navigating=2, scouting=1).spend_points("give", "scouting")
    assert (game.get_points("navigating"), game.get_points("scouting")) == (1, 3)
    with pytest.raises(UserError):
        ClocksDriver().earn_points(navigating=2).spend_points("give", "navigating")


def test_search_finds_hidden_but_not_secret_places():
    world = create_hex_world()
    add_place(world, "0505", "Cave", visibility="hidden")
    add_place(world, "0505", "Vault", visibility="secret")
    game = ClocksDriver(world).earn_points(scouting=1).spend_points("search")
    assert [place.name for place in game.map.places.values() if get_knowledge(game.world).is_record_found(place)] == [
        "Cave"
    ]
    assert get_knowledge(game.world).exploration[parse_coordinate(world, "0505")] == ExplorationLevel.EXPLORED


def test_reveal_cost_equals_distance():
    game = ClocksDriver(create_hex_world(terrain="Mountains")).earn_points(scouting=3)
    costs = query_reveal_costs(game.world, game.rules, game.state)
    assert sorted(costs.values()) == [2] * 12 + [3] * 18
    game.spend_points("reveal", hex_numbers="0507")
    assert (
        get_knowledge(game.world).exploration[parse_coordinate(game.world, "0507")],
        game.get_points("scouting"),
    ) == (
        ExplorationLevel.SEEN,
        1,
    )
    assert get_knowledge(game.world).exploration[parse_coordinate(game.world, "0508")] == ExplorationLevel.UNSEEN
    with pytest.raises(UserError, match="Nothing unseen"):
        game.spend_points("reveal", hex_numbers="0503")


def test_reveal_while_lost_uses_believed_coordinate():
    game = (
        ClocksDriver(create_hex_world(terrain="Forest"))
        .start_journey("0509")
        .advance_journey(build_duty_rolls(scouting=2) | {"Direction": 1})
    )
    assert game.hex_numbers == ("0504", "0506")
    game.spend_points("reveal", hex_numbers="0704")
    assert redact_event(game.get_event("spent")).data["towards"] == "0706"
    assert get_knowledge(game.world).exploration[parse_coordinate(game.world, "0704")] == ExplorationLevel.UNSEEN


def test_point_crawl_reveal_distance_counts_links():
    world = create_point_world([(0, 0), (3, 0), (6, 0), (9, 0), (0, 2)])
    add_way(world, "link", "1 2 3 4 5")
    game = ClocksDriver(world, "1").earn_points(scouting=3)
    assert query_reveal_costs(game.world, game.rules, game.state) == {
        parse_coordinate(world, "3"): 2,
        parse_coordinate(world, "4"): 3,
    }


@pytest.mark.parametrize(
    ("filled_segments", "speed", "expected_trigger"), [(5, "standard", False), (6, "standard", True), (4, "fast", True)]
)
def test_foresee_purchase_predicts_danger_clock_trigger(filled_segments, speed, expected_trigger):
    game = (
        ClocksDriver()
        .set_slot(DANGER, DangerState(filled_segments))
        .update_standing_orders(speed=speed)
        .start_journey("0509")
        .earn_points(scouting=1)
        .spend_points("foresee")
    )
    assert game.get_event("spent").data["triggers"] == expected_trigger
    assert list_clock_displays(game.rules, game.state)[2].is_secret
    assert ("danger" in game.advance_journey().event_kinds) == expected_trigger


def test_assess_purchase_reveals_danger_clock_until_dawn():
    game = (
        ClocksDriver(rules={"clocks": {"terrain": {"plains": {"enemies": ["Wolf"]}}}})
        .start_journey("0509")
        .advance_journey()
    )
    game.execute_order(Peregrinate(), build_duty_rolls(scouting=2)).spend_points("assess")
    assert "2/8\n2 enemies, to the north, at 0506: Wolf ×2." in game.get_event_text("spent")
    assert redact_event(game.get_event("spent")).data == game.get_event("spent").data
    assert not list_clock_displays(game.rules, game.state)[2].is_secret
    assert list_clock_displays(game.rules, game.advance_journey().state)[2].is_secret


def test_feed_purchase_saves_item_point():
    game = (
        ClocksDriver()
        .update_standing_orders(spend_points=False)
        .earn_points(foraging=2)
        .spend_points("feed", "Bram")
        .spend_points("feed", "Dunya")
    )
    assert game.execute_order(MakeCamp()).get_sheet_values("item_points") == [9, 10, 9, 10]


def test_reroll_replaces_roll_of_other_duty():
    game = ClocksDriver().earn_points(foraging=3, scouting=1, handling=1)
    game.spend_points("reroll", "Bram", dice={"Scouting again: Bram": 20})
    assert (game.get_points("scouting"), get_duties(game.state).best_scouting_total) == (3, 25)
    assert game.spend_points("reroll", "Bram", dice={"Scouting again: Bram": 1}).get_points("scouting") == 0
    game.execute_order(SetDanger(1)).spend_points("calm")
    for member_name in ("Corvin", "Dunya"):
        with pytest.raises(UserError, match="not among the choices"):
            game.spend_points("reroll", member_name)


def test_restore_purchase_adds_item_point():
    game = ClocksDriver().update_sheets(1, item_points=4).enable_fortress(item_points=2).earn_points(foraging=1)
    previous_state = game.state
    assert game.spend_points("restore", "Bram").get_sheet_values("item_points")[1] == 5
    game.state = previous_state
    assert get_fortress(game.spend_points("restore").state).item_points == 3


def test_hasten_purchase_adds_five_kilometers_per_point_in_zero_time():
    world = create_hex_world()
    add_way(world, "road", "0505 0506 0507 0508 0509 0510")
    game = (
        ClocksDriver(world)
        .start_journey("0510")
        .execute_order(Peregrinate(), build_duty_rolls(handling=3))
        .spend_points("hasten", quantity=2)
        .spend_points("hasten")
    )
    assert (game.hex_numbers[0], game.state.progress, game.state.elapsed_minutes) == ("0507", Fraction(3, 8), 14 * 60)


def test_hasten_purchase_can_complete_journey():
    game = ClocksDriver().enable_fortress(speed=3).start_journey("0506").advance_journey(build_duty_rolls(handling=2))
    assert (game.stop.reason, game.state.day) == ("arrived", 1)


def test_calm_purchase_lowers_danger_clock_and_preserves_enemy_pool():
    game = ClocksDriver().execute_order(SetDanger(3)).earn_points(handling=2).spend_points("calm", quantity=2)
    assert (get_danger(game.state).filled, len(get_danger(game.state).pool)) == (1, 3)
    assert "now" not in redact_event(game.get_event("spent")).data


def list_purchases(game):
    return [(event.data["what"], event.data["cost"]) for event in game.events if event.kind == "spent"]


def test_standing_orders_spend_points_in_priority_order():
    game = ClocksDriver(create_hex_world(terrain="Forest")).update_sheets(1, item_points=5).start_journey("0510")
    game.advance_journey(build_duty_rolls(navigating=2, scouting=3, foraging=3, handling=1))
    assert list_purchases(game) == [
        *(("course", 1), ("hasten", 1), ("give", 1), ("foresee", 1), ("reveal", 2), ("feed", 4), ("restore", 1))
    ]
    assert game.get_sheet_values("item_points") == [10, 6, 10, 10]
    assert get_knowledge(game.world).exploration[parse_coordinate(game.world, "0508")] == ExplorationLevel.SEEN


def test_standing_orders_do_not_hasten_into_unpaid_terrain():
    world = create_hex_world()
    paint_terrain(world, "Swamp", "0506")
    game = (
        ClocksDriver(world).enable_fortress(speed=3).start_journey("0506").advance_journey(build_duty_rolls(handling=3))
    )
    assert (game.hex_numbers[0], game.state.progress) == ("0505", Fraction(7, 8))


def test_low_item_points_assign_non_navigators_to_foraging():
    game = ClocksDriver().update_sheets(item_points=2).earn_points()
    assert [post.duty for post in get_duties(game.state).posts] == ["navigating", *["foraging"] * 3]
    assert [post.duty for post in get_duty_assignments(game.state.company)][1] == "scouting"
