"""Initialization shared by all worker processes."""

import os
import signal
from threading import Thread
lazy from multiprocessing import parent_process


def bind_to_parent_process() -> None:
    """Ignore `SIGINT`, which the parent handles, and exit when the parent process terminates for any reason."""
    # Ctrl+C reaches every process of a terminal, and a fork inherits the parent's handlers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_exit_after_parent_process, daemon=True).start()


def _exit_after_parent_process() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
