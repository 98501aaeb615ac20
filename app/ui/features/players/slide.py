"""The transition that moves misplaced hexes on the player map to their true coordinates."""

from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np
from PySide6.QtCore import QEasingCurve, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QTransform

from app.campaign.scene import MapScene
from app.render.camera import Camera
from app.render.geometry import build_polyline_path, get_hex_corners
from app.render.painter import draw_static_layers
from app.render.surface import RenderSurface
from app.ui.framework.canvas import MapCanvas
from app.ui.framework.dissolve import DissolveTransition
from maps.model.coordinates import Coordinate
from maps.model.game_map import create_empty_map
from maps.model.party_knowledge import PartyKnowledge

_MOVEMENT_FRACTION = 0.75
"""The fraction of the duration during which the hexes move. The previous image fades out in the remainder."""
_EASING = QEasingCurve(QEasingCurve.Type.InOutCubic)


class SlideTransition(DissolveTransition):
    """Cuts the misplaced hexes out of the previous image and translates them across it."""

    def __init__(
        self,
        canvas: MapCanvas,
        paint_map: Callable[[QPainter, Camera], None],
        origins: Mapping[Coordinate, Coordinate],
        duration_ms: int,
    ) -> None:
        camera, game_map = canvas.camera, canvas.scene.map
        super().__init__(canvas, paint_map, camera, camera.visible_box, duration_ms)
        scale = camera.scale * camera.pixel_ratio
        to_pixels = QTransform.fromScale(scale, scale).translate(-self._box.left, -self._box.top)
        centers_by_offset: dict[Coordinate, list[complex]] = defaultdict(list)
        for mapped_coordinate, origin in origins.items():
            centers_by_offset[origin.subtract_offset(mapped_coordinate)].append(
                complex(*game_map.get_center(mapped_coordinate))
            )
        self._fragments: list[tuple[QPointF, QPainterPath]] = []
        for offset, centers in centers_by_offset.items():
            # Enlarged by 2% so that no seam is visible between adjacent hexes.
            clip_path = to_pixels.map(
                build_polyline_path(np.array(centers)[:, None] + get_hex_corners(game_map.info.layout) * 1.02)
            )
            clip_path.setFillRule(Qt.FillRule.WindingFill)
            self._fragments.append((QPointF(*game_map.get_center(offset)) * scale, clip_path))
        self._background_image = self._previous_image.copy()
        blank_image = QImage(self._previous_image.size(), QImage.Format.Format_RGB32)
        area = QRect(QPointF(self._box.left * scale, self._box.top * scale).toPoint(), blank_image.size())
        with QPainter(blank_image) as painter:
            empty_map = create_empty_map(game_map.key, game_map.info, game_map.terrains)
            empty_scene = MapScene(empty_map, PartyKnowledge(empty_map), for_players=True)
            draw_static_layers(RenderSurface(painter, area, scale, camera.pixel_ratio, canvas.map_style), empty_scene)
        with QPainter(self._background_image) as painter:
            for _, clip_path in self._fragments:
                painter.fillPath(clip_path, blank_image)

    @property
    def progress(self) -> float:
        """The progress of the slide movement after easing, from 0 to 1."""
        return _EASING.valueForProgress(min(self.currentValue() / _MOVEMENT_FRACTION, 1))

    def paint_frame(self, painter: QPainter, camera: Camera) -> None:
        frame = self._background_image.copy()
        with QPainter(frame) as frame_painter:
            for offset, clip_path in self._fragments:
                frame_painter.setTransform(QTransform.fromTranslate(*(offset * self.progress).toPoint().toTuple()))
                frame_painter.fillPath(clip_path, self._previous_image)
        painter.save()
        painter.setOpacity(min((1 - self.currentValue()) / (1 - _MOVEMENT_FRACTION), 1))
        painter.drawImage(self._get_target_rect(camera), frame, QRectF(frame.rect()))
        painter.restore()
