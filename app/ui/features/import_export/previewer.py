"""Base class of dialogs with a preview, and the runner that updates the preview in the background."""

from collections.abc import Callable
from concurrent.futures import Future

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QWidget

from app.ui.framework.background_tasks import POLL_INTERVAL_MS, CancellableTask, ProgressCallback
from app.ui.framework.widgets import create_column, create_container, create_row
from maps.errors import UserError

_DEBOUNCE_MS = 80


class PreviewDialog(QDialog):
    def __init__(self, parent: QWidget, window_title: str, accept_text: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(window_title)
        self._buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.ok_button = self._buttons.addButton(accept_text, QDialogButtonBox.ButtonRole.AcceptRole)
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        self.resize(parent.size().boundedTo(self.screen().availableSize()) * 0.92)

    def build_layout(self, preview_layout: QLayout, options_layout: QLayout, options_width_px: int = 360) -> None:
        controls = create_container(create_column(options_layout, self._buttons, spacing=12))
        controls.setFixedWidth(options_width_px)
        self.setLayout(create_row(preview_layout, controls, spacing=16, margin=14))
        self.ok_button.setDefault(True)


class PreviewRunner[T]:
    """Runs one preview task at a time and delivers its result only if no newer task has been submitted."""

    def __init__(self, dialog: QDialog, on_result: Callable[[T], object], on_error: Callable[[str], object]) -> None:
        self._on_result, self._on_error = on_result, on_error
        self._running_task: CancellableTask[T] | None = None
        self._pending_task: Callable[[ProgressCallback], T] | None = None
        self._poll_timer = QTimer(dialog, singleShot=True)
        self._poll_timer.timeout.connect(self._poll_task)
        dialog.finished.connect(self.cancel_task)

    @property
    def is_busy(self) -> bool:
        return self._poll_timer.isActive()

    def submit_task(self, task: Callable[[ProgressCallback], T]) -> None:
        self.cancel_task()
        self._pending_task = task
        self._poll_timer.start(_DEBOUNCE_MS)

    def cancel_task(self) -> None:
        self._poll_timer.stop()
        if self._running_task:
            self._running_task.request_cancellation()

    def _poll_task(self) -> None:
        if self._running_task and not self._running_task.future.done():
            self._poll_timer.start(POLL_INTERVAL_MS)
        elif self._pending_task:
            self._running_task, self._pending_task = CancellableTask(self._pending_task), None
            self._poll_timer.start(POLL_INTERVAL_MS)
        elif self._running_task:
            self._deliver_result(self._running_task.future)

    def _deliver_result(self, future: Future[T]) -> None:
        try:
            self._on_result(future.result())
        except UserError as error:
            self._on_error(str(error))
