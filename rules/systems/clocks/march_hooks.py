"""The `on_turn_ended` hooks of a march, deferred to the next step if they need input.

A step that raises `InputRequired` is discarded, so without the deferral the Guide would be asked about a mishap before
the march that caused it is shown.
"""

from collections.abc import Mapping

from maps.errors import UserError
from rules.engine.context import StepContext
from rules.model.events import InputRequired
from rules.systems.clocks.duties import update_duties
from rules.systems.clocks.state import DeferredMarch


def run_or_defer_turn_ended_hooks(context: StepContext) -> None:
    """Run the `on_turn_ended` hooks for `context.moves`.

    If a dry run shows that the hooks need input, store the moves in `DutyState.deferred_march` instead.
    """
    if not context.is_unattended:
        dry_run = _copy_context(context, context.answers)
        try:
            _run_turn_ended_hooks(dry_run)
        except InputRequired:
            purposes = dry_run.purpose_counts.keys() - context.purpose_counts.keys()
            answers = tuple(item for item in context.answers.items() if item[0].partition(" #")[0] in purposes)
            has_arrived = any(event.kind == "arrived" for event in context.events)
            update_duties(context, deferred_march=DeferredMarch(tuple(context.moves), has_arrived, answers))
            return
    _run_turn_ended_hooks(context)


def run_deferred_hooks(context: StepContext, march: DeferredMarch) -> None:
    """Run the `on_turn_ended` hooks for the moves of `march`, and clear `DutyState.deferred_march`.

    The answers stored in `march` are reused if they are still valid.
    """
    context.moves = list(march.moves)
    if march.answers and _is_answer_set_valid(context, answers := {**dict(march.answers), **context.answers}):
        context.answers = answers
    _run_turn_ended_hooks(context)
    context.moves.clear()
    update_duties(context, deferred_march=None)


def _is_answer_set_valid(context: StepContext, answers: Mapping[str, int | str]) -> bool:
    """Return whether the `on_turn_ended` hooks accept `answers` in a dry run.

    A roster edit since the march can put a stored roll out of range.
    """
    try:
        _run_turn_ended_hooks(_copy_context(context, answers))
    except UserError:
        return False
    except InputRequired:
        pass
    return True


def _copy_context(context: StepContext, answers: Mapping[str, int | str]) -> StepContext:
    copy = StepContext(context.world, context.rules, context.build_state(), answers, context.is_unattended)
    copy.moves, copy.events = list(context.moves), list(context.events)
    copy.purpose_counts, copy.roll_offsets, copy.initial_weather = (
        dict(context.purpose_counts),
        context.roll_offsets,
        context.initial_weather,
    )
    return copy


def _run_turn_ended_hooks(context: StepContext) -> None:
    for hook in context.hooks:
        hook.on_turn_ended(context)
