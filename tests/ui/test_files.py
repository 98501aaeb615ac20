import os
import shutil
import threading
import time
from contextlib import closing
from datetime import datetime

import pytest
from PySide6.QtCore import Qt

from app.campaign.campaign import Campaign
from app.campaign.creation import create_sample_campaign
from app.storage import backups, directories
from app.ui.framework.file_controller import get_recent_paths
from app.ui.main import create_window_with_initial_campaign
from maps.errors import UserError
from tests.campaign.test_conflicts import write_note
from tests.campaigns import snapshot_campaign
from tests.ui.window_driver import WindowDriver


def answer_next_dialog(driver, button_text):
    """Click `button_text` in the next message box. Return a list that receives the box's text."""
    messages = []
    driver.handle_next_dialog(
        lambda message_box: (messages.append(message_box.text()), driver.click_button(button_text, message_box))
    )
    return messages


@pytest.fixture
def overwritten_path(driver, tmp_path):
    """Reveal a hex, overwrite the campaign file with an older copy, and return the file's path."""
    path = driver.campaign.path
    driver.campaign.save_copy(tmp_path / "older")
    driver.press_keys("R")
    driver.click_map("1010")
    shutil.copyfile(tmp_path / "older", path)
    return path


@pytest.mark.parametrize("trigger", ["write", "timer", "close"])
def test_overwritten_file_is_reported_and_both_versions_are_preserved(
    driver, overwritten_path, qtbot, tmp_path, trigger
):
    messages = answer_next_dialog(driver, "OK" if trigger == "close" else "Continue")
    if trigger == "write":
        driver.click_map("1510")
    elif trigger == "close":
        driver.press_keys("Ctrl+Q")
    qtbot.waitUntil(lambda: bool(messages), timeout=20_000)
    copy_path = driver.campaign.path
    assert copy_path != overwritten_path
    assert overwritten_path.name in messages[0] and copy_path.name in messages[0]
    assert overwritten_path.read_bytes() == (tmp_path / "older").read_bytes()
    assert get_recent_paths()[:2] == [copy_path, overwritten_path]
    assert copy_path.stem in driver.window.windowTitle()
    with closing(Campaign(copy_path)) as conflict_copy:
        assert snapshot_campaign(conflict_copy) == snapshot_campaign(driver.campaign)
        assert conflict_copy.undo_entry.id == (2 if trigger == "write" else 1)


def test_conflict_dialog_opens_external_version(driver, overwritten_path, qtbot):
    answer_next_dialog(driver, "Open the other")
    driver.click_map("1510")
    qtbot.waitUntil(lambda: driver.campaign.path == overwritten_path, timeout=20_000)
    assert driver.campaign.undo_entry is None


def test_closing_window_joins_backup_thread(driver, monkeypatch):
    create_backup = backups.create_backup
    monkeypatch.setattr(backups, "create_backup", lambda *arguments: (time.sleep(0.2), create_backup(*arguments)))
    driver.press_keys("Ctrl+Q")
    assert "backup" not in [thread.name for thread in threading.enumerate()]
    assert backups.list_backups(driver.campaign.path)


def test_corrupt_file_argument_offers_backup_restore(qtbot, themed_app):
    create_sample_campaign(path := directories.ensure_campaigns_directory() / "Saga.hexwend", seed=1)
    backups.create_backup(path, datetime(2030, 1, 1))
    os.truncate(path, 9000)
    window = create_window_with_initial_campaign(path)
    qtbot.addWidget(window)
    messages = answer_next_dialog(WindowDriver(window, qtbot), "Restore the backup")
    qtbot.waitUntil(lambda: window.view_model.campaign.path.stem == "Saga (restored from 2030-01-01)", timeout=20_000)
    window.close()
    window.view_model.campaign.close()
    assert "Saga.hexwend is damaged" in messages[0]


def test_corrupt_file_argument_without_backup_raises_user_error(themed_app):
    create_sample_campaign(path := directories.ensure_campaigns_directory() / "Saga.hexwend", seed=1)
    os.truncate(path, 9000)
    with pytest.raises(UserError, match="damaged"):
        create_window_with_initial_campaign(path)


@pytest.mark.parametrize("key", [Qt.Key.Key_Space, Qt.Key.Key_Return])
def test_travel_shortcut_in_conflict_dialog_keeps_open_version(driver, overwritten_path, qtbot, key):
    messages = []
    driver.handle_next_dialog(
        lambda message_box: (messages.append(message_box.text()), qtbot.keyClick(message_box.focusWidget(), key))
    )
    driver.click_map("1510")
    qtbot.waitUntil(lambda: bool(messages), timeout=20_000)
    assert "conflict copy" in driver.campaign.path.name


def test_external_descendant_revision_is_loaded_before_next_edit(driver, qtbot, tmp_path):
    path, incoming_path = driver.campaign.path, tmp_path / "incoming.hexwend"
    driver.campaign.save_copy(incoming_path)
    with closing(Campaign(incoming_path)) as incoming_campaign:
        write_note(incoming_campaign, "Played on another computer")
        expected_contents = snapshot_campaign(incoming_campaign)
    incoming_path.replace(path)
    qtbot.waitUntil(lambda: driver.campaign.undo_entry is not None, timeout=10_000)
    assert (driver.campaign.path, snapshot_campaign(driver.campaign)) == (path, expected_contents)
    driver.press_keys("R")
    driver.click_map("1010")
    assert driver.campaign.undo_entry.id == 2
