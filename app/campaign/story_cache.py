"""A cache of story events, so that rebuilding the story after a Turn formats only the new journal entries."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from app.campaign.story_events import StoryEvent, iter_story_events
from app.storage.history import JournalEntry
from app.storage.records import JournalAnnotation
from maps.model.world import World

_MAX_CACHED_ENTRIES = 2000


class _CachedEntry(NamedTuple):
    entry: JournalEntry
    annotation: JournalAnnotation | None
    story_events: tuple[StoryEvent, ...]


class StoryEventCache:
    def __init__(self) -> None:
        self._cached_entries: dict[int, _CachedEntry] = {}
        self._format_key: object = None

    def iter_events(
        self,
        entries: Iterable[JournalEntry],
        annotations: Mapping[str, JournalAnnotation],
        world: World,
        for_players: bool,
    ) -> Iterator[StoryEvent]:
        """Yield the story events of `entries`, reformatting an entry only if it or its annotation has changed.

        The cache is cleared if `for_players` or a map's `info`, which determines the coordinate format, has changed.
        """
        format_key = for_players, {key: game_map.info for key, game_map in world.maps.items()}
        if format_key != self._format_key or len(self._cached_entries) > _MAX_CACHED_ENTRIES:
            self._format_key, self._cached_entries = format_key, {}
        for entry in entries:
            annotation, cached = annotations.get(str(entry.id)), self._cached_entries.get(entry.id)
            # An ID is reused after an undo, so entries are compared by identity.
            if not (cached and cached.entry is entry and cached.annotation == annotation):
                story_events = tuple(iter_story_events(entry, annotation, world, for_players))
                cached = self._cached_entries[entry.id] = _CachedEntry(entry, annotation, story_events)
            yield from cached.story_events
