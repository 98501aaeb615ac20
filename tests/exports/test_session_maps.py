"""Tests of the maps that the end-of-session export includes."""

from contextlib import closing

from app.campaign.campaign import Campaign
from app.campaign.creation import create_sample_campaign
from app.exports.session import export_session
from maps.model.coordinates import Position
from rules.model.orders import Relocate


def list_exported_names(campaign):
    return {path.name for path in export_session(campaign, lambda fraction: None).glob("*/*")}


def test_every_played_map_is_exported_and_no_other(qapp, tmp_path):
    create_sample_campaign(tmp_path / "a.hexwend", 1)
    with closing(Campaign(tmp_path / "a.hexwend")) as campaign:
        default_names = {"Map.png", "Atlas.html", "Journal.md", "Guide's log.md"}
        assert list_exported_names(campaign) == default_names
        start_position = campaign.state.position
        other_map = next(game_map for game_map in campaign.world.maps.values() if game_map is not campaign.map)
        for position in (Position(other_map.key, next(iter(other_map.places.values())).coordinate), start_position):
            campaign.execute_order("Move", Relocate(position))
        name = other_map.info.name
        expected_names = {f"Map - {name}.png", f"Key - {name}.md", f"Guide's key - {name}.md"}
        assert list_exported_names(campaign) == default_names | expected_names
