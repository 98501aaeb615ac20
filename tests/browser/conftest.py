import os
from contextlib import ExitStack, closing

import pytest

from tests.browser.page_driver import CHROMIUM_PATH, PageDriver, launch_browser, poll_during_waits
from tests.builders import add_place, add_way, create_hex_world, paint_terrain
from tests.campaigns import NO_STOP_RULES, open_campaign
from tests.server_driver import ServerDriver
from tests.ui.conftest import create_driver, themed_app  # noqa: F401


# Playwright's event loop counts as running in this thread, so it must not outlive the tests of this package.
@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM_PATH:
        report_absence = pytest.fail if os.environ.get("HEXWEND_REQUIRE_BROWSER") else pytest.skip
        report_absence("chromium is not on PATH; on Debian, install the package chromium")
    with launch_browser() as browser:
        yield browser


@pytest.fixture
def open_page(browser):
    """Return a function that opens a URL on a new emulated device.

    The test fails on a script error or a policy violation.
    """
    drivers = []

    def open_page(url, device, wait=True):
        drivers.append(driver := PageDriver(browser, device))
        driver.page.goto(url)
        if wait:
            driver.wait_for_map()
        return driver

    yield open_page
    for driver in drivers:
        driver.page.close()
    assert [error for driver in drivers for error in driver.errors] == []


@pytest.fixture
def campaign(tmp_path):
    """Return a campaign with physical dice enabled and the party in Ashby (0508).

    An unexplored ocean hex lies three hexes north of the party.
    """
    world = create_hex_world(20, 16)
    add_place(world, "0508", "Ashby", "town", text="A market.", notes="The **reeve** hides gold at 1212.")
    add_place(world, "0509", "Mill <b>", "inn")
    add_place(world, "1212", "Crypt", "dungeon", visibility="secret", notes="<img src=x onerror=alert(1)> </script>")
    add_way(world, "road", "0508 0509")
    paint_terrain(world, "Ocean", "0505")
    house_rules = NO_STOP_RULES | {"real_dice": {"navigation": True}}
    with closing(open_campaign(tmp_path / "a.hexwend", world, "0508", house_rules=house_rules)) as campaign:
        yield campaign


@pytest.fixture
def start_server(browser, campaign):
    with ExitStack() as exit_stack:

        def start_server(**options):
            driver = exit_stack.enter_context(closing(ServerDriver(campaign, **options)))
            exit_stack.enter_context(poll_during_waits(driver.run_callbacks))
            return driver

        yield start_server
