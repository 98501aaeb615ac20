"""Window setup for the GUI benchmarks."""

import gc
import os
import time
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QApplication

from app.campaign.campaign import Campaign
from app.storage import directories
from app.ui.framework import preferences, theme
from app.ui.main import create_main_window
from tests.campaigns import wait_for_backups
from tests.ui.window_driver import WindowDriver


@contextmanager
def use_temporary_home():
    with TemporaryDirectory() as home:
        os.environ["HEXWEND_HOME"] = home
        yield directories.ensure_campaigns_directory()


@contextmanager
def open_window(path, size=(1920, 1080)):
    """Open the campaign at `path` in a window of `size`, with animation disabled, and yield its driver."""
    if not QApplication.instance():
        theme.apply_theme(QApplication([]))
    preferences.set_preference("hex_ms", 0)
    window = create_main_window(Campaign(path))
    gc.freeze()
    window.view_model.campaign_opened.connect(gc.freeze)
    window.showNormal()
    window.resize(*size)
    window.activateWindow()
    wait_for_window_render(window, 2.5)
    yield WindowDriver(window, None)
    window.close()
    window.view_model.campaign.close()
    wait_for_backups()


def wait_for_window_render(window, min_seconds=0.0):
    """Process events until `window` has finished rendering and at least `min_seconds` have elapsed."""
    deadline = time.perf_counter() + min_seconds
    QApplication.processEvents()
    while not window.canvas.is_fully_rendered or time.perf_counter() < deadline:
        QApplication.processEvents()
        time.sleep(0.001)
