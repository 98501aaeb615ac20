"""The answers by which the Guide limits a step. They are stored with its replay, so a reroll keeps them."""

from maps.model.coordinates import Coordinate
from maps.model.records import StopPolicy
from rules.engine.context import StepContext
from rules.model.events import Answers

STOP_AT_HEX = "Stop at each hex"
STOP_AFTER_TURN = "Stop after the Turn"
STOP_AT_DAWN = "Stop at dawn"
"""Its value is the game minute of that dawn."""
_END_MARCH = "End the march at"


def build_end_march_answers(coordinate: Coordinate) -> Answers:
    """Return the answers that end a step's march when the party enters the true `coordinate`."""
    return {_END_MARCH: _format_coordinate_key(coordinate)}


def is_march_ended(context: StepContext) -> bool:
    return _END_MARCH in context.answers and context.answers[_END_MARCH] == _format_coordinate_key(context.coordinate)


def format_notice_key(table_name: str, record_key: str) -> str:
    """Return the answer key that forces the discovery of the secret record `record_key` in the table `table_name`."""
    return f"Notice {table_name} {record_key}"


def request_record_stop(context: StepContext, reason: str, policy: StopPolicy) -> None:
    """Add a stop for `reason` according to the stop `policy` of a place or a note.

    The policy "default" follows the stop settings, "always" ignores them, and "never" adds no stop. An unattended step
    never stops.
    """
    if policy == "default":
        context.request_stop(reason)
    elif policy == "always" and not context.is_unattended:
        context.add_stop(reason)


def add_limit_stop(context: StepContext) -> None:
    """Add a stop if the step has reached the `STOP_AFTER_TURN` or `STOP_AT_DAWN` limit in `context.answers`.

    Do nothing if the step already has a stop.
    """
    if context.stops:
        return
    if STOP_AFTER_TURN in context.answers:
        context.add_stop("turn")
    elif STOP_AT_DAWN in context.answers and context.elapsed_minutes >= int(context.answers[STOP_AT_DAWN]):
        context.add_stop("day")


def _format_coordinate_key(coordinate: Coordinate) -> str:
    return f"{coordinate.q},{coordinate.r}"
