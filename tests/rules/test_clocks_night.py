"""Tests of the Danger Clock, food, weather and rest under Clocks & Duties, and of its two options for Errant."""

import pytest

from maps.errors import UserError
from rules.config.calendar import format_time_of_day
from rules.event_text import format_event
from rules.model.events import InputRequired
from rules.model.orders import MakeCamp, Proceed, SetWeather, Wait
from rules.redaction import redact_event
from rules.status import list_clock_displays
from rules.systems.clocks.orders import Infiltrate, RollDuties, SetDanger, Spend
from rules.systems.clocks.state import DANGER, DangerState, get_danger, get_duties, get_fortress
from tests.builders import add_place, create_hex_world, get_knowledge, parse_coordinates
from tests.rules.clocks_driver import ClocksDriver, build_duty_rolls
from tests.rules.rules_driver import RulesDriver, build_party_rolls

DANGER_AND_SCOUTING_RULES = {"clocks": {"on_errant": {"danger_clock": True, "scouting": True}}}


def build_weather_check_rolls(result):
    return {f"{key}, needing 10": face for key, face in build_party_rolls("Weather", result).items()}


def create_town_game(**options):
    world = create_hex_world()
    add_place(world, "0505", "Home", "town")
    return ClocksDriver(world, **options)


@pytest.mark.parametrize(("speed", "expected_ticks"), [("slow", 1), ("standard", 2), ("fast", 4)])
def test_danger_ticks_depend_on_speed_and_add_enemies(speed, expected_ticks):
    game = ClocksDriver().update_standing_orders(speed=speed).start_journey("0510").advance_journey()
    assert (get_danger(game.state).filled, len(get_danger(game.state).pool)) == (expected_ticks, expected_ticks)
    assert set(get_danger(game.state).pool) <= {"Bandit", "Bandit archer", "Wolf", "Outrider"}
    assert redact_event(game.get_event("danger-ticked")) is None


def test_danger_ticks_use_speed_at_time_of_move():
    game = (
        ClocksDriver()
        .update_standing_orders(speed="fast", day_by_day=True)
        .start_journey("0510")
        .advance_journey(step_count=2)
        .update_standing_orders(speed="slow")
    )
    assert get_danger(game.advance_journey().state).filled == 4


def test_full_danger_clock_triggers_encounter_and_resets():
    game = ClocksDriver(create_hex_world(10, 20), rules={"clocks": {"terrain": {"plains": {"enemies": ["Wolf"]}}}})
    game.start_journey("0520").advance_journey(step_count=4)
    assert (game.stop.reason, get_danger(game.state)) == ("encounter", DangerState())
    assert (game.get_event("danger").data["enemies"], game.get_event("encounter").data["what"]) == (8, "Wolf ×8")
    assert redact_event(game.get_event("encounter")).data == {}
    assert game.event_kinds.index("camped") < game.event_kinds.index("encounter")
    assert "ate" in game.advance_journey().event_kinds and get_danger(game.state) == DangerState()


def test_empty_enemy_list_falls_back_to_encounter_table():
    rules = {"clocks": {"terrain": {"plains": {"enemies": []}}}}
    rules["encounters"] = {"tables": {"plains": {"day": ["1d1+1 ghouls (sign: bones)"]}}}
    assert get_danger(ClocksDriver(rules=rules).execute_order(SetDanger(1)).state).pool == ("Ghoul",)


@pytest.mark.parametrize(("watch_number", "expected_time"), [(1, "21:40"), (2, "01:00"), (3, "04:20")])
def test_danger_encounter_occurs_in_middle_of_rolled_watch(watch_number, expected_time):
    game = ClocksDriver(rules={"bonus_rules": {"three_watches": True}}).set_slot(DANGER, DangerState(7))
    game.execute_order(MakeCamp(), {"Watch": watch_number})
    assert format_time_of_day(game.get_event("camped").minute) == "20:00"
    assert format_time_of_day(game.get_event("encounter").minute) == expected_time
    assert game.execute_order(MakeCamp()).state.elapsed_minutes == 30 * 60


