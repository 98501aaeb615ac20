"""Map layers: one integer per coordinate, stored in an array that grows on write."""

import numpy as np
from numpy.typing import NDArray

from maps.errors import UserError
from maps.model.coordinates import Coordinate
from maps.model.layout import IntArray

LayerValues = NDArray[np.uint16]

MAX_HEXES = 4_000_000
MAX_SIDE_HEXES = 4_000
_MAX_CELLS = 30_000_000
"""Axial arrays are parallelograms, so the largest map needs several cells for each hex."""
_GROWTH_MARGIN = 16


def validate_map_size(column_count: int, row_count: int) -> None:
    """Raise `UserError` if `column_count` by `row_count` exceeds the size limits. Call this before allocating."""
    if column_count * row_count > MAX_HEXES or max(column_count, row_count) > MAX_SIDE_HEXES:
        raise UserError(
            f"A map of {column_count:,} by {row_count:,} hexes is too large: "
            f"the limit is {MAX_HEXES:,} hexes, and {MAX_SIDE_HEXES:,} on a side."
        )


def _compute_min_max(numbers: IntArray) -> tuple[int, int]:
    """Return the minimum and maximum of `numbers`.

    Small arrays use the built-in functions, which avoid NumPy's call overhead.
    """
    candidates = numbers.ravel().tolist() if numbers.size < 100 else (int(numbers.min()), int(numbers.max()))
    return min(candidates), max(candidates)


class LayerGrid:
    """A map layer. `array[q - origin.q, r - origin.r]` is a coordinate's value; values outside the array are 0."""

    def __init__(self) -> None:
        self.origin = Coordinate(0, 0)
        self.array: LayerValues = np.zeros((0, 0), np.uint16)

    def __getitem__(self, coordinate: Coordinate) -> int:
        i, j = coordinate[0] - self.origin[0], coordinate[1] - self.origin[1]
        q_size, r_size = self.array.shape
        return self.array.item(i, j) if 0 <= i < q_size and 0 <= j < r_size else 0

    def get_values(self, q: IntArray, r: IntArray) -> LayerValues:
        """Return the values at the coordinates `q`, `r`, as an array shaped like `q`.

        A coordinate outside the stored array gives 0.
        """
        if not self.array.size:
            return np.zeros(q.shape, np.uint16)
        i, j = q - self.origin.q, r - self.origin.r
        q_size, r_size = self.array.shape
        is_inside = (i >= 0) & (i < q_size) & (j >= 0) & (j < r_size)
        values: LayerValues = self.array.take(i * r_size + j, mode="clip") * is_inside
        return values

    def copy_block(self, corner: Coordinate, q_size: int, r_size: int) -> LayerValues:
        """Return a copy of the `q_size` by `r_size` block of values that starts at `corner`.

        Cells outside the stored array are 0.
        """
        block = np.zeros((q_size, r_size), np.uint16)
        i, j = corner.subtract_offset(self.origin)
        overlap = self.array[max(i, 0) : max(i + q_size, 0), max(j, 0) : max(j + r_size, 0)]
        left, top = max(-i, 0), max(-j, 0)
        block[left : left + overlap.shape[0], top : top + overlap.shape[1]] = overlap
        return block

    def set_values(self, q: IntArray, r: IntArray, values: LayerValues) -> LayerValues:
        """Write `values` at the coordinates `q`, `r` and return the previous values."""
        if not q.size:
            return values
        self.ensure_capacity(*map(Coordinate, _compute_min_max(q), _compute_min_max(r)))
        index = q - self.origin.q, r - self.origin.r
        previous_values = self.array[index]
        self.array[index] = values
        return previous_values

    def find_nonzero_coordinates(self) -> tuple[IntArray, IntArray]:
        """Return the q and r arrays of all coordinates with a nonzero value."""
        i, j = np.nonzero(self.array)
        return i + self.origin.q, j + self.origin.r

    def ensure_capacity(self, min_corner: Coordinate, max_corner: Coordinate) -> None:
        """Grow the array, if necessary, to include `min_corner` and `max_corner`.

        Raise `UserError` if it would exceed `_MAX_CELLS`.
        """
        (q, r), (q_size, r_size) = self.origin, self.array.shape
        if q <= min_corner.q and r <= min_corner.r and max_corner.q < q + q_size and max_corner.r < r + r_size:
            return
        min_corner, max_corner = (
            Coordinate(min_corner.q - _GROWTH_MARGIN, min_corner.r - _GROWTH_MARGIN),
            Coordinate(max_corner.q + _GROWTH_MARGIN, max_corner.r + _GROWTH_MARGIN),
        )
        if self.array.size:
            min_corner, max_corner = (
                Coordinate(min(min_corner.q, q), min(min_corner.r, r)),
                Coordinate(max(max_corner.q, q + q_size), max(max_corner.r, r + r_size)),
            )
        size = max_corner.subtract_offset(min_corner)
        if size.q * size.r > _MAX_CELLS:
            raise UserError(f"The map would be too large: the limit is {MAX_SIDE_HEXES:,} hexes on a side.")
        self.array, self.origin = self.copy_block(min_corner, *size), min_corner
