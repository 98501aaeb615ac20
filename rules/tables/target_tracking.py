"""Keeps assignments attached to their targets when those are renamed, moved or deleted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from maps.model.changes import WORLD_SCOPE, Change, RecordChange
from maps.model.coordinates import Coordinate
from maps.model.records import Place
from maps.model.world import World
from rules.tables.assignments import TableAssignment, TableTarget, get_way_target_key
from rules.tables.changes import ASSIGNMENTS_TABLE
from rules.tables.library import TableLibrary

_TARGET_TABLES = frozenset({"places", "ways", "regions", "terrains", "maps"})


class AssignmentTracker:
    def __init__(self) -> None:
        self._detached_assignments: dict[Place, list[TableAssignment]] = {}
        """The assignments of deleted places by `_get_place_identity`, so that pasting a cut place restores them."""

    def build_changes(
        self, world: World, library: TableLibrary, changes: Sequence[Change], inverse_changes: Sequence[Change]
    ) -> list[RecordChange]:
        """Return the changes that keep the table assignments of `library` consistent with `changes`.

        Assignments are removed with their target, follow a renamed way, and are restored if a deleted place is added
        again. `changes` are already applied to `world`, and `inverse_changes` holds their inverses in the same order.
        """
        old_records = {
            (change.map, change.table, change.key): change.record
            for change in reversed(inverse_changes)
            if isinstance(change, RecordChange) and change.table in _TARGET_TABLES
        }
        if not old_records:
            return []
        removals: list[TableAssignment] = []
        additions: list[TableAssignment] = []
        deleted_places: set[Place] = set()
        for assignment in library.custom_assignments.values():
            target = assignment.target
            old_place = old_records.get((target.map, "places", target.key)) if target.kind == "place" else None
            if _has_target(world, target) and not (old_place and _is_deleted(changes, target)):
                continue
            removals.append(assignment)
            if old_place:
                identity = _get_place_identity(old_place)
                if identity not in deleted_places:
                    deleted_places.add(identity)
                    self._detached_assignments[identity] = []
                self._detached_assignments[identity].append(assignment)
            elif target.kind == "way" and target.map in world.maps:
                ways = world.maps[target.map].ways
                new_keys = {
                    get_way_target_key(ways[key])
                    for (map_key, table, key), old_way in old_records.items()
                    if (map_key, table) == (target.map, "ways") and old_way and key in ways
                    if get_way_target_key(old_way) == target.key
                }
                moved = (replace(assignment, target=replace(target, key=key)) for key in sorted(new_keys))
                additions += (candidate for candidate in moved if candidate.key not in library.custom_assignments)
        additions += self._iter_restored_assignments(changes, inverse_changes)
        for identity in deleted_places:
            if not (identity.name or identity.notes):
                # An anonymous place is indistinguishable from a new one.
                self._detached_assignments.pop(identity, None)
        return [
            *(RecordChange(WORLD_SCOPE, ASSIGNMENTS_TABLE, assignment.key, None) for assignment in removals),
            *(RecordChange(WORLD_SCOPE, ASSIGNMENTS_TABLE, assignment.key, assignment) for assignment in additions),
        ]

    def _iter_restored_assignments(
        self, changes: Sequence[Change], inverse_changes: Sequence[Change]
    ) -> Iterator[TableAssignment]:
        for change, inverse in zip(changes, inverse_changes, strict=True) if self._detached_assignments else ():
            match change, inverse:
                case RecordChange(map_key, "places", key, Place() as place), RecordChange(record=None):
                    for assignment in self._detached_assignments.pop(_get_place_identity(place), ()):
                        yield replace(assignment, target=TableTarget("place", key, map_key))


def _get_place_identity(place: Place) -> Place:
    return replace(place, coordinate=Coordinate(0, 0), leads_to=None)


def _is_deleted(changes: Sequence[Change], target: TableTarget) -> bool:
    """Return whether `changes` delete the place `target`, even if another place then reuses its key."""
    return RecordChange(target.map, "places", target.key, None) in changes


def _has_target(world: World, target: TableTarget) -> bool:
    game_map = world.maps.get(target.map)
    match target.kind:
        case "terrain_kind":
            return True
        case "terrain":
            return target.key in map(str, world.terrains)
        case "way":
            return game_map is not None and target.key in map(get_way_target_key, game_map.ways.values())
        case "place" | "region":
            return game_map is not None and target.key in game_map.get_table(f"{target.kind}s")
