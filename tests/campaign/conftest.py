import pytest

from tests.builders import add_place, add_way, create_hex_world
from tests.campaigns import NO_STOP_RULES, open_campaign


@pytest.fixture
def campaign(tmp_path):
    world = create_hex_world(14, 10, "Forest")
    add_way(world, "road", "0101 0102 0103")
    add_place(world, "0101", "Home", "town")
    test_campaign = open_campaign(tmp_path / "test.hexwend", world, "0205", house_rules=NO_STOP_RULES)
    yield test_campaign
    test_campaign.close()
