"""Collision detection for labels and symbols, in pixels."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPolygonF, QTransform

_BUCKET_SIZE_PX = 96


class LabelBounds(NamedTuple):
    """An axis-aligned bounding box, with the exact polygon if the shape is rotated."""

    left: float
    top: float
    right: float
    bottom: float
    polygon: QPolygonF | None = None

    def to_polygon(self) -> QPolygonF:
        return self.polygon or QPolygonF(QRectF(self.left, self.top, self.right - self.left, self.bottom - self.top))


def create_label_bounds(x: float, y: float, width: float, height: float, angle: float = 0) -> LabelBounds:
    """Return the bounds of a `width` by `height` rectangle centered on `x`, `y` and rotated by `angle` degrees."""
    if not angle:
        return LabelBounds(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    polygon = QTransform().translate(x, y).rotate(angle).map(create_label_bounds(0, 0, width, height).to_polygon())
    box = polygon.boundingRect()
    return LabelBounds(box.left(), box.top(), box.right(), box.bottom(), polygon)


class CollisionIndex:
    def __init__(self) -> None:
        self._buckets: dict[tuple[int, int], list[LabelBounds]] = defaultdict(list)

    def add_bounds(self, bounds: LabelBounds) -> None:
        for bucket_key in _iter_bucket_keys(bounds):
            self._buckets[bucket_key].append(bounds)

    def is_collision_free(self, bounds: LabelBounds) -> bool:
        left, top, right, bottom, polygon = bounds
        for bucket_key in _iter_bucket_keys(bounds):
            for obstacle in self._buckets.get(bucket_key, ()):
                overlaps = (
                    left < obstacle.right and obstacle.left < right and top < obstacle.bottom and obstacle.top < bottom
                )
                if overlaps and (
                    polygon is obstacle.polygon is None or bounds.to_polygon().intersects(obstacle.to_polygon())
                ):
                    return False
        return True


def _iter_bucket_keys(bounds: LabelBounds) -> Iterator[tuple[int, int]]:
    left, top, right, bottom, _ = bounds
    return product(
        range(int(left // _BUCKET_SIZE_PX), int(right // _BUCKET_SIZE_PX) + 1),
        range(int(top // _BUCKET_SIZE_PX), int(bottom // _BUCKET_SIZE_PX) + 1),
    )
