"""The event kinds of all defined rule sets. Each event carries its own text, so it needs no definition to be read."""

from collections.abc import Mapping
from typing import Any

from rules.engine.event_type import EventFormatData, EventType, create_boolean_formatter, create_choice_formatter
from rules.engine.story_style import ROUTINE, StoryRole, StoryStyle


def _format_exhaustion_event(data: EventFormatData) -> str:
    verb = "gained" if data["change"] > 0 else "recovered"
    cause_text = f" ({data['cause']})" if data["cause"] and data["change"] > 0 else ""
    return f"{data['who']} {verb} {abs(data['change'])} {data['title']}{cause_text}"


def _get_turn_role(data: Mapping[str, Any]) -> StoryRole:
    return "move" if data["is_march"] else "line" if data.get("is_action") else "routine"


def _get_note_role(data: Mapping[str, Any]) -> StoryRole:
    return "line" if data.get("stops") else "consequence" if data.get("is_action") else "aside"


def format_encounter_note(data: EventFormatData) -> str:
    return str(data["rule_note"])


GENERIC_EVENT_TYPES: frozendict[str, EventType] = frozendict(
    {
        "rule-turn": EventType(
            create_boolean_formatter("why", "{watch}: {action}\nReason: {why}.", "{watch}: {action}"),
            ("turns",),
            public_fields=("action", "watch", "is_march", "is_action"),
            starts_turn=True,
            is_heading=True,
            story=StoryStyle(_get_turn_role, create_boolean_formatter("is_action", "{action}", "")),
        ),
        "rule-roll": EventType("{name}: {result}", ("turns",), story=ROUTINE),
        "rule-navigation": EventType("{name}: {result}", ("navigation",), story=ROUTINE),
        "rule-note": EventType(
            "{text}",
            ("turns",),
            public_fields=("text", "stops", "is_action"),
            stop_reasons=("rule",),
            is_action_result=True,
            story=StoryStyle(_get_note_role),
        ),
        "rule-choice": EventType(
            "{name}: {text}", ("turns",), public_fields=("name", "text"), story=StoryStyle("consequence")
        ),
        "rule-camp": EventType(
            create_choice_formatter(
                "site", settlement="Took beds in the settlement", aboard="Turned in aboard", plain="Made camp"
            ),
            ("camp",),
            public_fields=("site",),
            stop_reasons=("camp",),
            is_action_result=True,
            story=StoryStyle(lambda data: "lodging" if data["site"] == "settlement" else "camp"),
        ),
        "rule-meal": EventType("{title} needed today: {amount}", ("camp",), story=ROUTINE),
        "rule-shortage": EventType(
            "{who} went without {title}", ("camp",), public_fields=("who", "title"), stop_reasons=("hunger",)
        ),
        "rule-exhaustion": EventType(
            _format_exhaustion_event,
            ("harm",),
            public_fields=("who", "title", "change", "cause"),
            story=StoryStyle("consequence", is_cumulative=True),
        ),
    }
)
