"""The campaign ID of a file and the version vector of its commits."""

import hashlib
import re
import secrets
import sqlite3
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Self

from pydantic import StringConstraints

from app.storage import codec
from maps.open_databases import is_database_open

FILE_RECORDS = "file"
"""The kind of record that describes the file itself. It is not part of the undo history."""
MAX_WRITER_COUNT = 40
_MAX_SEARCH_BYTES = 256 << 20
_CONTENT_QUERIES = (
    "SELECT * FROM records ORDER BY map, kind, key",
    "SELECT * FROM chunks ORDER BY map, layer, q, r",
    "SELECT * FROM {image_table} ORDER BY key",
    "SELECT * FROM history ORDER BY id",
    "SELECT * FROM journal ORDER BY id",
    "SELECT * FROM head",
)


@dataclass(frozen=True, slots=True)
class Revision:
    campaign_id: Annotated[str, StringConstraints(pattern="^[0-9a-f]{12}$")]
    commit_counts: dict[str, int] = field(default_factory=dict)
    """A version vector: the commits of each recent writer by its ID, the latest writer last."""

    def add_commit(self, writer_id: str) -> Self:
        """Return the revision that follows a commit by `writer_id`."""
        counts = dict(self.commit_counts)
        counts[writer_id] = counts.pop(writer_id, 0) + 1
        return type(self)(self.campaign_id, dict(list(counts.items())[-MAX_WRITER_COUNT:]))

    def is_descendant_of(self, ancestor: Self) -> bool:
        """Return whether this revision was reached from `ancestor` by one or more commits."""
        if self.campaign_id != ancestor.campaign_id or self == ancestor:
            return False
        # A writer's commits are linear, so containing the last commit of `ancestor` implies containing all.
        last_commit = list(ancestor.commit_counts.items())[-1:]
        return all(self.commit_counts.get(writer_id, 0) >= count for writer_id, count in last_commit)


def generate_id() -> str:
    return secrets.token_hex(6)


def read_revision_json(connection: sqlite3.Connection) -> str | None:
    query = "SELECT json FROM records WHERE (map, kind, key) = ('', ?, 'revision')"
    row = connection.execute(query, (FILE_RECORDS,)).fetchone()
    return row[0] if row else None


def read_revision(connection: sqlite3.Connection) -> Revision:
    """Return the revision stored in `connection`.

    If there is none, the campaign ID is a content hash, so that every process derives the same ID.
    """
    text = read_revision_json(connection)
    if text is None:
        return Revision(hash_database_content(connection)[:12])
    revision: Revision = codec.get_adapter(Revision).validate_json(text, extra="forbid")
    return revision


def search_campaign_id(path: Path) -> str | None:
    """Search the raw bytes of the file at `path` for a campaign ID, and return it.

    Return `None` if none is found, if the file cannot be read, or if this process has it open as a database.
    """
    with suppress(OSError):
        if path.is_file() and not is_database_open(path):
            with path.open("rb") as file:
                data = file.read(min(path.stat().st_size, _MAX_SEARCH_BYTES))
            if match := re.search(rb'revision\{"campaign_id":"([0-9a-f]{12})"', data):
                return match[1].decode()
    return None


def write_revision(connection: sqlite3.Connection, revision: Revision) -> None:
    text = codec.get_adapter(Revision).dump_json(revision).decode()
    connection.execute("REPLACE INTO records VALUES ('', ?, 'revision', ?)", (FILE_RECORDS, text))


def hash_database_content(connection: sqlite3.Connection) -> str:
    """Return a hash of all rows, independent of their layout in the file."""
    digest = hashlib.sha256()
    image_table = "pictures" if connection.execute("PRAGMA user_version").fetchone()[0] == 1 else "images"
    for query in _CONTENT_QUERIES:
        for row in connection.execute(query.format(image_table=image_table)):
            for value in row:
                data = value if isinstance(value, bytes) else str(value).encode()
                digest.update(b"%d:" % len(data))
                digest.update(data)
    return digest.hexdigest()
