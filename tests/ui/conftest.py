import pytest

from app.campaign.campaign import Campaign
from app.campaign.creation import create_sample_campaign
from app.storage import directories
from app.ui.framework import preferences, theme
from app.ui.main import create_main_window
from tests.ui.window_driver import WindowDriver


@pytest.fixture(scope="session")
def themed_app(qapp):
    theme.apply_theme(qapp)


@pytest.fixture
def create_driver(qtbot, themed_app):
    """Return a function that opens a campaign in a window, with animation disabled, and returns a `WindowDriver`."""
    windows = []

    def create_driver(campaign):
        preferences.set_preference("hex_ms", 0)
        window = create_main_window(campaign)
        windows.append(window)
        qtbot.addWidget(window)
        window.showNormal()
        window.resize(1366, 740)
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return WindowDriver(window, qtbot)

    yield create_driver
    for window in windows:
        window.view_model.campaign.close()


@pytest.fixture
def driver(create_driver):
    """Return a `WindowDriver` for the sample campaign."""
    create_sample_campaign(path := directories.ensure_campaigns_directory() / "The Tolling Coast.hexwend", seed=1)
    return create_driver(Campaign(path))