def test_danger_encounter_headline_names_enemy_with_most_hit_dice():
    danger = DangerState(7, ("Rat", "Rat", "Ogre in disguise"), stat_lines=(("Ogre in disguise", "HD 6"),))
    game = ClocksDriver(rules={"clocks": {"terrain": {"plains": {"enemies": ["Rat"]}}}}).set_slot(DANGER, danger)
    data = game.execute_order(MakeCamp()).get_event("encounter").data
    assert (data["what"], data["public_name"]) == ("Ogre in disguise and 3 more", "ogre and 3 more")
    assert data["detail"] == "In all: Rat ×3, Ogre in disguise"


def test_settlement_day_adds_no_danger_and_refills_item_points():
    game = (
        create_town_game()
        .update_sheets(item_points=1)
        .enable_fortress(item_points=0)
        .execute_order(Wait(1440))
        .advance_journey()
    )
    assert (get_danger(game.state).filled, game.get_sheet_values("item_points")) == (0, [10] * 4)
    assert get_fortress(game.state).item_points == 10


@pytest.mark.parametrize(("scouting", "infiltration", "expected_unaware"), [(9, 9, False), (9, 10, True)])
def test_scouting_roll_opposes_infiltration_roll(scouting, infiltration, expected_unaware):
    game = (
        ClocksDriver()
        .set_slot(DANGER, DangerState(7))
        .execute_order(MakeCamp(), {"Scouting: Bram": scouting, "Infiltration": infiltration})
    )
    assert game.get_event("encounter").data["unaware"] == expected_unaware
    expected_line = (
        f"The Danger Clock has filled, and the party is {'caught unaware' if expected_unaware else 'ready'}."
    )
    assert expected_line in format_event(game.get_event("encounter"), game.world).description_lines


def test_foresee_prevents_surprise_and_missing_scout_forces_surprise():
    game = ClocksDriver().set_slot(DANGER, DangerState(7)).earn_points(scouting=1).spend_points("foresee")
    assert game.execute_order(Infiltrate(100)).get_event("infiltrated").data == {"result": "forewarned"}
    assert not game.execute_order(MakeCamp()).get_event("encounter").data["unaware"]
    game = (
        ClocksDriver()
        .update_sheets(1, duty="resting")
        .update_sheets(0, duty="navigating")
        .update_sheets(2, 3, duty="foraging")
    )
    assert game.set_slot(DANGER, DangerState(7)).execute_order(MakeCamp()).get_event("encounter").data["unaware"]


def test_set_danger_updates_clock_and_validates_range():
    game = ClocksDriver().execute_order(SetDanger(5)).execute_order(SetDanger(2))
    assert (get_danger(game.state).filled, len(get_danger(game.state).pool)) == (2, 5)
    assert game.execute_order(SetDanger(8)).get_event("danger").data["enemies"] == 11
    with pytest.raises(UserError, match="from 0 to 8"):
        game.execute_order(SetDanger(9))


def test_food_source_order_is_member_fortress_other_members():
    game = (
        ClocksDriver()
        .update_sheets(0, 1, item_points=0)
        .update_sheets(3, item_points=20)
        .enable_fortress(item_points=1)
        .execute_order(MakeCamp())
    )
    assert (game.get_sheet_values("item_points"), get_fortress(game.state).item_points) == ([0, 0, 9, 18], 0)


def test_hunger_causes_resumable_halt():
    game = (
        ClocksDriver()
        .update_sheets(item_points=0, hp=20)
        .update_standing_orders(forage_below_items=0)
        .start_journey("0510")
        .advance_journey(build_duty_rolls(foraging=1))
    )
    assert (game.stop.reason, game.stop.is_halt) == ("hunger", True)
    assert (game.get_sheet_values("exertion"), game.get_sheet_values("hp")) == ([0, 1, 1, 1], [25, 20, 20, 20])
    assert game.advance_journey().stop is None and game.get_sheet_values("exertion") == [1, 2, 2, 2]


def test_hunger_damage_option_can_kill():
    game = (
        ClocksDriver()
        .update_sheets(item_points=0)
        .update_sheets(1, hp=10)
        .update_standing_orders(on_hunger="damage", forage_below_items=0)
    )
    previous_state = game.state
    game.execute_order(MakeCamp())
    assert (game.get_sheet_values("hp"), game.get_sheet_values("exertion"), game.stop.reason) == (
        [20, 0, 20, 20],
        [0] * 4,
        "death",
    )
    game.state = previous_state
    assert game.execute_order(MakeCamp(), {"Spare Bram": 1}).get_sheet_values("hp")[1] == 1
    game.state = previous_state
    with pytest.raises(InputRequired, match="Aldith goes hungry"):
        game.update_standing_orders(on_hunger="ask").execute_order(MakeCamp())


