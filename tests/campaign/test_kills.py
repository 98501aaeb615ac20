"""Crash tests that kill a process during travel, painting and import. `HEXWEND_KILLS` sets the run count."""

import os
import random
import subprocess
import sys
import time
from contextlib import closing

import pytest

from app.campaign.campaign import Campaign
from tests.campaign.writer_process import hash_campaign


@pytest.mark.parametrize("seed", range(int(os.environ.get("HEXWEND_KILLS", 4))))
def test_killed_process_preserves_every_commit(campaign, tmp_path, seed, record_property):
    rng, source_path = random.Random(seed), tmp_path / "source.txt"
    source_path.write_text("\n".join(f"{column:02}{row:02} forest" for column in range(1, 21) for row in range(1, 21)))
    committed_hash = pending_hash = hash_campaign(campaign)
    campaign.close()
    command = [sys.executable, "-m", "tests.campaign.writer_process", campaign.path, source_path, str(seed)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output_lines = [process.stdout.readline() for _ in range(rng.randint(1, 30))]
        time.sleep(rng.random() ** 3 * 0.03)
        assert process.poll() is None
        process.kill()
        output_lines += process.stdout.readlines()
    for line in (line.strip() for line in output_lines if line.endswith("\n")):
        committed_hash, pending_hash = (pending_hash, pending_hash) if line == "saved" else (committed_hash, line)
    record_property("in the middle of a write", any(tmp_path.glob("*-journal")))
    with closing(Campaign(campaign.path)) as reopened:
        assert hash_campaign(reopened) in (committed_hash, pending_hash)
    for imported_path in tmp_path.glob("source.hexwend"):
        with closing(Campaign(imported_path)) as reopened:
            assert len(reopened.map.terrain.find_nonzero_coordinates()[0]) == 400
