"""The allow-list filter that every player-visible event passes through."""

from rules.event_catalog import get_event_type
from rules.model.events import Event


def redact_event(event: Event, is_shown: bool = False) -> Event | None:
    """Return the players' copy of `event`, or `None` if it is secret or its kind is unknown.

    The copy has believed coordinates, only the data keys in `EventType.public_fields`, and no rolls or Pace. If
    `is_shown`, it also has the keys in `EventType.shown_fields`.
    """
    kind = get_event_type(event.kind).public_kind or event.kind
    event_type = get_event_type(kind)
    shown_fields = event_type.shown_fields if is_shown else ()
    if (event_type.public_fields is None and not shown_fields) or any(map(event.data.get, event_type.secret_keys)):
        return None
    data = {name: event.data[name] for name in (*(event_type.public_fields or ()), *shown_fields) if name in event.data}
    if "terrain" in data and "charted_terrain" in event.data:
        data["terrain"] = event.data["charted_terrain"]
    return Event(
        kind,
        event.minute,
        event.map,
        event.believed_coordinates,
        event.believed_coordinates,
        data,
        public=True,
        party_id=event.party_id,
    )
