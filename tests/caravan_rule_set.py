"""A minimal test rule set in which the party moves one hex per six-hour Turn and consumes flasks of water.

No product code references it.
"""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from annotated_types import Interval

from maps.errors import UserError
from maps.model.terrain import WATER_KINDS
from rules.engine.context import RuleSet
from rules.engine.event_type import EventType
from rules.model.action_specs import ActionSpec
from rules.model.company import Count
from rules.model.events import Pace
from rules.model.field_specs import list_field_specs
from rules.model.orders import Action, Proceed, index_order_types
from rules.model.slots import SheetSlot, StateSlot
from rules.model.summaries import TurnPreview
from rules.travel.movement import advance_party
from rules.travel.weather import advance_time

TURN_MINUTES = 360


@dataclass(frozen=True, slots=True)
class CaravanSheet:
    flasks: Count = 20


@dataclass(frozen=True, slots=True)
class CaravanStandingOrders:
    flasks_per_turn: Annotated[int, Interval(ge=0, le=5)] = 1


@dataclass(frozen=True)
class DigWell(Action):
    id: ClassVar[str] = "dig_well"
    depth: Annotated[int, Interval(ge=1, le=9)] = 1


CARAVAN_SHEET = SheetSlot("caravan", CaravanSheet)
CARAVAN_ORDERS = StateSlot("caravan_orders", CaravanStandingOrders)


class CaravanRuleSet(RuleSet):
    id = "caravan"
    title = "Caravan"
    summary = "Caravan: water and wells"
    sheet_slot = CARAVAN_SHEET
    standing_orders_slot = CARAVAN_ORDERS
    state_slots = (CARAVAN_ORDERS,)
    order_types = index_order_types(DigWell)
    event_types = frozendict(
        well_dug=EventType("Dug a well {depth} deep", ("camp",), public_fields=("depth",), is_action_result=True)
    )

    def get_turn_minutes(self, rules):
        return TURN_MINUTES

    def get_pace(self, context, kind, along, vessel):
        return None if kind in WATER_KINDS else Pace(1, 1)

    def can_march_now(self, context, vessel):
        return True

    def preview_turn(self, context):
        return TurnPreview("Trek")

    def execute_action(self, context, order):
        match order:
            case DigWell(depth):
                _add_flasks(context, depth)
                context.record_event("well_dug", depth=depth)
            case Proceed():
                advance_party(context)
                _add_flasks(context, -CARAVAN_ORDERS.get_value(context).flasks_per_turn)
            case _:
                raise UserError(f"The Caravan rules have no order {order.id!r}.")
        context.turn_number += 1
        advance_time(context, TURN_MINUTES)

    def get_sheet_fields(self):
        return list_field_specs(CaravanSheet, {})

    def get_standing_order_fields(self):
        return list_field_specs(CaravanStandingOrders, {"flasks_per_turn": "Flasks each Turn"})

    def list_actions(self, context):
        fields = tuple(list_field_specs(DigWell, {}))
        return [ActionSpec("dig", "Dig a well…", DigWell(), "Find water", "Alt+Shift+J", "Dig", fields, "Dig")]

    def list_problems(self, context, entity):
        return ["parched"] if entity in context.company.members and not CARAVAN_SHEET.get_sheet(entity).flasks else []


def _add_flasks(context, flask_count):
    for member in context.company.living_members:
        flasks = max(0, CARAVAN_SHEET.get_sheet(member).flasks + flask_count)
        context.update_entity(member, sheets=CARAVAN_SHEET.merge_updates(member, flasks=flasks))
