"""Vectorized geometry on positions stored as complex numbers (x + yj), and their bulk conversion to Qt paths."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QByteArray, QDataStream, QPointF, QRect, Qt
from PySide6.QtGui import QPainterPath, QRegion

from maps.model.layout import Box, Layout

PointArray = NDArray[np.complex128]
FloatArray = NDArray[np.float64]
BoolArray = NDArray[np.bool_]

MOVE, LINE, CURVE, CURVE_DATA = range(4)
_CUBIC_ELEMENT_TYPES = np.array([MOVE, CURVE, CURVE_DATA, CURVE_DATA])
_BATCH_SIZE = 4
_ELEMENT_DTYPE = np.dtype([("kind", ">i4"), ("x", ">f8"), ("y", ">f8")])


def to_qpointf(position: complex) -> QPointF:
    return QPointF(position.real, position.imag)


def to_xy(position: complex) -> tuple[float, float]:
    return position.real, position.imag


def _pack_path_elements(points: PointArray, element_types: NDArray[Any]) -> NDArray[Any]:
    elements = np.empty(points.shape, _ELEMENT_DTYPE)
    elements["kind"], elements["x"], elements["y"] = element_types, points.real, points.imag
    return elements


def _deserialize_path(elements: NDArray[Any]) -> QPainterPath:
    """Deserialize a path from `elements`, an array of path elements in Qt's `QDataStream` format."""
    path = QPainterPath()
    QDataStream(QByteArray(elements.size.to_bytes(4) + elements.tobytes() + bytes(8))) >> path
    return path


def _pack_polyline_elements(rows: PointArray) -> NDArray[Any]:
    element_types = np.full(rows.shape[-1], LINE)
    element_types[:1] = MOVE
    return _pack_path_elements(rows, element_types)


def build_polyline_path(rows: PointArray) -> QPainterPath:
    """Return a path with one open polyline for each row of points in `rows`."""
    return _deserialize_path(_pack_polyline_elements(rows))


def iter_polyline_batches(rows: PointArray) -> Iterator[QPainterPath]:
    """Yield paths of up to `_BATCH_SIZE` polylines, with one polyline for each row of `rows`.

    Qt antialiases small batches faster than single shapes or one large path.
    """
    elements, fill_rule = _pack_polyline_elements(rows), Qt.FillRule.WindingFill
    for start_index in range(0, len(rows), _BATCH_SIZE):
        path = _deserialize_path(elements[start_index : start_index + _BATCH_SIZE])
        path.setFillRule(fill_rule)
        yield path


def build_cubic_path(cubics: PointArray, start_mask: BoolArray) -> QPainterPath:
    """Return a path of `cubics` (four control points per row).

    Each curve continues the previous one unless `start_mask` is set for it.
    """
    point_mask = np.ones(cubics.shape, bool)
    point_mask[1:, 0] = start_mask[1:]
    return _deserialize_path(
        _pack_path_elements(cubics[point_mask], _CUBIC_ELEMENT_TYPES[np.flatnonzero(point_mask) & 3])
    )


def evaluate_cubics(cubics: PointArray, t: FloatArray) -> PointArray:
    """Return the points at parameters `t` (0 to 1) on each of `cubics`, one row per curve."""
    a, b, c, d = cubics.T[..., None]
    points: PointArray = a + t * (3 * (b - a) + t * (3 * (a + c - 2 * b) + t * (d - a + 3 * (b - c))))
    return points


def expand_counts_to_indices(counts: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the group index and the index within the group for each item, given the group sizes `counts`.

    For example, `[2, 3]` gives `[0, 0, 1, 1, 1]` and `[0, 1, 0, 1, 2]`.
    """
    parent_indices = np.repeat(np.arange(len(counts)), counts)
    return parent_indices, np.arange(len(parent_indices)) - (np.cumsum(counts) - counts)[parent_indices]


def list_unique_values(values: NDArray[Any]) -> list[Any]:
    """Return the distinct elements of `values`, unordered.

    `np.unique` would import `numpy.ma`, which takes as long as rendering several tiles.
    """
    return list(set(values.ravel().tolist()))


def normalize_vectors(vectors: Any) -> Any:
    return vectors / (abs(vectors) + 1e-12)


def hash_positions(positions: PointArray, salt: int = 0) -> FloatArray:
    """Return a pseudorandom value in [0, 1) for each of `positions`.

    The same position and `salt` always give the same value.
    """
    x, y = (np.floor(axis * 61 + 0.37).astype(np.int64).astype(np.uint32) for axis in (positions.real, positions.imag))
    bits = x * np.uint32(0x9E3779B1) ^ (y + np.uint32(salt * 7919)) * np.uint32(0x85EBCA77)
    bits = (bits ^ bits >> 15) * np.uint32(0x2C1B3C6D)
    bits = (bits ^ bits >> 13) * np.uint32(0x297A2D39)
    return np.asarray((bits ^ bits >> 16) / 2.0**32)


def compute_jitter(positions: PointArray, salt: int = 0) -> PointArray:
    """Return a deterministic pseudorandom offset of length at most 1 for each of `positions`."""
    hashes = hash_positions(positions, salt)
    offsets: PointArray = np.sqrt(hashes) * np.exp(hashes * 6434j)
    return offsets


def get_hex_corners(layout: Layout) -> PointArray:
    return np.array([complex(*corner) for corner in layout.corners])


def build_box_mask(positions: PointArray, box: Box) -> BoolArray:
    return (
        (positions.real >= box.left)
        & (positions.real <= box.right)
        & (positions.imag >= box.top)
        & (positions.imag <= box.bottom)
    )


def compute_bounding_box(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def list_region_rects(region: QRegion) -> list[QRect]:
    return [region[index] for index in range(region.rectCount())]  # type: ignore[index]
