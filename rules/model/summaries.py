"""The read-only summaries that rule sets and add-ons provide for displays and for the planner."""

from typing import Literal, NamedTuple

from rules.model.events import Modifier, Pace


class ClockDisplay(NamedTuple):
    name: str
    filled: int
    segments: int
    caption: str = ""
    is_secret: bool = False
    role: Literal["time", "progress", "threat", "custom"] = "custom"
    """What the clock measures. It selects the color and the label format."""


class DutyDisplay(NamedTuple):
    """One row of the duty board that players see."""

    name: str
    member_names: tuple[str, ...]
    points: int | None = None
    """The unspent points, or `None` if the duty earns none or has not been rolled."""


class SummaryItem(NamedTuple):
    """One value of the party summary, such as the label "Food" with the text "3 days"."""

    id: Literal["food", "exhaustion", "pace", "next_action"]
    label: str
    text: str
    is_warning: bool = False
    is_secret: bool = True


class TurnPreview(NamedTuple):
    """A Guide-only preview of the next Turn under the standing orders."""

    action: str
    reason: str = ""
    pace: Pace | None = None
    """The Pace of the next move, even if this Turn has another action. The same applies to `dv`."""
    dv: int | None = None
    """The navigation DV, or `None` if no Check is needed."""
    modifiers: tuple[Modifier, ...] = ()
    check_exemption: str = ""
    """The reason why no Check is needed."""
    on_course_probability: float = 1.0
    """The probability of staying on course."""
    event_dice: tuple[Modifier, ...] = ()
    """Positive and negative Event Dice, with their causes."""
    cost_text: str = ""
    """The cost of staying on course, for rule sets that spend points instead of making a Check."""
    action_check_text: str = ""
    """The Check of an action other than marching, such as "DV 2, 50% to find food"."""
    is_rolled: bool = False
    """Whether the duty rolls have been made, so that `on_course_probability` is 0 or 1."""
    is_march: bool = False
    """Whether `action` moves the party along its route."""


class TurnEstimate(NamedTuple):
    """The schedule of one Turn of a planned journey."""

    minutes: int
    has_camp: bool
