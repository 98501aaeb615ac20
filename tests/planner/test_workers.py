"""Tests of the forecast worker processes."""

import select
import subprocess
import sys
from contextlib import closing

import pytest

from app.campaign.planning.workers import ForecastPool
from rules.forecast.simulation import JourneySimulation
from rules.forecast.statistics import Forecast
from rules.model.orders import Depart
from tests.builders import parse_coordinate
from tests.rules.rules_driver import RulesDriver

PARENT_SCRIPT = """
import time
from app.campaign.planning.workers import ForecastPool
workers = ForecastPool()
print(workers._pool.submit(eval, "[name for name in __import__('sys').modules if 'Qt' in name]").result(), flush=True)
time.sleep(60)
"""


def test_worker_pool_matches_single_process_result():
    game, forecast = RulesDriver(), Forecast()
    simulation = JourneySimulation.from_departure(
        game.world, game.rules, game.state, Depart(parse_coordinate(game.world, "0508"))
    )
    with closing(ForecastPool()) as workers:
        for batch in workers.submit_batches(simulation, 53, 720):
            forecast.merge_counts(batch.result())
    assert forecast == simulation.simulate_runs(range(53))


@pytest.mark.skipif(sys.platform == "win32", reason="select() does not support pipes on Windows")
def test_workers_do_not_import_qt_and_exit_when_parent_is_killed():
    with subprocess.Popen(
        [sys.executable, "-c", PARENT_SCRIPT], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as parent:
        try:
            assert parent.stdout.readline() == b"[]\n"
        finally:
            parent.kill()
        # The workers inherit the pipe, so EOF arrives only after the last worker exits.
        assert select.select([parent.stdout], [], [], 30)[0]
        assert parent.stdout.read() == b""
