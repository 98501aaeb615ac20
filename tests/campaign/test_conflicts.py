"""Tests for a campaign file that is replaced or overwritten while open."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from app.campaign.campaign import Campaign
from app.campaign.creation import create_sample_campaign
from app.storage import directories
from app.storage.campaign_file import ConcurrentModificationError
from maps.model.changes import RecordChange
from maps.model.records import Note
from rules.model.orders import Depart, Proceed
from tests.builders import parse_coordinate
from tests.campaigns import snapshot_campaign


def write_note(campaign, text):
    campaign.apply_changes("Note", [RecordChange("1", "notes", "1", Note(campaign.state.believed_coordinate, text))])


def play_turns(campaign, turn_count=5):
    campaign.execute_order("Journey", Depart(parse_coordinate(campaign.world, "1305")))
    for _ in range(turn_count - 1):
        campaign.execute_order("Journey", Proceed(), merge_with_previous=True)


def read_contents(path):
    with closing(Campaign(path)) as campaign:
        return snapshot_campaign(campaign)


def list_conflict_copies(directory):
    return list(directory.glob("*conflict*.hexwend"))


def remove_revision(path):
    """Delete the revision record from the campaign at `path`, to simulate a file from the first release."""
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("DELETE FROM records WHERE kind = 'file'")


def overwrite_with_same_mtime(source, target):
    status = target.stat()
    shutil.copyfile(source, target)
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.fixture(params=[os.replace, shutil.copyfile, overwrite_with_same_mtime])
def replace_file(request):
    return request.param


@pytest.mark.parametrize("trigger", ["write", "undo", "refresh", "close"])
@pytest.mark.parametrize("incoming", ["older", "diverged", "unrelated", "truncated"])
def test_conflict_preserves_both_versions(campaign, tmp_path, replace_file, incoming, trigger):
    path, incoming_path, initial_contents = campaign.path, tmp_path / "incoming", snapshot_campaign(campaign)
    campaign.save_copy(incoming_path)
    play_turns(campaign)
    if incoming == "diverged":
        # Equally many commits give both files the same SQLite change counter.
        with closing(Campaign(incoming_path)) as other_campaign:
            for index in range(5):
                write_note(other_campaign, f"other {index}")
    elif incoming == "unrelated":
        create_sample_campaign(incoming_path, seed=1)
    elif incoming == "truncated":
        os.truncate(incoming_path, 9000)
    incoming_bytes, expected = incoming_path.read_bytes(), snapshot_campaign(campaign)
    replace_file(incoming_path, path)

    if trigger == "write":
        write_note(campaign, "after the replacement")
        campaign.undo_changes()
    elif trigger == "undo":
        campaign.undo_changes()
        campaign.redo_changes()
    elif trigger == "refresh":
        campaign.reload_file_if_changed()
    campaign.close()

    [conflict] = campaign.pop_conflicts()
    assert (conflict.original_path, [conflict.copy_path]) == (path, list_conflict_copies(tmp_path))
    assert path.read_bytes() == incoming_bytes
    with closing(Campaign(conflict.copy_path)) as copy:
        assert snapshot_campaign(copy) == expected
        copy.undo_changes()
        assert snapshot_campaign(copy) == initial_contents


def test_descendant_revision_is_reloaded(campaign, tmp_path, replace_file):
    campaign.save_copy(incoming_path := tmp_path / "incoming")
    with closing(Campaign(incoming_path)) as other_campaign:
        play_turns(other_campaign)
        expected = snapshot_campaign(other_campaign)
    replace_file(incoming_path, campaign.path)
    assert campaign.reload_file_if_changed()
    assert snapshot_campaign(campaign) == expected
    write_note(campaign, "continued")
    assert read_contents(tmp_path / "test.hexwend") == snapshot_campaign(campaign)
    assert not list_conflict_copies(tmp_path)


def test_identical_copy_causes_no_conflict(campaign, tmp_path, replace_file):
    campaign.save_copy(tmp_path / "incoming")
    replace_file(tmp_path / "incoming", campaign.path)
    write_note(campaign, "continued")
    assert read_contents(tmp_path / "test.hexwend") == snapshot_campaign(campaign)
    assert not list_conflict_copies(tmp_path)


@pytest.mark.parametrize("has_revision", [True, False])
def test_undo_by_second_writer_is_reloaded(campaign, tmp_path, has_revision):
    play_turns(campaign)
    campaign.close()
    if not has_revision:
        remove_revision(campaign.path)
    with closing(Campaign(campaign.path)) as first_writer, closing(Campaign(campaign.path)) as second_writer:
        second_writer.undo_changes()
        with pytest.raises(ConcurrentModificationError):
            write_note(first_writer, "stale")
        write_note(first_writer, "current")
        assert second_writer.reload_file_if_changed()
        assert snapshot_campaign(second_writer) == snapshot_campaign(first_writer)
    assert not list_conflict_copies(tmp_path)


def test_files_without_revision_are_compared_by_content(campaign, tmp_path):
    campaign.save_copy(older_path := tmp_path / "older")
    play_turns(campaign)
    expected = snapshot_campaign(campaign)
    campaign.close()
    remove_revision(older_path)
    remove_revision(campaign.path)
    with closing(Campaign(campaign.path)) as reopened:
        shutil.copyfile(older_path, campaign.path)
        reopened.reload_file_if_changed()
    assert [read_contents(path) for path in list_conflict_copies(tmp_path)] == [expected]


def test_descendant_with_invalid_record_causes_conflict(campaign, tmp_path):
    expected = snapshot_campaign(campaign)
    with closing(Campaign(campaign.path)) as other_campaign:
        write_note(other_campaign, "other")
    with closing(sqlite3.connect(campaign.path)) as connection, connection:
        connection.execute("UPDATE records SET json = '{' WHERE kind = 'notes'")
    assert not campaign.reload_file_if_changed()
    assert [read_contents(path) for path in list_conflict_copies(tmp_path)] == [expected]


def test_conflict_copy_falls_back_to_campaigns_directory(campaign, tmp_path, monkeypatch):
    original_touch = type(tmp_path).touch

    def touch_or_deny_access(path, *arguments, **options):
        if path.parent == tmp_path:
            raise PermissionError(13, "Permission denied")
        original_touch(path, *arguments, **options)

    monkeypatch.setattr(type(tmp_path), "touch", touch_or_deny_access)
    expected = snapshot_campaign(campaign)
    os.truncate(campaign.path, 0)
    campaign.close()
    assert [read_contents(path) for path in list_conflict_copies(directories.ensure_campaigns_directory())] == [
        expected
    ]
