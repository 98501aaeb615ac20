import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.campaigns import wait_for_backups

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["HEXWEND_SHARE_HOST"] = "127.0.0.1"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture
def samples_directory():
    """Return the third-party map directory in `HEXWEND_SAMPLES`, or skip the test if the variable is unset."""
    if "HEXWEND_SAMPLES" not in os.environ:
        pytest.skip("HEXWEND_SAMPLES is not set to a directory of third-party maps")
    return Path(os.environ["HEXWEND_SAMPLES"])


@pytest.fixture(autouse=True)
def isolate_data_directory(tmp_path, monkeypatch):
    """Redirect `HEXWEND_HOME` so that tests do not access the user's settings and campaigns."""
    monkeypatch.setenv("HEXWEND_HOME", str(tmp_path / "home"))
    yield
    wait_for_backups()
