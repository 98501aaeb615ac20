import hashlib
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from app.campaign import recovery
from app.campaign.campaign import Campaign
from app.campaign.creation import create_sample_campaign
from app.storage import backups, directories
from maps.errors import UserError
from tests.campaign.test_conflicts import remove_revision, write_note

START_TIME = datetime(2030, 1, 1, 20)


def edit_campaign_and_create_backup(path, minute):
    with closing(Campaign(path)) as campaign:
        write_note(campaign, f"minute {minute}")
    backups.create_backup(path, START_TIME + timedelta(minutes=minute))


def list_backup_minutes(path):
    return [(backup.timestamp - START_TIME).seconds // 60 for backup in backups.list_backups(path)]


@pytest.fixture
def campaign_path(campaign):
    campaign.close()
    return campaign.path


def test_backups_are_associated_with_moved_file_instead_of_path(campaign_path, tmp_path):
    edit_campaign_and_create_backup(campaign_path, 1)
    (tmp_path / "archive").mkdir()
    moved_path = campaign_path.rename(tmp_path / "archive" / "renamed.hexwend")
    assert list_backup_minutes(moved_path) == [1]
    create_sample_campaign(campaign_path, seed=1)
    edit_campaign_and_create_backup(campaign_path, 2)
    edit_campaign_and_create_backup(moved_path, 3)
    assert (list_backup_minutes(moved_path), list_backup_minutes(campaign_path)) == ([3, 1], [2])
    moved_path.write_bytes(b"")
    assert list_backup_minutes(moved_path) == [3, 1]


@pytest.mark.parametrize("remaining_size", [0, 9000])
def test_backups_are_found_after_file_is_renamed_and_truncated(campaign_path, tmp_path, remaining_size):
    edit_campaign_and_create_backup(campaign_path, 1)
    unrelated_path = tmp_path / "unrelated.hexwend"
    unrelated_path.write_bytes(b"")
    moved_path = campaign_path.rename(tmp_path / "renamed.hexwend")
    os.truncate(moved_path, remaining_size)
    assert (list_backup_minutes(moved_path), list_backup_minutes(unrelated_path)) == ([1], [])


def test_backups_are_found_for_file_with_new_inode_and_corrupt_header(campaign_path, tmp_path):
    edit_campaign_and_create_backup(campaign_path, 1)
    moved_path = tmp_path / "moved.hexwend"
    moved_path.write_bytes(bytes(100) + campaign_path.read_bytes()[100:])
    campaign_path.unlink()
    assert list_backup_minutes(moved_path) == [1]


def test_copy_does_not_rotate_backups_of_original(campaign_path, tmp_path):
    edit_campaign_and_create_backup(campaign_path, 1)
    copy_path = shutil.copyfile(campaign_path, tmp_path / "copy.hexwend")
    for minute in range(2, 9):
        edit_campaign_and_create_backup(copy_path, minute)
    assert (list_backup_minutes(campaign_path), list_backup_minutes(copy_path)) == ([1], [8, 7, 6, 5, 4])


def test_legacy_backups_are_listed_and_follow_rename(campaign_path, tmp_path):
    remove_revision(campaign_path)
    directory = (
        directories.ensure_data_directory()
        / "Backups"
        / f"test {hashlib.sha256(bytes(campaign_path.resolve())).hexdigest()[:8]}"
    )
    directory.mkdir(parents=True)
    shutil.copyfile(campaign_path, directory / "2030-01-01 20.00.00.hexwend")
    assert list_backup_minutes(campaign_path) == [0]
    backups.create_backup(campaign_path, START_TIME + timedelta(minutes=1))
    moved_path = campaign_path.rename(tmp_path / "renamed.hexwend")
    edit_campaign_and_create_backup(moved_path, 2)
    assert list_backup_minutes(moved_path) == [2, 1, 0]


def test_backup_depends_on_content_instead_of_mtime(campaign_path):
    edit_campaign_and_create_backup(campaign_path, 1)
    backups.create_backup(campaign_path, START_TIME + timedelta(minutes=2))
    with closing(Campaign(campaign_path)) as campaign:
        write_note(campaign, "synchronized with an old mtime")
    os.utime(campaign_path, (0, 0))
    backups.create_backup(campaign_path, START_TIME + timedelta(minutes=3))
    assert list_backup_minutes(campaign_path) == [3, 1]


def test_corrupt_file_is_not_backed_up(campaign_path):
    edit_campaign_and_create_backup(campaign_path, 1)
    with closing(Campaign(campaign_path)) as campaign:
        write_note(campaign, "newer")
    campaign_path.write_bytes(campaign_path.read_bytes()[:-4096] + b"\xff" * 4096)
    with pytest.raises(UserError, match="damaged"):
        backups.create_backup(campaign_path, START_TIME + timedelta(minutes=2))
    assert list_backup_minutes(campaign_path) == [1]


def test_restorable_backup_is_newest_valid_backup(campaign_path):
    edit_campaign_and_create_backup(campaign_path, 1)
    edit_campaign_and_create_backup(campaign_path, 2)
    newest_backup, older_backup = backups.list_backups(campaign_path)
    with closing(sqlite3.connect(newest_backup.path)) as connection, connection:
        connection.execute("UPDATE records SET json = '-1' WHERE key LIKE '%turn_number'")
    assert recovery.find_restorable_backup(campaign_path) == older_backup
