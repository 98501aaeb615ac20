"""The event kinds that only Clocks & Duties records."""

from collections.abc import Mapping
from typing import Any

from maps.plurals import format_count
from rules.config.calendar import format_time_of_day
from rules.engine.event_type import EventFormatData, EventFormatter, EventType
from rules.engine.story_style import CONSEQUENCE, ROUTINE, StoryRole, StoryStyle


def format_encounter_readiness(data: EventFormatData) -> str:
    """Return a line stating whether the party is ready or unaware, or "" for an encounter not from the Danger Clock."""
    if data["unaware"] == "":
        return ""
    return f"The Danger Clock has filled, and the party is {'caught unaware' if data['unaware'] else 'ready'}."


def _format_direction(data: EventFormatData) -> str:
    return f"{data['direction']}, {'towards ' + data['towards'] if data['towards'] else 'by no known way'}"


def _format_track_purchase(data: EventFormatData) -> str:
    if data["here"]:
        return f"The trail of {data['who']} ends here: they are close by"
    return f"The trail of {data['who']} leads {_format_direction(data)}"


def _format_assess_purchase(data: EventFormatData) -> str:
    title = f"The Danger Clock stands at {data['filled']}/{data['segments']}"
    if not data["enemies"]:
        return f"{title}\nNothing is on their trail."
    location = "close by" if data["here"] else f"to the {data['direction']}, at {data['towards']}"
    return f"{title}\n{format_count(data['enemies'], 'enemy', 'enemies')}, {location}: {data['pool']}."


def _format_calm_purchase(data: EventFormatData) -> str:
    title = f"The Danger Clock goes back {format_count(data['ticks'], 'tick')}"
    return title if data["now"] == "" else f"{title}, to {data['now']}"


_PURCHASE_FORMATTERS: dict[str, str | EventFormatter] = {
    "course": "The navigator keeps them on course",
    "bearings": "The navigator takes their bearings",
    "path": "A new Path joins {start} and {end}",
    "track": _format_track_purchase,
    "feature": lambda data: f"Terrain feature: {data['text'] or 'one of your choosing'}",
    "give": lambda data: f"The navigator gives {format_count(data['gift'], data['to'] + ' point')}",
    "search": lambda data: "Scouted deeper here" + (", and found nothing" if not data["found"] else ""),
    "reveal": lambda data: f"Scouted {data['towards']}: {data['terrain'].lower()}",
    "foresee": lambda data: f"The scout expects {'an' if data['triggers'] else 'no'} attack today",
    "assess": _format_assess_purchase,
    "shelter": "Shelter is found",
    "feed": "Foraged food for {who}",
    "reroll": lambda data: (
        f"{data['who']} rolls again: {data['total']} in place of {data['was']}, "
        f"for {format_count(data['gift'], data['to'] + ' point')}"
    ),
    "restore": "{who} regains an Item Point",
    "resource": lambda data: f"Rare resource: {data['text'] or 'one of your choosing'}",
    "hasten": lambda data: f"The Travel Clock gains {format_count(data['ticks'], 'tick')}",
    "calm": _format_calm_purchase,
}
_PUBLIC_PURCHASE_FIELDS = (
    *("what", "duty", "cost", "who", "text", "start", "end", "here", "direction", "towards", "terrain", "found"),
    *("gift", "to", "was", "total", "ticks", "triggers", "filled", "segments", "enemies", "pool"),
)
_PURCHASE_STORY_TEMPLATES = {
    "path": "Made a Path from {start} to {end}",
    "foresee": "The scout expected an attack",
    "shelter": "Found shelter",
    "calm": "Set the Danger Clock back by {ticks}",
}
_INFILTRATION_STORY_TEXTS = {
    "forewarned": "The scout had forewarned the party",
    "no scout": "With no scout, the party was caught unaware",
    "unaware": "The party was caught unaware",
    "seen": "The watch saw them coming",
}
_INFILTRATION_TEMPLATES = {
    "forewarned": "Forewarned by the scout, they cannot be caught unaware",
    "no scout": "With no Scouting roll today, they are caught unaware",
    "unaware": "They are caught unaware\nInfiltration {total} beats the day's Scouting of {watch}.",
    "seen": "The watch sees them coming\nInfiltration {total} does not beat the day's Scouting of {watch}.",
}


def _format_spent_event(data: EventFormatData) -> str:
    formatter = _PURCHASE_FORMATTERS[data["what"]]
    text = formatter.format_map(data) if isinstance(formatter, str) else formatter(data)
    return f"{text}\nSpent: {format_count(data['cost'], data['duty'] + ' point')}." if "cost" in data else text


