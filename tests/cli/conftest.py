import json
from typing import NamedTuple

import pytest

from app.cli import main


class CliResult(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def events(self):
        return [json.loads(line) for line in self.stdout.splitlines()]


@pytest.fixture
def run_cli(capsys, tmp_path, monkeypatch, qapp):
    """Return a function that runs the CLI in an empty directory, with its arguments given as one string."""
    monkeypatch.chdir(tmp_path)

    def run_command(arguments):
        return CliResult(main(arguments.split()), *capsys.readouterr())

    return run_command


@pytest.fixture
def vale_path(run_cli, tmp_path):
    """Create the campaign vale.hexwend and return its path.

    Its map is 8x6 hexes of forest, with plains, a road and a town in column 1, and an island at 0801.
    """
    terrain = {(column, row): "forest" if column > 1 else "grass" for column in range(1, 9) for row in range(1, 7)}
    terrain |= {(7, 1): "water", (7, 2): "water", (8, 2): "water"}
    lines = [f"{column:02}{row:02} {terrain_name}" for (column, row), terrain_name in terrain.items()]
    (tmp_path / "vale.txt").write_text("\n".join([*lines, '0101 town "Ashby"', "0101-0106 road"]))
    assert run_cli("import vale.txt vale.hexwend").exit_code == 0
    return tmp_path / "vale.hexwend"
