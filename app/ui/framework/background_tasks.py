"""Runs long tasks on background threads so that the UI stays responsive."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QProgressDialog, QWidget

_DIALOG_DELAY_SECONDS = 0.06
POLL_INTERVAL_MS = 15
ProgressCallback = Callable[[float], None]


def start_background_task[T](function: Callable[[], T]) -> Future[T]:
    """Run `function` on a daemon thread, and return a future for its result or exception.

    `function` must not access widgets.
    """
    future: Future[T] = Future()

    def run_task() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run_task, daemon=True).start()
    return future


class _TaskCancelledError(Exception):
    pass


class CancellableTask[T]:
    """A background task that reports progress from 0 to 1. After cancellation it ends at its next progress report."""

    def __init__(self, function: Callable[[ProgressCallback], T]) -> None:
        self.progress, self._is_cancelled = 0.0, False
        self.future = start_background_task(lambda: function(self._report_progress))

    def request_cancellation(self) -> None:
        self._is_cancelled = True

    def _report_progress(self, fraction: float) -> None:
        if self._is_cancelled:
            raise _TaskCancelledError
        self.progress = fraction


def run_task_with_progress[T](
    parent: QWidget, text: str, function: Callable[[ProgressCallback], T]
) -> Future[T] | None:
    """Run `function` on a background thread behind a progress dialog labelled `text`, and return its future.

    If the user cancels, wait for the task to stop and return `None`. Any other exception from `function` propagates.
    """
    task = CancellableTask(function)
    try:
        wait_for_task(parent, text, task.future, get_progress=lambda: task.progress)
        task.request_cancellation()
        wait_for_task(parent, "Stopping…", task.future, is_cancellable=False)
    except _TaskCancelledError:
        return None
    return task.future


def wait_for_task[T](
    parent: QWidget,
    text: str,
    task: Callable[[], T] | Future[T],
    is_cancellable: bool = True,
    get_progress: Callable[[], float] | None = None,
) -> T | None:
    """Wait for `task`, a future or a function to run on a background thread, and return its result.

    After `_DIALOG_DELAY_SECONDS`, show a modal progress dialog labelled `text`. Return `None` if the user cancels it,
    which does not stop the task. An exception from the task propagates.
    """
    future = task if isinstance(task, Future) else start_background_task(task)
    if not wait([future], _DIALOG_DELAY_SECONDS).done:
        dialog = QProgressDialog(text, "Cancel", 0, 0, parent, Qt.WindowType.Dialog)
        dialog.setWindowTitle("Please wait")
        poll_timer = QTimer(dialog, interval=POLL_INTERVAL_MS)
        poll_timer.timeout.connect(lambda: dialog.accept() if future.done() else None)
        if get_progress:
            progress_bar = QProgressBar(maximum=1000, textVisible=False)
            dialog.setBar(progress_bar)
            poll_timer.timeout.connect(lambda: progress_bar.setValue(round(1000 * get_progress())))
        poll_timer.start()
        if not is_cancellable:
            dialog.setCancelButton(None)
        while not (is_finished := dialog.exec()) and not is_cancellable:
            pass
        poll_timer.stop()
        dialog.deleteLater()
        if not is_finished:
            return None
    return future.result()
