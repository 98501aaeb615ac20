"""A transition that erases the previous image of a map area from the center outwards."""

import math
from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, QVariantAnimation
from PySide6.QtGui import QColor, QImage, QPainter, QRadialGradient
from PySide6.QtWidgets import QWidget

from app.render.camera import Camera
from maps.model.layout import Box

_FEATHER_FRACTION = 0.45
"""The fraction of the radius over which the previous image fades."""


class DissolveTransition(QVariantAnimation):
    def __init__(
        self,
        canvas: QWidget,
        paint_map: Callable[[QPainter, Camera], None],
        camera: Camera,
        box: Box,
        duration_ms: int,
    ) -> None:
        super().__init__(canvas, duration=duration_ms)
        area = _to_screen_rect(camera, box.add_margin(0.6)).toAlignedRect() & canvas.rect()
        self._box = Box(*camera.to_map(QPointF(area.topLeft())), *camera.to_map(QRectF(area).bottomRight()))
        self._previous_image = QImage(area.size() * camera.pixel_ratio, QImage.Format.Format_ARGB32_Premultiplied)
        self._previous_image.setDevicePixelRatio(camera.pixel_ratio)
        with QPainter(self._previous_image) as painter:
            painter.translate(-area.topLeft())
            paint_map(painter, camera)
        self._previous_image.setDevicePixelRatio(1)
        self.setStartValue(0.0)
        self.setEndValue(1.0)
        self.valueChanged.connect(lambda: canvas.update())
        self.start(QVariantAnimation.DeletionPolicy.DeleteWhenStopped)

    def paint_frame(self, painter: QPainter, camera: Camera) -> None:
        frame = self._previous_image.copy()
        max_radius = math.hypot(frame.width(), frame.height()) / 2 / (1 - _FEATHER_FRACTION)
        gradient = QRadialGradient(QRectF(frame.rect()).center(), max(max_radius * self.currentValue(), 1))
        gradient.setColorAt(1 - _FEATHER_FRACTION, QColor(0, 0, 0))
        gradient.setColorAt(1, QColor(0, 0, 0, 0))
        with QPainter(frame) as mask_painter:
            mask_painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationOut)
            mask_painter.fillRect(frame.rect(), gradient)
        painter.drawImage(self._get_target_rect(camera), frame)

    def _get_target_rect(self, camera: Camera) -> QRectF:
        return _to_screen_rect(camera, self._box)


def _to_screen_rect(camera: Camera, box: Box) -> QRectF:
    return QRectF(camera.to_screen(box.left, box.top), camera.to_screen(box.right, box.bottom))
