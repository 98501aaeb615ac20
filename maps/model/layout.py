"""Hex geometry. One map unit is the width of a hex between opposite sides, and y increases downwards."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maps.model.coordinates import NEIGHBOR_OFFSETS, Coordinate, round_to_hex

IntArray = NDArray[np.integer[Any]]

PITCH = math.sqrt(3) / 2
"""The distance between neighbouring columns of flat hexes, or rows of pointy ones."""
RADIUS = 1 / math.sqrt(3)
"""The distance from a hex's center to a corner."""

_FLAT_COMPASS = ("north", "north-east", "south-east", "south", "south-west", "north-west")
_POINTY_COMPASS = ("north-east", "east", "south-east", "south-west", "west", "north-west")


class Box(NamedTuple):
    """A rectangle in map units."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def add_margin(self, margin: float) -> Box:
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def has_overlap(self, box: Box) -> bool:
        return self.left <= box.right and box.left <= self.right and self.top <= box.bottom and box.top <= self.bottom


@dataclass(frozen=True, slots=True)
class Layout:
    """One of the four hex layouts. Methods that take `q, r` accept scalars or arrays."""

    pointy: bool = False
    odd_shifted: bool = False
    """Whether the odd columns (flat) or rows (pointy) are shifted down or right, instead of the even ones."""

    @property
    def neighbor_offsets(self) -> tuple[Coordinate, ...]:
        """The axial offsets of a hex's six neighbors, in the order of the faces of the six-sided direction die."""
        return NEIGHBOR_OFFSETS[1:] + NEIGHBOR_OFFSETS[:1] if self.pointy else NEIGHBOR_OFFSETS

    @property
    def direction_names(self) -> tuple[str, ...]:
        """The compass names of `neighbor_offsets`."""
        return _POINTY_COMPASS if self.pointy else _FLAT_COMPASS

    @property
    def corners(self) -> list[tuple[float, float]]:
        """The corner offsets from a hex's center, clockwise.

        Side n, from corner n to n + 1, faces `neighbor_offsets[n]`.
        """
        start_degrees = -90 if self.pointy else -120
        angles = (math.radians(start_degrees + 60 * index) for index in range(6))
        return [(RADIUS * math.cos(angle), RADIUS * math.sin(angle)) for angle in angles]

    def get_center[IntOrArray: (int, IntArray)](self, q: IntOrArray, r: IntOrArray) -> tuple[Any, Any]:
        return (q + r / 2, r * PITCH) if self.pointy else (q * PITCH, r + q / 2)

    def get_coordinate_at(self, x: float, y: float) -> Coordinate:
        if self.pointy:
            return round_to_hex(x - y / PITCH / 2, y / PITCH)
        return round_to_hex(x / PITCH, y - x / PITCH / 2)

    def to_offset[IntOrArray: (int, IntArray)](self, q: IntOrArray, r: IntOrArray) -> tuple[IntOrArray, IntOrArray]:
        """Convert the axial coordinates `q`, `r` to an offset column and row."""
        return (q + self._compute_stagger(r), r) if self.pointy else (q, r + self._compute_stagger(q))

    def from_offset[IntOrArray: (int, IntArray)](
        self, column: IntOrArray, row: IntOrArray
    ) -> tuple[IntOrArray, IntOrArray]:
        """Convert the offset coordinates `column`, `row` to axial q and r."""
        return (
            (column - self._compute_stagger(row), row) if self.pointy else (column, row - self._compute_stagger(column))
        )

    def to_coordinate(self, column: int, row: int) -> Coordinate:
        return Coordinate(*self.from_offset(column, row))

    def build_axial_grid(self, columns: range, rows: range) -> tuple[IntArray, IntArray]:
        """Return the q and r of the hexes in `columns` and `rows`, as two arrays indexed [row, column]."""
        row, column = np.mgrid[rows.start : rows.stop, columns.start : columns.stop]
        return self.from_offset(column, row)

    def get_covering_ranges(self, box: Box) -> tuple[range, range]:
        """Return the column and row ranges of all hexes that may intersect `box`."""
        column_pitch, row_pitch = (1.0, PITCH) if self.pointy else (PITCH, 1.0)
        return (
            range(math.floor(box.left / column_pitch) - 1, math.ceil(box.right / column_pitch) + 2),
            range(math.floor(box.top / row_pitch) - 1, math.ceil(box.bottom / row_pitch) + 2),
        )

    def _compute_stagger[IntOrArray: (int, IntArray)](self, line_index: IntOrArray) -> IntOrArray:
        return line_index // 2 if self.odd_shifted else (line_index + 1) // 2
