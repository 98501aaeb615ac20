"""Tests of the map scale in CLI commands."""

from contextlib import closing

import pytest

from app.campaign.campaign import Campaign


@pytest.mark.parametrize(("rule_set", "size", "unit"), [("errant", 6, "miles"), ("clocks", 40, "km")])
def test_info_reports_the_scale(run_cli, rule_set, size, unit):
    run_cli(f"new a.hexwend --size 12x10 --seed 1 --rules {rule_set}")
    assert run_cli("info a.hexwend --json").json["scale"] == {"size": size, "unit": unit}
    assert f"Scale       {size} {unit}\n" in run_cli("info a.hexwend").stdout


def test_imported_second_map_stores_scale(run_cli, vale_path):
    assert run_cli("import vale.txt vale.hexwend --add").exit_code == 0
    with closing(Campaign(vale_path)) as campaign:
        assert [game_map.info.scale for game_map in campaign.world.maps.values()] == [6, 6]
