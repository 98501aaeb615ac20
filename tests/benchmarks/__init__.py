"""Benchmarks. Each module's `run_benchmarks()` yields `Measurement` objects.

`python -m tests.benchmarks [NAME...]` prints them.
"""

import statistics
import time
from typing import NamedTuple


class Measurement(NamedTuple):
    name: str
    value: float
    unit: str = "ms"
    target: float | None = None
    """The maximum acceptable value."""
    comment: str = ""
    """A peer or baseline measurement from the same run, or a remark."""


def measure_ms(action):
    """Return the duration of one call of `action`, in milliseconds."""
    start_time = time.perf_counter()
    action()
    return (time.perf_counter() - start_time) * 1000


def compute_p95(values):
    return statistics.quantiles(values, n=20, method="inclusive")[-1]
