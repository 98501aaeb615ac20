"""Errant's computed roster columns and its descriptions of members, mounts and vehicles."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rules.engine.context import StepContext
from rules.model.company import ConditionTarget, Member, Mount, Vehicle
from rules.systems.errant import load
from rules.systems.errant.settings import ErrantRules
from rules.systems.errant.state import get_errant_sheet


def build_derived_columns(context: StepContext, entity_type: type) -> dict[str, Callable[[Any], object]]:
    if entity_type is Member:
        return {
            "Slots filled": partial(_format_filled_slots, context),
            "Encumbrance": partial(_compute_encumbrance, context),
        }
    if entity_type in (Mount, Vehicle):
        return {
            "Load": partial(_format_load, context),
            "SPD": lambda carrier: load.compute_carrier_load(context.rules, context.company, carrier).speed,
            "Suitable terrain": partial(_format_suitable_terrain, context),
        }
    return {}


def format_load_summary(context: StepContext, carrier: Mount | Vehicle) -> str:
    filled_slots, total_slots, _ = load.compute_carrier_load(context.rules, context.company, carrier)
    return f"{filled_slots:g}/{total_slots} slots"


def list_problems(context: StepContext, entity: ConditionTarget) -> list[str]:
    if isinstance(entity, Member):
        return _list_member_problems(context, entity)
    if entity.left_at:
        return []
    if isinstance(entity, Vehicle) and (
        team_problem := load.get_invalid_team_reason(context.rules, context.company, entity)
    ):
        return [team_problem]
    is_overloaded = load.compute_carrier_load(context.rules, context.company, entity).is_overloaded
    return ["overloaded: no bonus to Pace"] if is_overloaded else []


def _list_member_problems(context: StepContext, member: Member) -> list[str]:
    company, load_rules, problems = context.company, context.rules.get_section(ErrantRules).load, []
    if get_errant_sheet(member).starving:
        problems.append("starving")
    if get_errant_sheet(member).infected:
        problems.append("infected")
    encumbrance = _compute_encumbrance(context, member)
    if encumbrance >= load_rules.helpless_at:
        problems.append("too laden to act")
    elif encumbrance > load_rules.encumbered_above:
        problems.append("encumbered: a negative Event Die")
    carriers: list[Mount | Vehicle] = [*company.present_mounts, *company.present_vehicles]
    has_carrier = any(carrier.name == member.rides for carrier in carriers)
    if has_carrier and not context.afloat and not load.get_carrier(context.rules, company, member):
        problems.append(f"walks, and cannot ride {member.rides}")
    return problems


def _compute_encumbrance(context: StepContext, member: Member) -> int:
    return load.compute_encumbrance(context.rules, context.company, member, context.afloat)


def _format_filled_slots(context: StepContext, member: Member) -> str:
    filled_slots = load.count_filled_slots(context.rules, context.company, member, context.afloat)
    return f"{filled_slots:g} of {get_errant_sheet(member).phys}"


def _format_load(context: StepContext, carrier: Mount | Vehicle) -> str:
    filled_slots, total_slots, _ = load.compute_carrier_load(context.rules, context.company, carrier)
    balance_text = f"{abs(total_slots - filled_slots):g} {'over' if filled_slots > total_slots else 'free'}"
    return f"{filled_slots:g} of {total_slots} slots, {balance_text}"


def _format_suitable_terrain(context: StepContext, carrier: Mount | Vehicle) -> str:
    settings = context.rules.get_section(ErrantRules)
    definition = settings.mounts[carrier.kind] if isinstance(carrier, Mount) else settings.vehicles[carrier.kind]
    return ", ".join(definition.terrain) or "none"
