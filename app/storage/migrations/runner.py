"""Atomic replacement of a database with its migrated version.

A crash leaves either the old or the new version intact.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from app.storage.atomic_write import write_atomically


def is_file_replaceable(path: Path) -> bool:
    """Return whether the file at `path` and its directory are writable. A read-only mode is respected even by root."""
    target = path.resolve()
    return all(os.access(entry, os.W_OK) and entry.stat().st_mode & 0o222 for entry in (target, target.parent))


def migrate_file(
    path: Path,
    *,
    connect: Callable[[Path], sqlite3.Connection],
    convert: Callable[[sqlite3.Connection, sqlite3.Connection], None],
    validate: Callable[[Path], None],
    back_up: Callable[[sqlite3.Connection], None],
) -> None:
    """Atomically replace the database at `path` with a converted copy, while holding its write lock.

    `convert(source, target)` fills a temporary database, `validate` receives that database's path, and
    `back_up(source)` saves the original. The file is not modified if a callback raises or another process replaces the
    file first.
    """
    original_status = path.stat()
    with ExitStack() as connections:
        # SQLite cannot back up from a connection that is in a write transaction, so the lock has its own.
        connections.enter_context(closing(connect(path))).execute("BEGIN IMMEDIATE")
        if not os.path.samestat(original_status, path.stat()):
            return
        source = connections.enter_context(closing(connect(path)))
        with write_atomically(path) as temporary_path:
            with closing(connect(temporary_path)) as target:
                convert(source, target)
            validate(temporary_path)
            back_up(source)
            if os.name == "nt":
                # Windows cannot replace an open file, which also protects it from other writers.
                connections.close()