def test_resting_duty_adds_shallow_rest_for_fed_member():
    game = (
        ClocksDriver()
        .update_sheets(hp=10, exertion=3)
        .update_sheets(2, 3, duty="resting")
        .update_sheets(3, item_points=0)
    )
    game.update_standing_orders(pool_food=False).execute_order(MakeCamp())
    assert (game.get_sheet_values("hp"), game.get_sheet_values("exertion")) == ([15, 15, 20, 10], [2, 2, 1, 4])


def test_adverse_weather_prevents_rest_and_requires_fortitude_check():
    game = ClocksDriver().update_sheets(hp=10).execute_order(SetWeather("Downpour"))
    game.execute_order(MakeCamp(), build_weather_check_rolls(5) | {"Weather: Bram, needing 10": 4})
    assert (game.get_sheet_values("exertion"), game.get_sheet_values("hp")) == ([0, 1, 0, 0], [10] * 4)


def test_shelter_prevents_weather_effects():
    for game in (
        ClocksDriver().execute_order(SetWeather("Blizzard")).earn_points(scouting=1),
        create_town_game().execute_order(SetWeather("Blizzard")),
    ):
        game.update_sheets(hp=10).execute_order(MakeCamp(), build_weather_check_rolls(1))
        assert (game.get_sheet_values("exertion"), game.get_sheet_values("hp")) == ([0] * 4, [15] * 4)


def test_weather_roll_occurs_once_per_dawn_and_carries_over():
    game = ClocksDriver().execute_order(SetWeather("Clear skies")).execute_order(MakeCamp(), {"Weather": 10})
    assert game.get_event("weather").data["weather"] == "Beautiful day"
    assert "weather" not in game.earn_points().event_kinds


def test_fixed_duration_weather_is_not_rerolled():
    game = ClocksDriver().execute_order(SetWeather("Drizzle", lasts_days=1)).execute_order(MakeCamp())
    assert game.state.weather.name == "Drizzle"
    assert game.execute_order(MakeCamp()).state.weather.name == "Cloudy"


def test_errant_disables_danger_clock_and_scouting_by_default():
    game = RulesDriver().update_member(1, role="scout").start_journey("0510").advance_journey(step_count=6)
    assert (get_danger(game.state), len(list_clock_displays(game.rules, game.state))) == (DangerState(), 2)
    with pytest.raises(UserError):
        game.execute_order(Spend("shelter"))


def test_errant_danger_clock_ticks_daily_and_triggers_encounter():
    game = (
        RulesDriver(create_hex_world(10, 30), rules=DANGER_AND_SCOUTING_RULES)
        .start_journey("0530")
        .advance_journey(step_count=6)
    )
    assert get_danger(game.state).filled == 2
    game.update_standing_orders(speed="fast").advance_journey(step_count=12)
    assert (game.stop.reason, game.get_event("danger").data["enemies"]) == ("encounter", 8)


def test_errant_scout_rolls_each_dawn():
    game = (
        RulesDriver(rules=DANGER_AND_SCOUTING_RULES)
        .update_member(1, role="scout")
        .execute_order(RollDuties(), {"Scouting: Bram": 15})
    )
    game.execute_order(Spend("reveal", coordinates=tuple(parse_coordinates(game.world, "0507"))))
    assert get_knowledge(game.world).exploration[parse_coordinates(game.world, "0507")[0]]
    with pytest.raises(UserError, match="under these rules"):
        game.execute_order(Spend("feed", "Bram"))
    game.advance_journey({"Scouting: Bram": 20}, step_count=6)
    assert get_duties(game.state).get_points("scouting") == 3


def test_errant_scouted_shelter_is_suitable_campsite():
    game = (
        RulesDriver(rules=DANGER_AND_SCOUTING_RULES)
        .update_member(1, role="scout")
        .execute_order(SetWeather("Hurricane"))
    )
    game.execute_order(Proceed(), {"Scouting: Bram": 10, "Campsite": 20})
    assert (game.state.camp.site, game.get_sheet_values("exhaustion")) == ("suitable", [0] * 4)
