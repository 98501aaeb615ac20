"""Whole-process benchmarks of the time from launch to a fully rendered map."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import Measurement, measure_ms

STARTUP_SCRIPT = """
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog
from app.cli import main

def exit_when_rendered(application):
    canvas = next(widget.canvas for widget in application.topLevelWidgets() if hasattr(widget, "canvas"))
    canvas.window().showNormal()
    canvas.window().resize(1920, 1080)
    application.processEvents()
    while not canvas.is_fully_rendered:
        application.processEvents()
    if sys.platform == "linux":
        print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")), flush=True)
    os._exit(0)

QDialog.exec = lambda dialog: True  # Accepts the default rule set on first start.
QApplication.exec = exit_when_rendered
main(sys.argv[1:])
"""


def measure_startup(data_directory, *arguments):
    """Launch the application with `arguments`, and return its startup time in milliseconds and peak memory in MiB."""
    outputs = []
    command = [sys.executable, "-c", STARTUP_SCRIPT, *arguments]
    duration_ms = measure_ms(
        lambda: outputs.append(
            subprocess.check_output(command, env=build_environment(data_directory), stderr=subprocess.DEVNULL)
        )
    )
    return duration_ms, int(outputs[0] or 0) / 1024


def build_environment(data_directory):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return inherited | {"HEXWEND_HOME": str(data_directory)}


def run_benchmarks():
    with tempfile.TemporaryDirectory() as directory:
        data_directories = [Path(directory, str(index)) for index in range(5)]
        yield Measurement(
            "First start, to the sample on screen",
            min(measure_startup(data_directory)[0] for data_directory in data_directories),
            target=800,
        )
        yield Measurement(
            "A later start", min(measure_startup(data_directory)[0] for data_directory in data_directories), target=800
        )
        large_path = str(Path(directory, "big.hexwend"))
        subprocess.run(
            [sys.executable, "-m", "app.cli", "new", large_path, "--size", "1000x1000", "--seed", "11"],
            check=True,
            stdout=subprocess.DEVNULL,
        )
        duration_ms, peak_mib = min(measure_startup(data_directory, large_path) for data_directory in data_directories)
        yield Measurement("Start on a generated 1000x1000 campaign", duration_ms, target=1500)
        yield Measurement("The same, peak memory", peak_mib, "MiB", 400)
