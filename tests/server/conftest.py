from contextlib import ExitStack, closing
from itertools import count

import pytest

from app.render.tile_process import TileProcess
from app.web import limits
from tests.builders import create_hex_world
from tests.campaigns import open_campaign
from tests.server_driver import ServerDriver


class SharedTileProcess(TileProcess):
    """A worker that outlives its servers, which saves a process start in each test. It serves one at a time."""

    def close(self):
        pass


@pytest.fixture(scope="session")
def tile_source():
    source = SharedTileProcess()
    yield source
    TileProcess.close(source)


@pytest.fixture(autouse=True)
def raise_rate_limits(monkeypatch):
    for name in ("MESSAGE_RATE", "ACTION_RATE"):
        monkeypatch.setattr(limits, name, (1000.0, 1000))


@pytest.fixture
def start_server(tmp_path, tile_source):
    """Return a function that serves `campaign`, or a new campaign on `world`, and returns the `ServerDriver`."""
    file_numbers = count()
    with ExitStack() as drivers:

        def start_server(world=None, start_number="0508", campaign=None, has_guide=True, port=0, **options):
            path = tmp_path / f"{next(file_numbers)}.hexwend"
            campaign = campaign or open_campaign(path, world or create_hex_world(20, 16), start_number, **options)
            return drivers.enter_context(closing(ServerDriver(campaign, has_guide, tile_source, port)))

        yield start_server
