"""Collection of the physical rolls that several members make for one purpose, so that one form can request them.

The group is found by executing the step again with trial answers, so rule code needs no knowledge of groups.
"""

from collections.abc import Callable
from operator import attrgetter

from maps.errors import UserError
from rules.model.events import Answers, InputRequired, Roll

_TRIAL_RESULT_GETTERS: tuple[Callable[[Roll], int], ...] = (
    attrgetter("result"),
    attrgetter("minimum"),
    attrgetter("maximum"),
)


def collect_group_rolls(
    execute_step: Callable[[Answers], object], answers: Answers, request: InputRequired
) -> tuple[Roll, ...]:
    """Return the rolls that the Guide can enter together with the roll of `request`.

    Trial runs of `execute_step` with `answers` identify the rolls in the group that are independent of earlier results.
    Return `request.rolls` if the roll has no subject.
    """
    if not (request.roll and request.roll.subject):
        return request.rolls
    rolls, *other_trials = (
        _list_trial_rolls(execute_step, dict(answers), request, get_result) for get_result in _TRIAL_RESULT_GETTERS
    )
    return tuple(roll for roll in rolls if all(roll in trial_rolls for trial_rolls in other_trials))


def _list_trial_rolls(
    execute_step: Callable[[Answers], object],
    answers: dict[str, int | str],
    request: InputRequired,
    get_result: Callable[[Roll], int],
) -> list[Roll]:
    """Run a trial of `execute_step` and return the rolls that it requests in `request.roll_group`.

    `get_result` supplies each result, which is added to `answers`. The trial ends on completion, an error, a non-roll
    request or a repeated subject.
    """
    roll_group, rolls_by_subject = request.roll_group, dict[str, Roll]()
    while roll := request.roll:
        if roll.subject and request.roll_group == roll_group:
            if roll.subject in rolls_by_subject:
                break
            rolls_by_subject[roll.subject] = roll
        answers[roll.key] = get_result(roll)
        try:
            execute_step(answers)
        except InputRequired as next_request:
            request = next_request
        except UserError:
            # A trial result can put a later entry of `answers` out of range.
            break
        else:
            break
    return list(rolls_by_subject.values())
