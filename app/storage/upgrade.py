"""Migrating a campaign file in place when it is opened, and keeping the original among its backups."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from app.storage import codec, directories
from app.storage.campaign_file import (
    FORMAT_VERSION,
    SUFFIX,
    CampaignFile,
    CorruptFileError,
    connect_database,
    copy_database,
)
from app.storage.migrations.runner import is_file_replaceable, migrate_file
from app.storage.replay import Replay
from app.storage.revision import read_revision
from rules.model.events import Event

BACKUP_TIMESTAMP_FORMAT = "%Y-%m-%d %H.%M.%S"
ORIGINAL_BACKUP_LABEL = "(format 1)"
"""Marks the backup directories that hold files from before their migration. They are never rotated."""
_RANGE_ERROR_TYPES = {"greater_than", "greater_than_equal", "less_than", "less_than_equal"}


def upgrade_file(path: Path, validate_records: Callable[[Path], None]) -> None:
    """Migrate the file at `path` if it has an older format and is writable.

    `validate_records` receives the path of the converted copy, and must raise `UserError` if its records do not load.
    """

    def validate_copy(copy_path: Path) -> None:
        try:
            validate_records(copy_path)
        except CorruptFileError as error:
            raise CorruptFileError(path) from error
        with closing(connect_database(copy_path)) as connection:
            validate_history(connection)

    with closing(CampaignFile(path, convert=False)) as file:
        if file.stored_version == FORMAT_VERSION or not is_file_replaceable(path):
            return
    with file.translate_read_errors():
        migrate_file(
            path,
            connect=connect_database,
            convert=file.convert_database,
            validate=validate_copy,
            back_up=partial(_back_up_original_file, path),
        )


def validate_history(connection: sqlite3.Connection) -> None:
    """Deserialize every history entry, replay and journal event of `connection`, raising if one is malformed.

    Call this inside `CampaignFile.translate_read_errors`.
    """
    for inverse_changes, replay in connection.execute("SELECT inverse_changes, replay FROM history"):
        with _ignore_range_errors():
            codec.load_changes(inverse_changes)
        if replay:
            with _ignore_range_errors():
                Replay.from_json(replay)
    for (text,) in connection.execute("SELECT json FROM journal"):
        with _ignore_range_errors():
            codec.get_adapter(Event).validate_json(text, extra="forbid")


@contextmanager
def _ignore_range_errors() -> Iterator[None]:
    # The first release saved values without validation. One that is only in the history must not block opening.
    try:
        yield
    except ValidationError as error:
        if any(detail["type"] not in _RANGE_ERROR_TYPES for detail in error.errors()):
            raise


def _back_up_original_file(path: Path, source: sqlite3.Connection) -> None:
    directory_name = f"{path.stem} {ORIGINAL_BACKUP_LABEL} {read_revision(source).campaign_id}"
    directory = directories.get_data_directory() / "Backups" / directory_name
    directory.mkdir(parents=True, exist_ok=True)
    timestamp = datetime.now()
    while (backup_path := directory / f"{timestamp:{BACKUP_TIMESTAMP_FORMAT}}{SUFFIX}").exists():
        timestamp += timedelta(seconds=1)
    copy_database(source, backup_path)