def _get_purchase_story_role(data: Mapping[str, Any]) -> StoryRole:
    if data["what"] in ("course", "bearings", "give", "reroll", "restore", "hasten"):
        return "routine"
    if data["what"] == "foresee" and not data["triggers"]:
        return "routine"
    if data["what"] == "search" and not data["found"]:
        return "routine"
    if data["what"] == "assess":
        return "status"
    return "line" if data["what"] in ("track", "feature", "resource") else "aside"


def _format_purchase_story(data: EventFormatData) -> str:
    template = _PURCHASE_STORY_TEMPLATES.get(data["what"])
    return template.format_map(data) if template else _format_spent_event(data).partition("\n")[0]


def _format_danger_ticked_story(data: EventFormatData) -> str:
    """Return the story text for a Danger Clock tick, or "" for a full clock, which the encounter reports."""
    return (
        "" if data["filled"] == data["segments"] else "The Danger Clock reached {filled} of {segments}".format_map(data)
    )


def _format_danger_ticked_event(data: EventFormatData) -> str:
    title = f"Danger Clock +{data['ticks']}: {data['filled']}/{data['segments']}"
    return f"{title}\nJoining the pool: {data['joined']}." if data["joined"] else title


def _format_recovery_event(data: EventFormatData) -> str:
    gains = (
        ("takes a further Shallow Rest", data["twice"]),
        (f"regains {data['hp']} HP", data["hp"]),
        (f"sheds {data['exertion']} Exertion", data["exertion"]),
    )
    return f"{data['who']} {', and '.join(text for text, amount in gains if amount)}"


def _format_exposure_event(data: EventFormatData) -> str:
    result_text = f"Failed by {data['failed']}" if data["failed"] else "Everyone passes"
    return f"No rest without shelter: {data['weather'].lower()}\nFOR : Traverse check. {result_text}."


CLOCKS_EVENT_TYPES: frozendict[str, EventType] = frozendict(
    {
        "duties": EventType(
            lambda data: f"Points: {data['points'] or 'none'}\n{data['posts']}",
            ("clocks",),
            public_fields=("points", "posts"),
            stop_reasons=("rolled",),
            starts_turn=True,
            story=ROUTINE,
        ),
        "food-low": EventType(
            "Item Points are low, so Foraging is joined by {who}",
            ("camp",),
            public_fields=("who",),
            story=StoryStyle("aside", "Food was running low"),
        ),
        "spent": EventType(
            _format_spent_event,
            ("clocks",),
            public_fields=_PUBLIC_PURCHASE_FIELDS,
            story=StoryStyle(_get_purchase_story_role, _format_purchase_story),
        ),
        "unpaid": EventType(
            lambda data: (
                f"Staying on course goes unpaid\nIt takes {format_count(data['owed'], 'Navigation point')}, "
                f"and they have {data['points']}."
            ),
            ("navigation",),
            story=ROUTINE,
        ),
        "clock-wiped": EventType(
            lambda data: f"The Travel Clock is wiped at {format_time_of_day(data['minute_of_day'])}",
            ("clocks",),
            public_fields=("minute_of_day",),
            story=ROUTINE,
        ),
        "danger-ticked": EventType(
            _format_danger_ticked_event,
            ("encounters", "clocks"),
            story=StoryStyle("status", _format_danger_ticked_story),
        ),
        "danger-set": EventType("The Danger Clock is set to {filled}/{segments}", ("clocks",)),
        "danger": EventType(
            lambda data: f"The Danger Clock is full: {format_count(data['enemies'], 'enemy', 'enemies')}",
            ("encounters", "clocks"),
            story=ROUTINE,
        ),
        "infiltrated": EventType(
            lambda data: _INFILTRATION_TEMPLATES[data["result"]].format_map(data),
            ("encounters",),
            story=StoryStyle(
                "consequence", lambda data: "" if data["is_ambush"] else _INFILTRATION_STORY_TEXTS[data["result"]]
            ),
        ),
        "ate": EventType(
            lambda data: (
                f"{format_count(data['item_points'], 'Item Point')} used for food\n"
                f"For {data['who']}. The party has {data['left']} left."
            ),
            ("camp",),
            public_fields=("who", "item_points", "left"),
            story=ROUTINE,
        ),
        "exposed": EventType(
            _format_exposure_event, ("weather",), public_fields=("weather", "failed"), story=CONSEQUENCE
        ),
        "recovered-strength": EventType(
            _format_recovery_event,
            ("camp",),
            public_fields=("who", "hp", "exertion", "twice"),
            story=StoryStyle("aside", "{who} regained strength", list_key="who"),
        ),
        "stayed": EventType(
            "They stay where they are: {why}",
            ("turns",),
            story=StoryStyle("line", "The party did not move all day ({why})", is_narrated=True),
        ),
    }
)
