"""Tests for file locks, database URIs, file modes and symlinks."""

import os
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path, PureWindowsPath

import pytest

from app.campaign.campaign import Campaign
from app.campaign.house_rules import read_toml
from app.storage import backups, campaign_file
from app.storage.atomic_write import write_atomically
from maps.edit.images import read_image
from maps.errors import UserError
from maps.formats import read_map
from tests.campaigns import snapshot_campaign

posix_only = pytest.mark.skipif(os.name != "posix", reason="requires POSIX locks, modes and symlinks")
LOCK_SCRIPT = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')"
READERS = {
    "backup": lambda path: backups.create_backup(path, datetime(2030, 1, 1)),
    "is_campaign": campaign_file.is_campaign_file,
    "second connection": lambda path: Campaign(path).close(),
    "map import": read_map,
    "picture import": read_image,
    "house rules import": read_toml,
}


@posix_only
@pytest.mark.parametrize("reader", READERS)
def test_reading_open_file_preserves_write_lock(campaign, reader):
    with campaign._file.begin_write_transaction():
        with suppress(UserError):
            READERS[reader](campaign.path)
        result = subprocess.run([sys.executable, "-c", LOCK_SCRIPT, campaign.path], capture_output=True, text=True)
    assert "database is locked" in result.stderr


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (r"\\server\share\My game.hexwend", "file:////server/share/My%20game.hexwend"),
        (r"C:\Games\50% #1.hexwend", "file:///C:/Games/50%25%20%231.hexwend"),
    ],
)
def test_windows_path_uri_has_no_authority(path, expected):
    assert campaign_file.build_database_uri(PureWindowsPath(path)) == expected


@posix_only
def test_sqlite_accepts_unc_path_uri(campaign):
    # POSIX resolves //tmp/name as /tmp/name, so a local file can stand in for a UNC path.
    uri = campaign_file.build_database_uri(PureWindowsPath(f"/{campaign.path}"))
    with closing(sqlite3.connect(f"{uri}?mode=rw", uri=True)) as connection:
        assert connection.execute("PRAGMA application_id").fetchone() == (campaign_file.APPLICATION_ID,)


@posix_only
def test_file_name_with_uri_syntax_opens(campaign, tmp_path):
    campaign.save_copy(path := tmp_path / "é 50%25 #1?mode=ro.hexwend")
    with closing(Campaign(path)) as copy:
        assert snapshot_campaign(copy) == snapshot_campaign(campaign)


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_atomic_write_preserves_mode_and_symlink(tmp_path, mode):
    target, link = tmp_path / "target", tmp_path / "link.md"
    target.write_text("old")
    target.chmod(mode)
    link.symlink_to(Path("target"))
    with write_atomically(link) as temporary_path:
        assert (temporary_path.suffix, temporary_path.stat().st_mode & 0o077 & ~mode) == (".md", 0)
        temporary_path.write_text("new")
    assert (link.is_symlink(), target.read_text(), stat.S_IMODE(target.stat().st_mode)) == (True, "new", mode)


@posix_only
def test_atomic_write_rejects_special_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "link.md").symlink_to("pipe")
    with pytest.raises(UserError, match="not a regular file"), write_atomically(tmp_path / "link.md"):
        pass
    assert (tmp_path / "pipe").is_fifo()
