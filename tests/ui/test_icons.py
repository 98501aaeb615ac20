import pytest
from PySide6.QtGui import QIcon

from app.ui.framework import theme
from assets import ASSETS_DIRECTORY


@pytest.mark.parametrize(("mode", "color"), [(QIcon.Mode.Normal, theme.GOLD), (QIcon.Mode.Disabled, theme.DISABLED)])
def test_bundled_icons_are_drawn_in_the_color_of_their_mode(qapp, mode, color):
    paths = list((ASSETS_DIRECTORY / "icons").glob("*.svg"))
    assert paths
    for path in paths:
        image = theme.load_icon(path.stem, theme.GOLD).pixmap(64, mode).toImage()
        pixels = (image.pixelColor(x, y) for x in range(64) for y in range(64))
        assert {pixel.name() for pixel in pixels if pixel.alpha() == 255} == {color}, path.name
