"""The declaration of an event kind: its text, its player-visible fields and its journal categories."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from rules.engine.story_style import StoryStyle

JournalCategory = Literal["moves", "navigation", "encounters", "places", "weather", "camp", "harm", "clocks", "turns"]


class EventFormatData(dict[str, Any]):
    """Event data plus "at" and "believed_at" (the end coordinates) and "owner_lines".

    "owner_lines" is the output of `shared_event_formatters`.
    A missing or redacted key yields "".
    """

    def __missing__(self, name: str) -> str:
        return ""


EventFormatter = Callable[[EventFormatData], str]


@dataclass(frozen=True, slots=True)
class EventType:
    text: str | EventFormatter
    """A `str.format` template or a function of the event data. The first line of the output is the title."""
    categories: tuple[JournalCategory, *tuple[JournalCategory, ...]]
    """The journal filters that include the event."""
    _: KW_ONLY
    public_fields: tuple[str, ...] | None = None
    """The data keys that players may see, or `None` if the event is secret."""
    shown_fields: tuple[str, ...] = ()
    """The further data keys that players may see once the Guide has shown the event, even if it is otherwise secret."""
    public_kind: str = ""
    """The kind that players see instead. The `public_fields` and `secret_keys` of that kind then apply."""
    secret_keys: tuple[str, ...] = ("secret",)
    """The data keys whose true value hides the entire event from players."""
    stop_reasons: tuple[str, ...] = ()
    """The values of `TravelStop.reason` that the event describes."""
    is_action_result: bool = False
    """Whether the title is reported as the outcome of an action that the Guide ordered."""
    starts_turn: bool = False
    """Whether the event starts a new group of journal entries."""
    is_heading: bool = False
    """Whether the title is the heading of its group of journal entries."""
    filled_clock_key: str = ""
    """The data key with the name of the clock that the event reports as full. Forecasts count these names."""
    card_text: EventFormatter | None = None
    """Replaces `text` on a stop card, which displays some values, such as the stat line, in separate fields."""
    story: StoryStyle = StoryStyle()  # noqa: RUF009
    """How the event is condensed into story lines. By default, its title is a separate line."""

    def format_lines(self, data: EventFormatData, for_card: bool = False) -> list[str]:
        """Return the title and description lines for `data`.

        If `for_card`, the `card_text` template takes precedence over `text`.
        """
        template = self.card_text if for_card and self.card_text else self.text
        text = template.format_map(data) if isinstance(template, str) else template(data)
        return text.strip().split("\n")


def create_boolean_formatter(key: str, true_template: str, false_template: str) -> EventFormatter:
    """Return a formatter that selects a template by the truth value of `data[key]`."""
    return lambda data: (true_template if data[key] else false_template).format_map(data)


def create_choice_formatter(key: str, **templates: str) -> EventFormatter:
    """Return a formatter that looks up `data[key]` in `templates`, with spaces replaced by underscores."""
    return lambda data: templates[data[key].replace(" ", "_")].format_map(data)
