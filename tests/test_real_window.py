"""End-to-end test of the application in its own process, with an X server and real mouse events."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import closing

import pytest
from PySide6.QtGui import QImage

from app.campaign.campaign import Campaign
from app.render.style import PARTY_COLOR
from tests.builders import create_hex_world
from tests.campaigns import NO_STOP_RULES, open_campaign, snapshot_campaign

pytestmark = pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")
SCREENSHOT_SCRIPT = """
import sys
from PySide6.QtGui import QGuiApplication
QGuiApplication([]).primaryScreen().grabWindow(0).save(sys.argv[1])
"""


@pytest.fixture
def display_environment():
    """Start a virtual X server and yield the environment variables that select it."""
    arguments = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        server.terminate()


def wait_until(predicate):
    for _ in range(300):
        if result := predicate():
            return result
        time.sleep(0.1)
    pytest.fail("predicate was still false after the 30 s timeout")


def find_token_screen_position(environment, directory):
    """Return the centroid of the screen pixels that have the party token's color, or an empty list."""
    subprocess.run([sys.executable, "-c", SCREENSHOT_SCRIPT, directory / "screen.png"], env=environment, check=True)
    image, token_color = QImage(directory / "screen.png"), int(f"ff{PARTY_COLOR[1:]}", 16)
    pixels = [(x, y) for x in range(0, 1000, 3) for y in range(90, 740, 3) if image.pixel(x, y) == token_color]
    return pixels and [sum(axis) // len(pixels) for axis in zip(*pixels, strict=True)]


def test_journey_persists_after_drag_undo_redo_and_kill(display_environment, tmp_path):
    path = tmp_path / "walk.hexwend"
    house_rules = NO_STOP_RULES | {"lost_style": "never"}
    with closing(open_campaign(path, create_hex_world(9, 6), "0203", house_rules=house_rules)) as campaign:
        initial_snapshot = snapshot_campaign(campaign)

    def read_snapshot():
        with closing(Campaign(path)) as campaign:
            return snapshot_campaign(campaign)

    def run_xdotool(arguments):
        subprocess.run(
            ["xdotool", *arguments.split()], env=display_environment, check=True, timeout=60, stdout=subprocess.DEVNULL
        )

    with subprocess.Popen([sys.executable, "-m", "app.cli", path], env=display_environment) as process:
        try:
            run_xdotool("search --sync --onlyvisible --name Hexwend$ windowfocus")
            x, y = wait_until(lambda: find_token_screen_position(display_environment, tmp_path))
            run_xdotool(f"mousemove {x} {y} mousedown 1 mousemove {x + 90} {y} mousemove {x + 180} {y} mouseup 1")
            wait_until(lambda: read_snapshot()[-1][0].kind == "stopped")
            arrival_snapshot = read_snapshot()
            assert (
                arrival_snapshot[0].position.coordinate.compute_distance(initial_snapshot[0].position.coordinate) == 2
            )
            run_xdotool("key ctrl+z")
            wait_until(lambda: read_snapshot() == initial_snapshot)
            run_xdotool("key ctrl+y")
            wait_until(lambda: read_snapshot() == arrival_snapshot)
        finally:
            process.kill()
    assert read_snapshot() == arrival_snapshot
