"""Tests of the tooltips that are painted on the map."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter

from app.ui.framework.cards import paint_tooltip


def test_tooltip_wraps_a_word_that_exceeds_its_width(driver):
    camera = driver.canvas.camera
    image = QImage(int(camera.width), int(camera.height), QImage.Format.Format_RGB32)
    image.fill("black")
    with QPainter(image) as painter:
        paint_tooltip(painter, camera, QPointF(10, 300), ["Note", "W" * 140], "red")
    painted_columns = [x for x in range(image.width()) if image.pixelColor(x, 280).red()]
    assert painted_columns
    assert 10 < min(painted_columns) < max(painted_columns) < 400
