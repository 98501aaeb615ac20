"""Read-only queries for the duty board: assignments, available purchases and remaining actions."""

from typing import NamedTuple, get_args

from maps.model.coordinates import Coordinate
from maps.model.world import World
from rules.engine.context import ResolvedRules, StepContext
from rules.model.state import ScopedState
from rules.model.summaries import DutyDisplay
from rules.systems.clocks import danger, day, march, purchases, scouting, speed
from rules.systems.clocks.duties import get_duty_assignments, get_scout_assignments
from rules.systems.clocks.settings import ClocksRules
from rules.systems.clocks.state import ROLLED_DUTIES, Duty, DutyAssignment, get_duties


class DutyBoard(NamedTuple):
    assignments: list[DutyAssignment]
    """The configured duty assignments. Under Errant, only those of the scouts."""
    offers: list[purchases.PurchaseOffer]
    travel_block_reason: str
    forced_march_block_reason: str
    is_large_scale: bool


def is_clocks_rule_set_active(state: ScopedState) -> bool:
    """Return whether Clocks & Duties is the active rule set in `state`, not merely an add-on."""
    return state.rule_set_id == "clocks"


def has_duties(rules: ResolvedRules, state: ScopedState) -> bool:
    return is_clocks_rule_set_active(state) or rules.get_section(ClocksRules).on_errant.scouting


def is_duty_board_enabled(rules: ResolvedRules, state: ScopedState) -> bool:
    return has_duties(rules, state) or danger.is_danger_clock_enabled(rules, state)


def build_duty_board(world: World, rules: ResolvedRules, state: ScopedState) -> DutyBoard:
    context = StepContext(world, rules, state)
    offers = (
        [purchases.build_purchase_offer(context, purchase) for purchase in purchases.list_enabled_purchases(context)]
        if context.company.living_members
        else []
    )
    if not is_clocks_rule_set_active(state):
        return DutyBoard(get_scout_assignments(context), offers, "", "", False)
    return DutyBoard(
        get_duty_assignments(context.company),
        offers,
        march.get_march_block_reason(context),
        day.get_forced_march_block_reason(context),
        speed.is_large_scale(context),
    )


def list_duty_displays(state: ScopedState) -> tuple[DutyDisplay, ...]:
    """Return a duty board row for each duty that is in `ROLLED_DUTIES` or has a member assigned.

    The rows show today's assignments and points if duties have been rolled, and otherwise the configured assignments.
    """
    duties = get_duties(state)
    assignments = duties.posts if duties.rolled else get_duty_assignments(state.company)
    displays = []
    for duty in get_args(Duty):
        member_names = tuple(assignment.member_name for assignment in assignments if assignment.duty == duty)
        points = duties.get_points(duty) if duties.rolled and duty in ROLLED_DUTIES else None
        if member_names or duty in ROLLED_DUTIES:
            displays.append(DutyDisplay(duty.capitalize(), member_names, points if member_names else points or None))
    return tuple(displays)


def query_reveal_costs(world: World, rules: ResolvedRules, state: ScopedState) -> dict[Coordinate, int]:
    context = StepContext(world, rules, state)
    return scouting.compute_reveal_costs(context) if get_duties(context).posts and has_duties(rules, state) else {}
