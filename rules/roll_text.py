"""Formatting of rolls, Paces and their modifiers."""

from collections.abc import Iterable

from maps.model.terrain import TERRAIN_KINDS
from rules.model.events import Modifier, Pace, Roll


def format_pace(pace: Pace) -> str:
    """Format `pace` as, for example, "Pace 2/2: standard 1/1, forest x/+1, road +1/x"."""
    if pace.daily_distance:
        return f"{pace}: {pace.calculation}"
    return f"Pace {pace}: {format_pace_modifiers(pace)}"


def format_pace_modifiers(pace: Pace) -> str:
    if pace.daily_distance:
        return pace.calculation
    base_modifier, *other_modifiers = pace.modifiers
    parts = [f"{base_modifier.name} {base_modifier.hexes}/{base_modifier.turns}"]
    parts += (
        f"{_format_modifier_name(name)} {f'{hexes:+}' if hexes else 'x'}/{f'{turns:+}' if turns else 'x'}"
        for name, hexes, turns in other_modifiers
    )
    return ", ".join(parts)


def format_modifiers(modifiers: Iterable[Modifier]) -> str:
    return ", ".join(f"{_format_modifier_name(name)} {value:+}" for name, value in modifiers)


def _format_modifier_name(name: str) -> str:
    return name.replace("-", " ") if name in TERRAIN_KINDS else name


def format_roll(roll: Roll) -> str:
    modifier_text = format_modifiers(roll.modifiers)
    modifier_text = f" ({modifier_text})" if modifier_text else ""
    if roll.is_certain:
        return f"{roll.label}: DV {roll.dv}{modifier_text}, so certain"
    faces_text = f" [{' '.join(map(str, roll.faces))}]" if len(roll.faces) > 1 else "" if roll.faces else " [given]"
    roll_text = f"{roll.label}: {roll.notation} = {roll.result}{faces_text}"
    if roll.dv is not None:
        verdict = "success" if roll.is_success else "failure"
        return f"{roll_text}, needing above DV {roll.dv}{modifier_text} and at most {roll.max_success}: {verdict}"
    if roll.max_success is not None:
        return f"{roll_text}, against {roll.max_success} or less: {'yes' if roll.is_success else 'no'}"
    return roll_text + modifier_text + (f", making {roll.result + roll.bonus}" if roll.bonus else "")
