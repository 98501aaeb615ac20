import pytest

from tests.builders import create_hex_world
from tests.campaigns import NO_STOP_RULES, open_campaign
from tests.ui.edit.editor_driver import EditorDriver


@pytest.fixture
def open_editor(create_driver, tmp_path):
    """Return a function that opens a world in Edit mode. The default is 10x10 plains with the party at 0909."""

    def open_editor(world=None, party_location="0909"):
        driver = create_driver(
            open_campaign(
                tmp_path / "test.hexwend", world or create_hex_world(), party_location, house_rules=NO_STOP_RULES
            )
        )
        editor = EditorDriver(driver.window, driver.qtbot)
        editor.press_keys("Ctrl+2")
        editor.canvas.zoom_to_fit_box(editor.game_map.compute_bounds().add_margin(2.5))
        return editor

    return open_editor


@pytest.fixture
def editor(open_editor):
    return open_editor()
