from contextlib import ExitStack

import pytest

from tests.builders import create_hex_world
from tests.campaigns import NO_STOP_RULES, open_campaign
from tests.ui.share.share_driver import PlayerClient


@pytest.fixture
def driver(create_driver, tmp_path):
    """Yield a driver for a small campaign with real dice enabled for navigation rolls."""
    house_rules = NO_STOP_RULES | {"real_dice": {"navigation": True}}
    campaign = open_campaign(tmp_path / "a.hexwend", create_hex_world(20, 16), "0508", house_rules=house_rules)
    driver = create_driver(campaign)
    yield driver
    driver.window.close()


@pytest.fixture
def join_player(qtbot):
    """Return a function that connects a `PlayerClient` through the link that a Share dialog shows."""

    def join_player(dialog, name="", character=""):
        client = PlayerClient(qtbot, dialog.link_panel.link_input.text(), exit_stack)
        if name:
            client.send_request("set_name", name=name)
        if character:
            client.send_request("pick_character", character=character)
        return client

    with ExitStack() as exit_stack:
        yield join_player
