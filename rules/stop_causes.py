"""Association of each requested stop with the event that describes it."""

from collections.abc import Sequence
from dataclasses import replace

from rules.event_catalog import get_event_type
from rules.model.events import Event, OverrideOption, TravelStop


def list_stop_causes(
    stops: Sequence[TravelStop], events: Sequence[Event], override_options: Sequence[OverrideOption]
) -> tuple[TravelStop, ...]:
    """Return `stops` in event order, each with `event_index` set to its cause in `events`.

    Stops with the same event and reason are merged. The final "stopped" event is the fallback cause. Unassigned
    `override_options` are added to the last stop.
    """
    causes: dict[tuple[int, str], TravelStop] = {}
    for stop in stops:
        last_index = len(events) - 1 if stop.event_index is None else stop.event_index
        indices = range(last_index, -1, -1)
        index = next(
            (index for index in indices if stop.reason in get_event_type(events[index].kind).stop_reasons), None
        )
        key = len(events) - 1 if index is None else index, stop.reason
        previous = causes.get(key, stop)
        causes[key] = TravelStop(
            stop.reason,
            previous.is_halt or stop.is_halt,
            " ".join(dict.fromkeys(filter(None, (previous.detail, stop.detail)))),
            override_options=stop.override_options,
            event_index=key[0],
        )
    ordered_causes = [causes[key] for key in sorted(causes, key=lambda key: key[0])]
    assigned_options = {option for cause in ordered_causes for option in cause.override_options}
    if other_options := tuple(option for option in override_options if option not in assigned_options):
        last_cause = ordered_causes[-1]
        ordered_causes[-1] = replace(last_cause, override_options=(*last_cause.override_options, *other_options))
    return tuple(ordered_causes)
