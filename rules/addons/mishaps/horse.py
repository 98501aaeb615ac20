"""Handlers for the horse mishap table, which applies to every kind of mount."""

from collections.abc import Callable

from rules.addons.mishaps import afflictions as ills
from rules.addons.mishaps.afflictions import add_condition, roll_mishap_dice
from rules.addons.mishaps.harm import (
    LEGS,
    add_broken_leg_condition,
    create_injury_condition,
    damage_member,
    list_active_riders,
    list_mobile_horses,
    resolve_horse_panic,
    roll_horse_save,
    roll_member_save,
    spook_horse,
)
from rules.addons.mishaps.settings import MishapRules
from rules.engine.context import StepContext
from rules.model.company import Condition, Mount


def _list_other_horses(context: StepContext, horse: Mount) -> list[Mount]:
    return [mount for mount in list_mobile_horses(context) if mount.name != horse.name]


def _apply_spooked_mishap(context: StepContext, horse: Mount) -> None:
    spook_horse(context, horse)
    resolve_horse_panic(context, _list_other_horses(context, horse), has_bolted=True)


def _apply_broken_leg(context: StepContext, horse: Mount) -> None:
    add_broken_leg_condition(context, horse)
    for rider in list_active_riders(context, horse):
        if not roll_member_save(context, rider, "breath"):
            damage = roll_mishap_dice(context, f"Under the horse: {rider.name}")
            damage_member(context, rider, damage)
            if damage >= context.rules.get_section(MishapRules).injuries.crushed_leg:
                add_condition(
                    context,
                    rider,
                    create_injury_condition(
                        context, LEGS[roll_mishap_dice(context, "Limb", 1, len(LEGS)) - 1], is_broken=True
                    ),
                )
    resolve_horse_panic(context, _list_other_horses(context, horse))


def _apply_lameness(context: StepContext, horse: Mount) -> None:
    is_severe = context.roll_chance(
        "mishaps", "Bad lameness", context.rules.get_section(MishapRules).horses.bad_lameness
    )
    add_condition(
        context,
        horse,
        Condition(ills.LAME, roll_mishap_dice(context, "Days of rest", 2) if is_severe else 1, needs_rest=True),
    )
    if is_severe:
        add_condition(context, horse, Condition(ills.NEEDS_FARRIER))


def _apply_poisoning(context: StepContext, horse: Mount) -> None:
    has_saved = roll_horse_save(context, horse, "poison")
    name = ills.PURGING if has_saved else ills.DYING_OF_POISON
    add_condition(
        context,
        horse,
        Condition(name, roll_mishap_dice(context, "Days of sickness"), needs_rest=has_saved, holds_up=True),
    )


def _apply_stubbornness(context: StepContext, horse: Mount) -> None:
    add_condition(context, horse, Condition(ills.STUBBORN, disables=True))


def _apply_sores(context: StepContext, horse: Mount) -> None:
    days = (
        ills.find_condition(horse, ills.SORES)
        or Condition("", context.rules.get_section(MishapRules).horses.sores_days)
    ).days
    add_condition(context, horse, Condition(ills.SORES, days, secret=True))


MISHAP_HANDLERS: dict[str, Callable[[StepContext, Mount], None]] = {
    "spooked": _apply_spooked_mishap,
    "broken leg": _apply_broken_leg,
    "lameness": _apply_lameness,
    "poisoned": _apply_poisoning,
    "stubborn": _apply_stubbornness,
    "sores": _apply_sores,
}
