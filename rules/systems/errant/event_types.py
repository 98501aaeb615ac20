"""The event kinds that only Errant records."""

from rules.engine.event_type import EventFormatData, EventType, create_boolean_formatter, create_choice_formatter
from rules.engine.story_style import ASIDE, CONSEQUENCE, ROUTINE, StoryStyle


def _format_turn_event(data: EventFormatData) -> str:
    faces = ("an encounter", "fatigue", "Depletion", "a local effect", "an encounter sign", "nothing")
    title = f"Turn {data['number']}: {data['action']}" + (f" ({data['why']})" if data["why"] else "")
    return f"{title}\nThe Event Die shows {faces[data['face'] - 1]}." if data["face"] else title


def _format_local_effect_card(data: EventFormatData) -> str:
    """Return the card text for a local effect, omitting a table result that duplicates the read-aloud text."""
    return f"Something happens nearby\n{'' if data['what'] == data['read_aloud'] else data['what']}"


def _format_repair_event(data: EventFormatData) -> str:
    if data["pennies"]:
        return f"{data['name']} is repaired, for {data['pennies']:,} pennies"
    return f"{data['name']} is {'repaired' if data['done'] else 'still broken'}"


def _format_cooking_event(data: EventFormatData) -> str:
    if not data["rations"]:
        return f"{data['who']} spoils the meat"
    return f"{data['who']} cooks {'spoiled ' if data['spoiled'] else ''}rations: {data['rations']} each"


ERRANT_EVENT_TYPES: frozendict[str, EventType] = frozendict(
    {
        "turn": EventType(
            _format_turn_event,
            ("turns",),
            public_fields=("action", "number"),
            starts_turn=True,
            is_heading=True,
            story=StoryStyle(lambda data: "move" if data["action"] == "Peregrinate" else "routine", ""),
        ),
        "navigated": EventType(
            create_boolean_formatter("on_course", "{who} holds the course", "{who} loses the way"),
            ("navigation",),
            story=ROUTINE,
        ),
        "explored": EventType(
            "Explored {at}",
            ("places",),
            public_fields=(),
            is_action_result=True,
            story=StoryStyle(text="Explored the area"),
        ),
        "oriented": EventType(
            create_boolean_formatter(
                "in_vain", "They study their surroundings, and are still lost", "They study their surroundings"
            ),
            ("navigation",),
            public_fields=(),
            is_action_result=True,
        ),
        "foraged": EventType(
            create_boolean_formatter("supply", "Foraged {supply} Supply", "Foraged, and found nothing"),
            ("camp",),
            public_fields=("supply",),
            is_action_result=True,
        ),
        "searched": EventType("They find no better campsite", ("camp",), is_action_result=True, story=ROUTINE),
        "slept": EventType(
            "A night's Rest eases the Exhaustion of {who}",
            ("camp",),
            public_fields=("who",),
            is_action_result=True,
            story=StoryStyle("aside", "Sleep eased their Exhaustion"),
        ),
        "mended": EventType(
            "{who} repairs their armour with a kit",
            ("camp",),
            public_fields=("who",),
            is_action_result=True,
            story=ASIDE,
        ),
        "fatigue": EventType(
            create_choice_formatter("choice", rest="Fatigue: they rest for the Turn", push_on="Fatigue: they push on"),
            ("camp",),
            public_fields=("choice",),
            is_action_result=True,
            story=StoryStyle(
                "aside",
                # The "exhausted" event that follows reports pushing on.
                create_choice_formatter("choice", rest="They rested when tired", push_on=""),
                is_routine_in_stay=True,
            ),
        ),
        "depleted": EventType(
            "Depletion: everyone uses up some food, and running effects end",
            ("camp",),
            public_fields=(),
            story=StoryStyle("aside", "They used up some food", is_cumulative=True, is_routine_in_stay=True),
        ),
        "waterless": EventType(
            create_boolean_formatter("dry", "The waterskins are empty", "There is no water to be found here"),
            ("camp",),
            public_fields=("dry",),
            stop_reasons=("hunger", "warning"),
        ),
        "kept-out": EventType("No encounter or sign comes in a settlement", ("encounters",), story=ROUTINE),
        "withstood": EventType("Everyone withstands the weather", ("weather",), story=ROUTINE),
        "local-effect": EventType(
            create_boolean_formatter("what", "Local effect: {what}", "Something happens nearby"),
            ("encounters",),
            public_fields=(),
            shown_fields=("read_aloud",),
            card_text=_format_local_effect_card,
            stop_reasons=("local_effect",),
            story=StoryStyle(text=create_boolean_formatter("what", "{what}", "{read_aloud}"), is_narrated=True),
        ),
        "broke": EventType("{name} breaks", ("harm",), public_fields=("name",), stop_reasons=("breakage",)),
        "repaired": EventType(
            _format_repair_event, ("harm",), public_fields=("name", "pennies", "done"), is_action_result=True
        ),
        "infected": EventType(
            "{who} has an infection", ("harm",), public_fields=("who",), is_action_result=True, story=CONSEQUENCE
        ),
        "sickened": EventType("Infection brings {who} down to phys {phys}", ("harm",), public_fields=("who", "phys")),
        "treated": EventType(
            "{who} is treated, and has phys {phys}", ("harm",), public_fields=("who", "phys"), is_action_result=True
        ),
        "cooked": EventType(
            _format_cooking_event, ("camp",), public_fields=("who", "rations", "spoiled"), is_action_result=True
        ),
        "side-effect": EventType(
            create_boolean_formatter(
                "gained", "{who} gains one use of the monster's power", "{who} suffers the monster's power"
            ),
            ("camp",),
            public_fields=("who", "gained"),
            is_action_result=True,
            story=CONSEQUENCE,
        ),
        "provisioned": EventType(
            lambda data: (
                f"Bought provisions for {data['days']} day{'s' if data['days'] != 1 else ''}: "
                f"{data['provisions']} in all, for {data['pennies']:,} pennies"
            ),
            ("camp",),
            public_fields=("days", "provisions", "pennies"),
        ),
        "drained": EventType("The Supply of {place} falls by {supply}, to {left}", ("camp",), story=ROUTINE),
        "voyage-troubled": EventType("The voyage will meet trouble half way", ("moves",)),
        "voyage-fails": EventType("The voyage will fail {percent}% of the way there", ("moves",)),
        "voyage": EventType(
            create_choice_formatter(
                "result",
                success="The voyage goes smoothly",
                complication="The voyage is interrupted\n{complication}.",
                failure="The voyage fails, and they are stranded",
            ),
            ("moves",),
            public_fields=("result", "complication"),
            stop_reasons=("complication", "stranded"),
        ),
    }
)
