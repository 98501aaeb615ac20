"""Handlers for the vehicle mishap table."""

from collections.abc import Callable
from functools import partial

from rules.addons.mishaps import afflictions as ills
from rules.addons.mishaps.afflictions import (
    add_condition,
    add_march_delay,
    get_current_entity,
    roll_mishap_dice,
    roll_percent_chance,
)
from rules.addons.mishaps.harm import (
    add_broken_leg_condition,
    damage_horse,
    list_active_riders,
    list_mobile_horses,
    resolve_fall,
    resolve_horse_panic,
    roll_horse_save,
    roll_member_save,
)
from rules.addons.mishaps.settings import MishapRules
from rules.engine.context import StepContext
from rules.model.company import Condition, Member, Mount, Vehicle


def _apply_disabling_breakage(condition_name: str, context: StepContext, vehicle: Vehicle, is_in_motion: bool) -> None:
    add_condition(context, vehicle, Condition(condition_name, disables=True))
    if not is_in_motion:
        return
    _roll_passenger_falls(context, context.company.get_riders(vehicle))
    team, failure_count = context.company.get_team(vehicle), 0
    for horse in team:
        if not roll_horse_save(context, horse, "paralysis", failure_count):
            failure_count += 1
            damage = roll_mishap_dice(context, f"Dragged down: {horse.name}", len(team))
            damage_horse(context, horse, damage, "its wounds")
            if (
                damage > context.rules.get_section(MishapRules).vehicles.leg_breaks_above
                and not get_current_entity(context, horse).dead
            ):
                add_broken_leg_condition(context, horse)
    if failure_count:
        resolve_horse_panic(context, _list_ridden_horses(context))


def _roll_passenger_falls(context: StepContext, passengers: list[Member]) -> None:
    for member in passengers:
        if not roll_member_save(context, member, "paralysis"):
            resolve_fall(context, member)


def apply_fortress_mishap(context: StepContext, entry: str, is_in_motion: bool) -> None:
    """Apply the vehicle mishap `entry` to the Fortress.

    The entry "suspension" gives each living member the jolted condition for 2 days. The entries "axle" and "wheel" add
    a replacement delay and, if `is_in_motion`, roll for falls. Any other entry adds the delay configured under its
    name.
    """
    if entry == "suspension":
        # It breaks as the day's march ends, so the jolting lasts through the next one.
        apply_jolted_condition(context, context.company.living_members, days=2)
    elif entry in ("axle", "wheel"):
        _roll_passenger_falls(context, context.company.living_members if is_in_motion else [])
        add_march_delay(context, "replacement")
    else:
        add_march_delay(context, entry)


def _apply_broken_frame(context: StepContext, _vehicle: Vehicle, _is_in_motion: bool) -> None:
    add_march_delay(context, "frame")


def _apply_broken_suspension(context: StepContext, vehicle: Vehicle, _is_in_motion: bool) -> None:
    ills.remove_conditions(context, vehicle, ills.LASHED_SUSPENSION)
    add_condition(context, vehicle, Condition(ills.BROKEN_SUSPENSION))


def apply_jolted_condition(context: StepContext, passengers: list[Member], days: int = 1) -> None:
    for member in passengers:
        if not ills.find_condition(member, ills.JOLTED):
            add_condition(
                context,
                member,
                Condition(ills.JOLTED, days, dv=context.rules.get_section(MishapRules).injuries.mild_penalty),
            )


def _apply_broken_tackle(context: StepContext, vehicle: Vehicle, _is_in_motion: bool) -> None:
    """Roll whether each horse of `vehicle` breaks free, and add the repair delay.

    The team is arranged in a grid in roster order. A freed horse collides with the nearest horse ahead in its column.
    """
    vehicle_rules = context.rules.get_section(MishapRules).vehicles
    team_grid = {
        divmod(index, vehicle_rules.abreast): horse for index, horse in enumerate(context.company.get_team(vehicle))
    }
    has_bolted = is_tangled = False
    for (row, column), horse in list(team_grid.items()):
        if get_current_entity(context, horse).dead:
            continue
        is_free = roll_percent_chance(context, f"Breaks free: {horse.name}", vehicle_rules.break_free_percent)
        cells_ahead = [cell for cell in team_grid if cell[1] == column and cell[0] < row]
        if is_free and cells_ahead:
            is_tangled = True
            _resolve_horse_collision(context, team_grid, (row, column), max(cells_ahead))
        else:
            context.record_event("broke-free" if is_free else "stayed-in-harness", who=horse.name)
            if is_free:
                has_bolted = True
                del team_grid[row, column]
    resolve_horse_panic(context, _list_ridden_horses(context) if is_tangled else [], has_bolted)
    add_march_delay(context, "tackle")


def _resolve_horse_collision(
    context: StepContext, team_grid: dict[tuple[int, int], Mount], *cells: tuple[int, int]
) -> None:
    damage = roll_mishap_dice(context, "Tangle", 2)
    context.record_event("tangled", who=team_grid[cells[0]].name, other=team_grid[cells[1]].name)
    for (row, column), horse in team_grid.items():
        if any(abs(row - other_row) + abs(column - other_column) <= 1 for other_row, other_column in cells):
            damage_horse(context, horse, damage, "its wounds")


def _list_ridden_horses(context: StepContext) -> list[Mount]:
    return [horse for horse in list_mobile_horses(context) if list_active_riders(context, horse)]


MISHAP_HANDLERS: dict[str, Callable[[StepContext, Vehicle, bool], None]] = {
    "axle": partial(_apply_disabling_breakage, ills.BROKEN_AXLE),
    "wheel": partial(_apply_disabling_breakage, ills.BROKEN_WHEEL),
    "frame": _apply_broken_frame,
    "suspension": _apply_broken_suspension,
    "tackle": _apply_broken_tackle,
}
