"""Whole-process CLI benchmarks on generated maps and on the same maps imported from their keys."""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks import Measurement, measure_ms
from tests.benchmarks.export import ENVIRONMENT, EXECUTABLE_PATH


def run_cli(*arguments):
    return subprocess.run(
        [EXECUTABLE_PATH, *map(str, arguments)], env=ENVIRONMENT, capture_output=True, check=True
    ).stdout


def find_reachable_goal(campaign_path):
    """Return the hex number and move count of the last reachable place in the campaign at `campaign_path`.

    Raise `LookupError` if no place is reachable.
    """
    for place in reversed(json.loads(run_cli("info", campaign_path, "--json"))["places"]):
        try:
            return place["at"], len(
                json.loads(run_cli("route", campaign_path, "--to", place["at"], "--json"))["route"]
            ) - 1
        except subprocess.CalledProcessError:
            continue
    raise LookupError("no place can be reached")


def run_benchmarks():
    with TemporaryDirectory() as directory:
        generated_path, key_path, imported_path = (
            Path(directory, name) for name in ("made.hexwend", "key.csv", "imported.hexwend")
        )
        for map_size in (10, 100, 1000):

            def measure_command(label, *arguments, map_size=map_size):
                return Measurement(
                    f"{map_size}x{map_size}: hexwend {label}", measure_ms(lambda: run_cli(*arguments)) / 1000, "s"
                )

            yield measure_command(
                "new", "new", generated_path, "--size", f"{map_size}x{map_size}", "--seed", 21, "--force"
            )
            yield measure_command("export of the key", "export", generated_path, key_path, "--view", "guide", "--force")
            yield measure_command("import of that key", "import", key_path, imported_path, "--force")
            for name, campaign_path in (("generated", generated_path), ("imported", imported_path)):
                goal, hex_count = find_reachable_goal(campaign_path)
                yield measure_command(f"info, {name}", "info", campaign_path)
                yield measure_command(f"route of {hex_count} hexes, {name}", "route", campaign_path, "--to", goal)
                yield measure_command(f"travel along it, {name}", "travel", campaign_path, "--to", goal)
