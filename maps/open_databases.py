"""The database files that this process has open.

Closing any descriptor of a file releases all of the process's POSIX locks on it. Code that reads a user-supplied path
therefore calls `reject_open_database` first, and leaves these files to SQLite.
"""

from pathlib import Path
from threading import Lock
from weakref import WeakKeyDictionary

from maps.errors import UserError

_file_ids: WeakKeyDictionary[object, tuple[int, int]] = WeakKeyDictionary()
_lock = Lock()


def register_database(owner: object, path: Path) -> None:
    """Record that `owner` has the database at `path` open, replacing any earlier registration of `owner`."""
    with _lock:
        _file_ids[owner] = _get_file_id(path)


def unregister_database(owner: object) -> None:
    with _lock:
        _file_ids.pop(owner, None)


def is_database_open(path: Path) -> bool:
    try:
        with _lock:
            return _get_file_id(path) in _file_ids.values()
    except OSError:
        return False


def reject_open_database(path: Path) -> None:
    if is_database_open(path):
        raise UserError(f"{path.name} is the open campaign. Choose another file.")


def _get_file_id(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
