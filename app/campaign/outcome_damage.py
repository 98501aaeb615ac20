"""Application of the damage of an encounter's outcome to the Company."""

from dataclasses import replace

from app.storage.records import EncounterOutcome
from maps.model.world import World
from rules.engine.context import ResolvedRules, StepContext
from rules.model.state import ScopedState


def replace_outcome_damage(
    world: World,
    rules: ResolvedRules,
    state: ScopedState,
    old_outcome: EncounterOutcome | None,
    new_outcome: EncounterOutcome | None,
) -> tuple[ScopedState, EncounterOutcome | None]:
    """Restore the HP that `old_outcome` removed from `state`, and subtract the damage of `new_outcome`.

    Return the new state, and `new_outcome` with each `hp_lost` set. Names that are not living members are skipped.
    """
    context = StepContext(world, rules, state)
    for damage in old_outcome.damage if old_outcome else ():
        _add_hit_points(context, damage.name, damage.hp_lost)
    if new_outcome:
        applied_damage = tuple(
            replace(damage, hp_lost=-_add_hit_points(context, damage.name, -damage.amount))
            for damage in new_outcome.damage
        )
        new_outcome = replace(new_outcome, damage=applied_damage)
    return replace(state, company=context.company), new_outcome


def _add_hit_points(context: StepContext, member_name: str, delta: int) -> int:
    """Add `delta` to the HP of the living member `member_name`, and return the actual change.

    The result is clamped to the range from 0 to the greater of the current and maximum HP. Return 0 if there is no such
    member.
    """
    member = next((member for member in context.company.living_members if member.name == member_name), None)
    if member is None:
        return 0
    character_rules = context.rule_set.character_rules
    hp, max_hp = character_rules.get_hit_points(member)
    member = character_rules.set_hit_points(context, member, min(max(hp + delta, 0), max(hp, max_hp)))
    return character_rules.get_hit_points(member)[0] - hp
