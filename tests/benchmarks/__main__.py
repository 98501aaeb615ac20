"""Benchmark runner. Each module runs in a separate process, so that memory and caches are not shared."""

import gc
import importlib
import os
import pkgutil
import subprocess
import sys
from pathlib import Path


def print_measurements(module_name):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("QT_LOGGING_RULES", "*.warning=false")
    gc.set_threshold(100_000)  # This matches the application's setting.
    for measurement in getattr(importlib.import_module(f"tests.benchmarks.{module_name}"), "run_benchmarks", list)():
        verdict = (
            ""
            if measurement.target is None
            else f"{measurement.target:g} {'met' if measurement.value <= measurement.target else 'MISSED'}"
        )
        print(
            f"| {measurement.name} | {measurement.value:,.{2 if measurement.value < 10 else 0}f} "
            f"{measurement.unit} | {verdict} | {measurement.comment} |",
            flush=True,
        )


if __name__ == "__main__":
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    names = sys.argv[1:] or [module.name for module in modules if not module.name.startswith("_")]
    if len(names) == 1:
        print_measurements(names[0])
    else:
        print("| Job | Measured | Target | Beside it |\n|---|---|---|---|", flush=True)
        sys.exit(max(subprocess.call([sys.executable, "-m", "tests.benchmarks", name]) for name in names))
