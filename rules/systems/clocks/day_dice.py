"""Continuous roll numbering across all steps of one travel day."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from rules.engine.context import StepContext
from rules.systems.clocks.duties import update_duties
from rules.systems.clocks.state import get_duties


@contextmanager
def continue_daily_roll_sequence(context: StepContext) -> Iterator[None]:
    """Resume today's roll counters within the `with` block, and store them on exit.

    This makes the roll results independent of how a day is split into steps.
    """
    immediate_roll_count, turn_number = context.immediate_roll_count, context.turn_number
    context.immediate_roll_count, context.roll_offsets = 0, dict(get_duties(context).roll_counts)
    yield
    if get_duties(context).rolled and context.purpose_counts:
        update_duties(
            context, roll_counts=tuple((Counter(context.roll_offsets) + Counter(context.purpose_counts)).items())
        )
    # Immediate orders are salted with 1 or more, because 0 is the salt of the day's own dice.
    context.immediate_roll_count = immediate_roll_count if context.turn_number == turn_number else 1
