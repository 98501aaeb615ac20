import subprocess
import sys
from dataclasses import replace

import pytest

from app.campaign.campaign import Campaign
from app.campaign.creation import create_sample_campaign
from app.campaign.house_rules import build_import_changes, read_toml, write_toml
from maps.errors import UserError
from maps.model.changes import WORLD_SCOPE, RecordChange
from maps.model.records import Place, WaySegment
from maps.model.terrain import Terrain
from maps.model.world import FIRST_MAP_KEY
from rules.tables import changes
from rules.tables.assignments import TableAssignment, TableTarget
from rules.tables.model import RandomTable, TableRow
from rules.tables.problems import find_table_problems
from tests.builders import create_hex_world, parse_coordinate
from tests.campaigns import open_campaign

PLAINS = TableTarget("terrain_kind", "plains")


@pytest.fixture
def campaign(tmp_path):
    campaign = open_campaign(tmp_path / "c.hexwend", create_hex_world(), "0505")
    tables = [
        RandomTable("Beasts", (TableRow("elk"),)),
        RandomTable("Wilds", (TableRow("[[beasts]]", sign="[[Beasts]]"),)),
    ]
    edit_library(campaign, changes.build_save_table_changes, tables)
    yield campaign
    campaign.close()


def edit_library(campaign, build_changes, *arguments):
    campaign.apply_changes("Edit", build_changes(campaign.table_library, *arguments))


def assign_beasts(campaign, target):
    edit_library(campaign, changes.build_assign_changes, TableAssignment("Beasts", target))


def store_record(campaign, table, key, record):
    campaign.apply_changes(
        "Edit", [RecordChange(WORLD_SCOPE if table == "terrains" else FIRST_MAP_KEY, table, key, record)]
    )


def list_target_keys(campaign):
    return [assignment.target.key for assignment in campaign.table_library.list_assignments("Beasts")]


def test_rename_keeps_calls_and_assignments_and_is_undone(campaign):
    assign_beasts(campaign, PLAINS)
    original_library = campaign.table_library
    edit_library(campaign, changes.build_rename_table_changes, "beasts", "Game")
    reopened = Campaign(campaign.path)
    library = reopened.table_library
    reopened.close()
    assert library.get_table("Wilds").rows == (TableRow("[[Game]]", sign="[[Game]]"),)
    assert library.list_assignments("Game") == [TableAssignment("Game", PLAINS)] and not library.find_table("Beasts")
    with pytest.raises(UserError, match="already a table called “wilds”"):
        changes.build_rename_table_changes(library, "Game", "wilds")
    campaign.undo_changes()
    assert campaign.table_library == original_library


def test_builtin_table_is_overridden_and_reset(campaign):
    def find_rows():
        return campaign.table_library.find_assigned_table([PLAINS], "encounter", False, "spring").rows

    builtin_rows = find_rows()
    edit_library(campaign, changes.build_save_table_changes, [RandomTable("PLAINS BY DAY", (TableRow("elk"),))])
    assert find_rows() == (TableRow("elk"),)
    edit_library(campaign, changes.build_remove_table_changes, "Plains by day")
    assert find_rows() == builtin_rows


def test_deleting_a_table_removes_its_assignments(campaign):
    assign_beasts(campaign, PLAINS)
    edit_library(campaign, changes.build_remove_table_changes, "Beasts")
    assert not campaign.table_library.custom_assignments


def test_place_assignment_follows_edit_deletion_undo_and_paste(campaign):
    place = Place(parse_coordinate(campaign.world, "0202"), "Lair")
    store_record(campaign, "places", "1", place)
    assign_beasts(campaign, TableTarget("place", "1", FIRST_MAP_KEY))
    store_record(campaign, "places", "1", place := replace(place, name="Den"))
    store_record(campaign, "places", "1", None)
    campaign.undo_changes()
    assert list_target_keys(campaign) == ["1"]
    store_record(campaign, "places", "1", None)
    store_record(campaign, "places", "1", replace(place, name="Inn"))
    assert list_target_keys(campaign) == []
    store_record(campaign, "places", "2", replace(place, coordinate=parse_coordinate(campaign.world, "0303")))
    assert list_target_keys(campaign) == ["2"]


def test_way_assignment_follows_rename_until_the_last_segment_is_deleted(campaign):
    first, second, third = (parse_coordinate(campaign.world, number) for number in ("0201", "0202", "0203"))
    ways = [WaySegment(first, second, "road", "Old Road"), WaySegment(second, third, "road", "Old Road")]
    campaign.apply_changes("Add", [RecordChange(FIRST_MAP_KEY, "ways", way.key, way) for way in ways])
    assign_beasts(campaign, TableTarget("way", "Old Road", FIRST_MAP_KEY))
    campaign.apply_changes(
        "Rename", [RecordChange(FIRST_MAP_KEY, "ways", way.key, replace(way, name="Pike")) for way in ways]
    )
    for way in ways:
        assert list_target_keys(campaign) == ["Pike"]
        store_record(campaign, "ways", way.key, None)
    assert list_target_keys(campaign) == []


def test_deleting_a_terrain_removes_its_assignment(campaign):
    store_record(campaign, "terrains", "100", Terrain("Ash", "desert", "#333333"))
    assign_beasts(campaign, TableTarget("terrain", "100"))
    assert list_target_keys(campaign) == ["100"]
    store_record(campaign, "terrains", "100", None)
    assert list_target_keys(campaign) == []


def test_house_rule_file_carries_tables_to_another_campaign(campaign, tmp_path):
    assign_beasts(campaign, PLAINS)
    write_toml(campaign.rules, tmp_path / "rules.toml")
    other = open_campaign(tmp_path / "other.hexwend", create_hex_world(), "0505")
    other.apply_changes("Import", build_import_changes(other, read_toml(tmp_path / "rules.toml")))
    other.close()
    assert other.table_library == campaign.table_library
    assert build_import_changes(other, read_toml(tmp_path / "rules.toml")) == []


def test_sample_tables_have_no_problems(tmp_path):
    create_sample_campaign(tmp_path / "sample.hexwend")
    sample = Campaign(tmp_path / "sample.hexwend")
    sample.close()
    assert sample.table_library.custom_tables and find_table_problems(sample.table_library) == []


def test_creating_and_opening_the_sample_reads_no_builtin_table(tmp_path):
    script = (
        "import pathlib, sys; from app.campaign import campaign, creation; from rules.tables import documents;"
        "path = pathlib.Path(sys.argv[1]); creation.create_sample_campaign(path);"
        "library = campaign.Campaign(path).table_library;"
        "print(len(library.custom_tables), documents.load_builtin_document.cache_info().misses)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "sample.hexwend"], text=True)
    assert output.split() == ["8", "0"]
