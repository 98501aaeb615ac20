"""Reading a format 1 database, and copying its rows through `transforms` into a format 2 database."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from typing import Any

from app.storage.migrations import transforms
from app.storage.migrations.transforms import RecordKey

FORMAT_1_SCHEMA = (
    "CREATE TABLE records (map TEXT, kind TEXT, key TEXT, json TEXT, PRIMARY KEY (map, kind, key)) WITHOUT ROWID",
    "CREATE TABLE chunks (map TEXT, layer TEXT, q INTEGER, r INTEGER, cells BLOB, PRIMARY KEY (map, layer, q, r))",
    "CREATE TABLE pictures (key TEXT PRIMARY KEY, data BLOB)",
    "CREATE TABLE history (id INTEGER PRIMARY KEY, gesture INTEGER, label TEXT, flip BLOB, replay TEXT)",
    "CREATE TABLE journal (id INTEGER PRIMARY KEY, entry INTEGER, kind TEXT, json TEXT)",
    "CREATE INDEX journal_entry ON journal (entry)",
    "CREATE TABLE head (entry INTEGER)",
)
_MAX_HISTORY_ENTRY_BYTES = 256 << 20

_ChangeRow = list[Any]
"""`[map, kind, key, JSON text or None]` for a record, or `[map, layer, encoded cells]` for a layer."""


class _RecordConverter:
    """Converts change rows, and tracks the full state, house rules and regions at one position of the history."""

    def __init__(self) -> None:
        self._documents: dict[str, dict[str, Any]] = {"state": {}, "house_rules": {}}
        self._converted_records: dict[str, dict[RecordKey, Any]] = {"state": {}, "house_rules": {}}
        self._regions: dict[tuple[str, str], Any] = {}

    def convert_changes(self, rows: list[_ChangeRow]) -> list[_ChangeRow]:
        """Apply the format 1 changes in `rows`, and return the format 2 changes that have the same effect."""
        converted_rows: list[_ChangeRow] = []
        changed_kinds = set()
        for row in rows:
            if len(row) == 3:
                converted_rows.append([*transforms.convert_layer_key(row[0], row[1]), row[2]])
                continue
            map_key, kind, key, text = row
            value = None if text is None else json.loads(text)
            if kind == "regions":
                # The tables of regions share a namespace, and are converted together with those of the house rules.
                changed_kinds.add("house_rules")
                self._regions.pop((map_key, key), None)
                self._regions |= {} if value is None else {(map_key, key): value}
            if kind not in self._documents:
                for *record_key, record in transforms.convert_record(map_key, kind, key, value):
                    converted_rows.append([*record_key, None if record is None else _encode_json(record)])
                continue
            changed_kinds.add(kind)
            if text is None:
                self._documents[kind].pop(key, None)
            else:
                self._documents[kind][key] = value
        for kind in sorted(changed_kinds):
            removals, updates = self._diff_document(kind)
            # A record is removed before its map is, and is stored after its map exists.
            converted_rows = [*removals, *converted_rows, *updates]
        return converted_rows

    def _diff_document(self, kind: str) -> tuple[list[_ChangeRow], list[_ChangeRow]]:
        """Convert the records of `kind` to format 2, and return the (removals, updates) since the previous call.

        `kind` is "state" or "house_rules", and each is tracked separately.
        """
        document, previous = dict(self._documents[kind]), self._converted_records[kind]
        if kind == "state":
            current = transforms.convert_state(document)
        else:
            current = transforms.convert_house_rules(document, self._regions)
        self._converted_records[kind] = current
        removals: list[_ChangeRow] = [[*key, None] for key in previous if key not in current]
        changed_keys = (key for key in current if key not in previous or previous[key] != current[key])
        return removals, [[*key, _encode_json(current[key])] for key in changed_keys]


def copy_converted_rows(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    """Fill the empty format 2 tables of `target` from `source`. The caller writes the `file` records."""
    head_rows = [list(row) for row in source.execute("SELECT * FROM records WHERE kind IS NOT 'file'")]
    records = (row for row in _RecordConverter().convert_changes(head_rows) if row[3] is not None)
    target.executemany("INSERT INTO records VALUES (?, ?, ?, ?)", records)
    for map_key, layer, *chunk in source.execute("SELECT * FROM chunks"):
        target.execute(
            "INSERT INTO chunks VALUES (?, ?, ?, ?, ?)", (*transforms.convert_layer_key(map_key, layer), *chunk)
        )
    target.executemany("INSERT INTO images VALUES (?, ?)", source.execute("SELECT * FROM pictures"))
    target.executemany("INSERT INTO head VALUES (?)", source.execute("SELECT * FROM head"))
    target.executemany("INSERT INTO history VALUES (?, ?, ?, ?, ?)", _convert_history(source, head_rows))
    for line_id, entry_id, text in source.execute("SELECT id, entry, json FROM journal"):
        event = transforms.convert_event(json.loads(text))
        row = line_id, entry_id, event["kind"], _encode_json(event)
        target.execute("INSERT INTO journal VALUES (?, ?, ?, ?)", row)


def _convert_history(source: sqlite3.Connection, head_rows: list[_ChangeRow]) -> Iterator[tuple[Any, ...]]:
    """Yield each history row of `source` in format 2.

    Applied entries come first, newest to oldest, followed by undone entries, oldest to newest. `head_rows` are the
    file's current records.
    """
    for query in (
        "SELECT * FROM history WHERE id <= (SELECT entry FROM head) ORDER BY id DESC",
        "SELECT * FROM history WHERE id > (SELECT entry FROM head) ORDER BY id",
    ):
        converter = _RecordConverter()
        converter.convert_changes([row for row in head_rows if row[1] in ("state", "house_rules", "regions")])
        for entry_id, undo_group_id, label, data, replay in source.execute(query):
            changes = converter.convert_changes(_decode_changes(data))
            inverse_changes = zlib.compress(_encode_json(changes).encode(), 1)
            yield entry_id, undo_group_id, label, inverse_changes, _convert_replay(replay) if replay else None


def _convert_replay(text: str) -> str:
    class_name, order, answers = json.loads(text)
    return _encode_json([*transforms.convert_order(class_name, order), answers])


def _decode_changes(data: bytes) -> list[_ChangeRow]:
    decompressor = zlib.decompressobj()
    text = decompressor.decompress(data, _MAX_HISTORY_ENTRY_BYTES + 1)
    if not decompressor.eof:
        raise ValueError(f"a history entry is truncated or exceeds {_MAX_HISTORY_ENTRY_BYTES} bytes")
    return list(json.loads(text))


def _encode_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
