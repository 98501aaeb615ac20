import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from app.campaign.campaign import Campaign
from app.storage import backups
from app.storage.campaign_file import SaveError
from maps.errors import UserError
from maps.model.changes import RecordChange
from maps.model.records import Note
from tests.campaigns import snapshot_campaign


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def overwrite_bytes(path, offset, data):
    content = path.read_bytes()
    path.write_bytes(content[:offset] + data + content[offset + len(data) :])


def write_foreign_database(path):
    path.unlink()
    run_sql(path, "PRAGMA journal_mode = WAL; CREATE TABLE songs (title)")


@pytest.mark.parametrize(
    ("corrupt_file", "expected_message"),
    [
        (lambda path: path.write_text("0101 forest"), "not a Hexwend campaign"),
        (lambda path: path.write_bytes(b""), "not a Hexwend campaign"),
        (write_foreign_database, "not a Hexwend campaign"),
        (lambda path: run_sql(path, "PRAGMA user_version = 99"), "newer Hexwend"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: overwrite_bytes(path, 4096, b"\xff" * 9000), "damaged"),
        (lambda path: run_sql(path, "UPDATE records SET json = '{' WHERE kind = 'places'"), "damaged"),
        (lambda path: run_sql(path, "UPDATE chunks SET cells = x'00'"), "damaged"),
        (lambda path: run_sql(path, "DELETE FROM records WHERE key = 'party/1/position'"), "damaged"),
        (lambda path: run_sql(path, "CREATE TRIGGER t AFTER UPDATE ON head BEGIN DELETE FROM chunks; END"), "damaged"),
    ],
)
def test_invalid_file_is_rejected_and_unmodified(campaign, corrupt_file, expected_message):
    campaign.close()
    corrupt_file(campaign.path)
    expected = {path: path.read_bytes() for path in campaign.path.parent.iterdir()}
    with pytest.raises(UserError, match=expected_message):
        Campaign(campaign.path)
    assert {path: path.read_bytes() for path in campaign.path.parent.iterdir()} == expected


def write_note(campaign, text):
    campaign.apply_changes("Note", [RecordChange("1", "notes", "1", Note(campaign.state.believed_coordinate, text))])


def test_full_disk_rolls_back_and_allows_saving_copy(campaign, tmp_path):
    expected = snapshot_campaign(campaign)
    campaign._file.connection.execute("PRAGMA max_page_count = 1")
    with pytest.raises(SaveError, match="full"):
        write_note(campaign, "long " * 100_000)
    assert snapshot_campaign(campaign) == expected
    campaign.save_copy(tmp_path / "copy.hexwend")
    with closing(Campaign(tmp_path / "copy.hexwend")) as copy:
        assert snapshot_campaign(copy) == expected
        assert copy.undo_entry == campaign.undo_entry


def test_deleted_file_raises_save_error_and_allows_saving_copy(campaign, tmp_path):
    expected = snapshot_campaign(campaign)
    campaign.path.unlink()
    with pytest.raises(SaveError, match="moved or deleted"):
        write_note(campaign, "lost?")
    campaign.save_copy(tmp_path / "copy.hexwend")
    with closing(Campaign(tmp_path / "copy.hexwend")) as copy:
        assert snapshot_campaign(copy) == expected


def test_backups_rotate_by_age_and_restore_to_new_file(campaign):
    start_time = datetime(2030, 1, 1, 20)
    for day in range(45):
        write_note(campaign, f"day {day}")
        backups.create_backup(campaign.path, start_time + timedelta(days=day))
    retained_backups = backups.list_backups(campaign.path)
    # The last ten days, and the last of January.
    assert [(backup.timestamp - start_time).days for backup in retained_backups] == [*range(44, 34, -1), 30]
    with closing(Campaign(backups.restore_backup(retained_backups[-1], campaign.path))) as restored:
        assert restored.map.notes["1"].text == "day 30"
    assert campaign.map.notes["1"].text == "day 44"
