"""Tests that new maps store their scale, and that legacy maps without a stored scale keep their Errant travel times."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from app.campaign.campaign import Campaign
from app.campaign.creation import create_campaign, create_sample_campaign
from app.campaign.itinerary import plan_itinerary
from app.storage.migrations.transforms import convert_record
from maps.model.changes import WORLD_SCOPE, RecordChange
from maps.model.world import FIRST_MAP_KEY
from rules.model.orders import ChangeRules
from rules.travel.scale import get_scale
from tests.builders import create_hex_world
from tests.campaigns import open_campaign


def open_legacy_campaign(path, rule_set, size, unit, house_rules=None):
    """Create a campaign at `path` with a migrated format 1 map scale of `size` and `unit`.

    Return a context manager that yields the open campaign and closes it.
    """
    open_campaign(path, create_hex_world(), "0505", house_rules=house_rules, rule_set_id=rule_set).close()
    with closing(sqlite3.connect(path)) as connection, connection:
        record = json.loads(connection.execute("SELECT json FROM records WHERE kind = 'maps'").fetchone()[0])
        del record["has_legacy_timing"]
        for *key, value in convert_record(WORLD_SCOPE, "maps", FIRST_MAP_KEY, record | {"scale": size, "unit": unit}):
            connection.execute("REPLACE INTO records VALUES (?, ?, ?, ?)", (*key, json.dumps(value)))
    return closing(Campaign(path))


def get_scale_text_and_travel_hours(campaign):
    """Return the map scale of `campaign` as text, and the estimated travel hours from 0505 to 0508."""
    itinerary = plan_itinerary(campaign, campaign.state, campaign.map.find_coordinate("0508"))
    return str(get_scale(campaign.rules, campaign.state.rule_set_id, campaign.map.info)), itinerary.estimate.hours


@pytest.mark.parametrize(("rule_set", "expected_scale"), [("errant", (6, "miles")), ("clocks", (40, "km"))])
def test_a_new_campaign_stores_the_default_scale(tmp_path, rule_set, expected_scale):
    create_campaign(path := tmp_path / "a.hexwend", create_hex_world(), rule_set)
    with closing(Campaign(path)) as campaign:
        assert (campaign.map.info.scale, campaign.map.info.unit) == expected_scale
        assert not campaign.map.info.has_legacy_timing


def test_sample_has_6_mile_hexes_and_1_mile_point_crawl_links(tmp_path):
    create_sample_campaign(path := tmp_path / "a.hexwend")
    with closing(Campaign(path)) as campaign:
        scales = [(game_map.info.scale, game_map.info.unit) for game_map in campaign.world.maps.values()]
    assert scales == [(6, "miles"), (1, "miles")]


@pytest.mark.parametrize(
    ("rule_set", "size", "unit", "house_rules", "expected"),
    [
        ("errant", None, "miles", None, ("6 miles", 12)),
        ("errant", None, "km", None, ("6 miles", 12)),
        ("errant", 1.0, "miles", None, ("1 mile", 12)),
        ("errant", 40.0, "km", None, ("40 km", 12)),
        ("clocks", None, "miles", None, ("40 km", 24)),
        ("clocks", None, "miles", {"clocks": {"travel": {"hex_km": 20}}}, ("20 km", 12)),
        ("clocks", 6.0, "miles", None, ("6 miles", 6)),
    ],
)
def test_a_legacy_campaign_keeps_its_scale_and_travel_times(tmp_path, rule_set, size, unit, house_rules, expected):
    with open_legacy_campaign(path := tmp_path / "a.hexwend", rule_set, size, unit, house_rules) as campaign:
        assert get_scale_text_and_travel_hours(campaign) == expected
        campaign.apply_changes(
            "Rename", [RecordChange(WORLD_SCOPE, "maps", FIRST_MAP_KEY, replace(campaign.map.info, name="Renamed"))]
        )
        campaign.execute_order("Rules", ChangeRules("clocks" if rule_set == "errant" else "errant"))
        assert get_scale_text_and_travel_hours(campaign)[0] == expected[0]
        campaign.execute_order("Rules", ChangeRules(rule_set))
    with closing(Campaign(path)) as campaign:
        assert get_scale_text_and_travel_hours(campaign) == expected
        for _ in range(3):
            campaign.undo_changes()
        assert get_scale_text_and_travel_hours(campaign) == expected
