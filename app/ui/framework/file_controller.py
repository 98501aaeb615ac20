"""Opens, locks, backs up and copies the campaign file, and reports its save errors and conflicts."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from app.campaign import recovery
from app.campaign.campaign import Campaign
from app.campaign.creation import create_sample_campaign
from app.storage import backups, directories
from app.storage.campaign_file import SUFFIX, SaveError
from app.storage.tracked_file import Conflict
from app.ui.framework import preferences
from app.ui.framework.background_tasks import wait_for_task
from app.ui.framework.cards import Toast
from app.ui.framework.file_dialogs import CAMPAIGN_FILE_FILTER, prompt_for_save_path
from app.ui.framework.journey_controller import JourneyController
from app.ui.framework.view_model import CampaignViewModel
from app.ui.framework.widgets import show_message_box
from maps.errors import UserError
from rules.catalog import Definitions
from rules.model.state import RuleSetId

_MAX_RECENT_FILES = 10
_BACKUP_INTERVAL_MS = 20 * 60 * 1000
_CONFLICT_POLL_MS = 2000
_SAVE_ELSEWHERE_TEXT = "Save elsewhere…"
_BACKUP_LOCK = threading.Lock()


def get_recent_paths() -> list[Path]:
    return [Path(path) for path in preferences.get_preference("recent", [])]


def create_sample_file(rule_set_id: RuleSetId, definitions: Definitions = frozendict()) -> Path:
    """Write a new copy of the sample campaign to the campaigns directory and return its path."""
    path = directories.find_unused_path(directories.ensure_campaigns_directory(), "The Tolling Coast", SUFFIX)
    create_sample_campaign(path, None, rule_set_id, definitions)
    return path


class FileController(QObject):
    def __init__(
        self, parent: QWidget, view_model: CampaignViewModel, journey: JourneyController, toast: Toast
    ) -> None:
        super().__init__(parent)
        self._dialog_parent, self._view_model, self._journey, self._toast = parent, view_model, journey, toast
        self.open_file_handler: Callable[[Path], object] = self.open_campaign
        """The callback for a file that is dropped on the window or chosen with Open."""
        self._lock_file: QLockFile | None = None
        self._backup_threads: list[threading.Thread] = []
        self._unreported_conflicts: list[Conflict] = []
        self._view_model.save_failed.connect(
            lambda error_message: QTimer.singleShot(0, self, partial(self._on_save_failed, error_message))
        )
        self._backup_timer = QTimer(self, singleShot=True)
        self._backup_timer.timeout.connect(self._start_backup)
        # Until a conflict is detected, the overwritten version exists only in memory.
        self._conflict_timer = QTimer(self, interval=_CONFLICT_POLL_MS)
        self._conflict_timer.timeout.connect(self._poll_for_conflict)
        self._view_model.committed.connect(self._collect_conflicts)
        self._lock_and_monitor_campaign_file()

    def open_campaign(self, path: Path) -> None:
        self._journey.reset_travel()
        self._report_conflicts_before_close()
        try:
            campaign = wait_for_task(self._dialog_parent, "Opening the campaign…", partial(Campaign, path))
        except UserError as error:
            self.report_open_error(path, str(error))
            return
        if campaign:
            self._release_campaign()
            self._view_model.set_campaign(campaign)
            self._lock_and_monitor_campaign_file()

    def report_open_error(self, path: Path, error_message: str) -> None:
        """Show `error_message` for the campaign at `path`.

        If a backup can be opened, offer to restore the newest such backup.
        """
        backup = recovery.find_restorable_backup(path)
        if not backup:
            show_message_box(self._dialog_parent, error_message)
        elif show_message_box(
            self._dialog_parent, error_message, f"Restore the backup of {backup.timestamp:%d %B, %H:%M}"
        ):
            self.restore_backup(backup, path)

    def shut_down_campaign(self) -> None:
        """Report any conflict, back up the campaign, and wait until every backup thread has ended."""
        self._report_conflicts_before_close()
        self._release_campaign()
        self._conflict_timer.stop()
        self._backup_timer.stop()
        for thread in self._backup_threads:
            thread.join()

    def _poll_for_conflict(self) -> None:
        is_interacting = QApplication.activeModalWidget() or QApplication.mouseButtons() != Qt.MouseButton.NoButton
        if not is_interacting:
            # The next write reports the error.
            with suppress(UserError):
                self._view_model.campaign.poll_external_changes()
            self._collect_conflicts()

    def _collect_conflicts(self) -> None:
        if conflicts := self._view_model.campaign.pop_conflicts():
            self._unreported_conflicts += conflicts
            if self._lock_file:
                self._lock_file.unlock()
            self._lock_and_monitor_campaign_file()
            QTimer.singleShot(0, self, self._report_conflicts)

    def _report_conflicts(self) -> None:
        while self._unreported_conflicts:
            conflict = self._unreported_conflicts.pop(0)
            self._journey.pause_travel()
            # The dialog opens unprompted, so a Space or Return meant for the map must not change the campaign.
            text = conflict.format_message()
            if show_message_box(
                self._dialog_parent,
                text,
                "Open the other version",
                cancel_text="Continue with mine",
                is_reject_default=True,
            ):
                self.open_campaign(conflict.original_path)

    def _report_conflicts_before_close(self) -> None:
        try:
            self._view_model.campaign.handle_external_changes()
        except SaveError as error:
            if show_message_box(self._dialog_parent, str(error), _SAVE_ELSEWHERE_TEXT):
                self._prompt_and_save_campaign_copy()
        except UserError as error:
            self._view_model.message_posted.emit(str(error), True)
        self._collect_conflicts()
        while self._unreported_conflicts:
            show_message_box(self._dialog_parent, self._unreported_conflicts.pop(0).format_message())

    def _release_campaign(self) -> None:
        """Back up the current campaign, even if its file has been deleted, and release its lock file."""
        if self._view_model.campaign.path.exists():
            self._start_backup()
        else:
            self._back_up_deleted_campaign()
        if self._lock_file:
            self._lock_file.unlock()

    def _back_up_deleted_campaign(self) -> None:
        with self._report_backup_errors():
            recovery.create_recovery_backup(self._view_model.campaign, datetime.now())

    def _lock_and_monitor_campaign_file(self) -> None:
        path = self._view_model.campaign.path.resolve()
        preferences.set_preference(
            "recent",
            [str(recent_path) for recent_path in dict.fromkeys([path, *get_recent_paths()])][:_MAX_RECENT_FILES],
        )
        self._backup_timer.start(2000)
        self._conflict_timer.start()
        self._lock_file = QLockFile(
            str(directories.ensure_data_directory() / f"{hashlib.sha256(bytes(path)).hexdigest()[:12]}.lock")
        )
        self._lock_file.setStaleLockTime(0)
        if not self._lock_file.tryLock(0) and self._lock_file.error() == QLockFile.LockError.LockFailedError:
            QTimer.singleShot(0, self, self._show_file_locked_warning)
        if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
            self._toast.show_message(
                f"{path.name} is read-only. To play on, save a copy and open that.", True, is_persistent=True
            )

    def _show_file_locked_warning(self) -> None:
        text = (
            f"{self._view_model.campaign.path.name} is already open in another window. "
            "Both windows will change the same campaign, unless this one goes on in a copy."
        )
        if show_message_box(self._dialog_parent, text, _SAVE_ELSEWHERE_TEXT, cancel_text="Keep both open"):
            self._save_and_open_campaign_copy()

    def _on_save_failed(self, error_message: str) -> None:
        text = (
            f"{error_message}\n\n"
            "That last change was not made, and everything before it is kept. You can go on in a copy."
        )
        if not self._view_model.campaign.path.exists():
            self._back_up_deleted_campaign()
        if show_message_box(self._dialog_parent, text, _SAVE_ELSEWHERE_TEXT):
            self._save_and_open_campaign_copy()

    def _save_and_open_campaign_copy(self) -> None:
        if path := self._prompt_and_save_campaign_copy():
            self.open_campaign(path)

    def save_copy(self) -> None:
        if path := self._prompt_and_save_campaign_copy():
            self._view_model.show_message(f"Saved a copy as {path}.")

    def _prompt_and_save_campaign_copy(self) -> Path | None:
        campaign = self._view_model.campaign
        default_path = directories.find_unused_path(
            directories.ensure_campaigns_directory(), campaign.path.stem, SUFFIX
        )
        while path := prompt_for_save_path(self._dialog_parent, "Save a copy", default_path, CAMPAIGN_FILE_FILTER):
            try:
                campaign.save_copy(path)
            except UserError as error:
                show_message_box(self._dialog_parent, str(error))
            else:
                return path
        return None

    def restore_backup(self, backup: backups.Backup, campaign_path: Path) -> None:
        with self._view_model.report_user_errors():
            restored_path = backups.restore_backup(backup, campaign_path)
            self.open_campaign(restored_path)
            self._view_model.show_message(f"Restored as {restored_path.name}. Nothing was overwritten.")

    def _start_backup(self) -> None:
        self._backup_timer.start(_BACKUP_INTERVAL_MS)
        thread = threading.Thread(target=self._write_backup, name="backup", args=[self._view_model.campaign.path])
        self._backup_threads = [*filter(threading.Thread.is_alive, self._backup_threads), thread]
        thread.start()

    def _write_backup(self, path: Path) -> None:
        with _BACKUP_LOCK, self._report_backup_errors():
            backups.create_backup(path, datetime.now())

    @contextmanager
    def _report_backup_errors(self) -> Iterator[None]:
        try:
            yield
        except (UserError, OSError) as error:
            # The window may have been destroyed before the backup thread ends.
            with suppress(RuntimeError):
                self._view_model.message_posted.emit(f"No backup was made. {error}", True)
