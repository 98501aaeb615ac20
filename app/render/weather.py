"""Translucent night and weather overlays that cover the viewport."""

from functools import cache

import numpy as np
from PySide6.QtCore import QPoint, QRect, QRectF, QSize
from PySide6.QtGui import QImage, QPainter, QRadialGradient, QRegion

from app.campaign.scene import Sky
from app.render.art import create_transparent_image
from app.render.camera import Camera
from app.render.geometry import build_polyline_path, hash_positions, list_region_rects, to_qpointf
from app.render.style import NIGHT_COLOR, WHITE, apply_opacity, create_pen

_SKY_TINTS: dict[Sky, tuple[str, float]] = {
    "cloud": ("#59626e", 0.04),
    "fog": ("#eef0ee", 0.3),
    "rain": ("#45586b", 0.1),
    "snow": ("#e8eef5", 0.16),
    "storm": ("#1d3048", 0.15),
    "heat": ("#f5a73b", 0.09),
}
_STREAK_VECTORS: dict[Sky, complex] = {"rain": -3 + 13j, "storm": -15 + 19j}
_PIXELS_PER_PARTICLE = 9000
_NIGHT_TINT = NIGHT_COLOR, 0.47
_GLOW_SIZE_PX = 512
"""The side length of the light's gradient image, in pixels."""


def draw_night(
    painter: QPainter, camera: Camera, strength: float, light_position: tuple[float, float] | None = None
) -> None:
    """Darken the viewport by `strength`, from 0 (day) to 1 (full night).

    The area around the map position `light_position`, if given, stays lit.
    """
    if strength <= 0:
        return
    # In device pixels, or a seam would show around the light at a scale such as 150%.
    pixel_ratio = camera.pixel_ratio
    dark_region = QRegion(QRectF(0, 0, camera.width * pixel_ratio + 1, camera.height * pixel_ratio + 1).toAlignedRect())
    painter.save()
    painter.scale(1 / pixel_ratio, 1 / pixel_ratio)
    # At such a scale the canvas can start on a half pixel, which adjacent rectangles would round differently.
    painter.translate(-0.1, -0.1)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setOpacity(strength)
    if light_position:
        radius = round(min(max(camera.scale * 2.4, 70), 380) * pixel_ratio)
        light_rect = QRect(
            (camera.to_screen(*light_position) * pixel_ratio).toPoint() - QPoint(radius, radius),
            QSize(2 * radius, 2 * radius),
        )
        painter.drawImage(light_rect, _render_light_gradient())
        dark_region = dark_region.subtracted(QRegion(light_rect))
    for rect in list_region_rects(dark_region):
        painter.fillRect(rect, apply_opacity(*_NIGHT_TINT))
    painter.restore()


@cache
def _render_light_gradient() -> QImage:
    gradient = QRadialGradient(_GLOW_SIZE_PX / 2, _GLOW_SIZE_PX / 2, _GLOW_SIZE_PX / 2)
    for stop, color in (
        (0.15, apply_opacity("#ffb347", 0.14)),
        (0.5, apply_opacity(_NIGHT_TINT[0], _NIGHT_TINT[1] / 3)),
        (1, apply_opacity(*_NIGHT_TINT)),
    ):
        gradient.setColorAt(stop, color)
    image = create_transparent_image(_GLOW_SIZE_PX, _GLOW_SIZE_PX)
    with QPainter(image) as painter:
        painter.fillRect(image.rect(), gradient)
    return image


def draw_weather(painter: QPainter, camera: Camera, sky: Sky, time_seconds: float = 0) -> None:
    """Draw the tint and precipitation of `sky`. `time_seconds` animates the rain and snow."""
    if sky not in _SKY_TINTS:
        return
    painter.fillRect(QRectF(0, 0, camera.width, camera.height), apply_opacity(*_SKY_TINTS[sky]))
    particles = np.arange(camera.width * camera.height // _PIXELS_PER_PARTICLE) + 0j
    offsets = (
        time_seconds
        * (0.7 + 0.6 * hash_positions(particles, 3))
        * (_STREAK_VECTORS[sky] * 25 if sky in _STREAK_VECTORS else -9 + 30j)
    )
    x = (hash_positions(particles, 1) * camera.width + offsets.real) % max(camera.width, 1)
    positions = x + 1j * ((hash_positions(particles, 2) * camera.height + offsets.imag) % max(camera.height, 1))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if sky in _STREAK_VECTORS:
        painter.strokePath(
            build_polyline_path(positions[:, None] + [0, _STREAK_VECTORS[sky]]),
            create_pen(apply_opacity("#31485e", 0.45), 1 / camera.pixel_ratio),
        )
    elif sky == "snow":
        painter.setPen(create_pen(apply_opacity(WHITE, 0.85), 3.5))
        painter.drawPoints([*map(to_qpointf, positions.tolist())])
    painter.restore()
