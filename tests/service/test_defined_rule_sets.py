"""The story and the secret notices of a campaign under rule sets that are defined in TOML."""

from contextlib import closing

import pytest

from app.campaign.story import build_story
from app.service.campaign_service import CampaignService
from rules.model.orders import ChangeRules, Depart, MakeCamp, Proceed
from rules.systems.generic.state import PerformAction
from tests.builders import add_place, create_hex_world, parse_coordinate
from tests.campaigns import open_campaign


@pytest.fixture
def service(tmp_path):
    world = create_hex_world()
    add_place(world, "0502", "Lair", visibility="secret")
    with closing(open_campaign(tmp_path / "a.hexwend", world, "0501")) as campaign:
        yield CampaignService(campaign)


@pytest.mark.parametrize("for_players", [False, True])
def test_action_has_its_own_story_line_after_a_camp(service, for_players):
    for order in (ChangeRules("free"), MakeCamp(), MakeCamp(), PerformAction("search")):
        service.journey.submit_order("Order", order)
    lines = build_story(service.campaign, service.campaign.read_journal(), for_players)
    assert lines[-1].text == "Search. They search, and find nothing new."


def test_changing_the_rule_set_removes_secret_notices(service):
    journey = service.journey
    journey.submit_order("Rules", ChangeRules("free"))
    journey.submit_order("Journey", Depart(parse_coordinate(service.campaign.world, "0503")))
    journey.submit_order("Journey", Proceed())
    assert [notice.title for notice in journey.notices] == ["Lair"]
    journey.submit_order("Rules", ChangeRules("bx"))
    assert journey.notices == []
