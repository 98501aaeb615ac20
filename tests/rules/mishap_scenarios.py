"""Party factories and query helpers for the mishap tests."""

from rules.addons.mishaps.orders import BringOnMishap
from rules.model.company import Mount, Vehicle
from rules.model.orders import Proceed, Wait
from rules.systems.errant.state import get_errant_sheet
from tests.builders import create_hex_world
from tests.rules.rules_driver import RulesDriver

MISHAPS_ENABLED = {"mishaps": {"on": True}}
DRAFT_HORSE_NAMES = ("Lead L", "Lead R", "Wheel L", "Wheel R")


def create_walking_game(terrain="Plains", rules=None, rule_set="errant"):
    game = RulesDriver(create_hex_world(6, 60, terrain), "0301", rules=rules).update_state(rule_set_id=rule_set)
    return game.update_sheets(rations=0, supply=8, phys=20, hp=20, max_hp=20)


def create_mounted_game(**options):
    """Create a game in which Aldith rides Bess and Bram rides Dapple."""
    game = create_walking_game(**options).update_company(mounts=(Mount("Bess"), Mount("Dapple")))
    return game.update_member(0, rides="Bess").update_member(1, rides="Dapple")


def create_wagon_game(**options):
    """Create a mounted game in which Corvin and Dunya ride in a wagon with four draft horses."""
    game = create_mounted_game(**options)
    team = (Mount(name, "draft horse", "pack", hitched_to="Wain", hp=30, max_hp=30) for name in DRAFT_HORSE_NAMES)
    game.update_company(mounts=(*game.state.company.mounts, *team), vehicles=(Vehicle("Wain", "wagon"),))
    return game.update_member(2, rides="Wain").update_member(3, rides="Wain")


def trigger_mishap(game, group, entry, target_name="", dice=None):
    return game.execute_order(BringOnMishap(group, entry, target_name), dice, is_unattended=True)


def get_entity(game, name):
    company = game.state.company
    return next(entity for entity in (*company.members, *company.mounts, *company.vehicles) if entity.name == name)


def get_condition_days(game, name):
    return {condition.name: condition.days for condition in get_entity(game, name).conditions}


def get_hp(game, name):
    entity = get_entity(game, name)
    return entity.hp if isinstance(entity, Mount) else get_errant_sheet(entity).hp


def advance_days(game, day_count=1, dice=None):
    """Advance `game` until `day_count` days have passed or its journey ends, and return the new events.

    If no journey is in progress, order a wait of `day_count` days first.
    """
    start_index, end_minute = len(game.journal), game.state.elapsed_minutes + day_count * 1440
    if not game.state.has_journey:
        game.execute_order(Wait(day_count * 1440))
    while game.state.elapsed_minutes < end_minute and game.state.has_journey:
        game.execute_order(Proceed(), dice, is_unattended=True)
    return game.journal[start_index:]


def count_moves(events):
    return sum(event.kind == "moved" for event in events)


def list_event_data(events, kind):
    return [event.data for event in events if event.kind == kind]
