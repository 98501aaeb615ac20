"""Terrain sampled into a rectangular block of cells for rendering.

A point-crawl's terrain is rasterized onto a fine hex lattice.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from app.render.geometry import (
    BoolArray,
    FloatArray,
    PointArray,
    expand_counts_to_indices,
    get_hex_corners,
    hash_positions,
    normalize_vectors,
)
from app.render.spatial_query import find_coordinates_in_box, get_center_positions
from app.render.way_curves import find_segments_in_box
from maps.model.cells import LayerValues
from maps.model.game_map import HexMap, Map
from maps.model.layout import PITCH, Box, IntArray, Layout
from maps.model.terrain import OFF_MAP, Terrain

_POINT_MAP_CELL_WIDTHS = 0.4, 0.65
_POINT_TERRAIN_RADIUS = 1.55
_LINK_TERRAIN_RADIUS = 0.9
_EDGE_JITTER = 0.15
"""The maximum deviation of a terrain edge from its nominal radius, as a fraction of the radius."""
MAX_TERRAIN_RADIUS = 2
"""The maximum distance in map units at which a point or link affects the rendered terrain."""


@dataclass(frozen=True)
class TerrainGrid:
    """A block of terrain cells.

    Arrays are indexed [row, column] and extend one or two cells beyond the requested box.
    """

    layout: Layout
    cell_width: float
    """The width of a cell in map units."""
    q: IntArray
    r: IntArray
    terrain: LayerValues
    coordinates: tuple[IntArray, IntArray]
    """The q and r arrays of the map coordinate that each cell belongs to."""
    terrains: dict[int, Terrain]

    @cached_property
    def centers(self) -> PointArray:
        return _compute_centers(self.layout, self.q, self.r) * self.cell_width

    @cached_property
    def corners(self) -> PointArray:
        return get_hex_corners(self.layout) * self.cell_width

    @cached_property
    def known_mask(self) -> BoolArray:
        return np.not_equal(self.terrain, OFF_MAP)

    @cached_property
    def water_mask(self) -> BoolArray:
        return np.isin(self.terrain, [code for code, terrain in self.terrains.items() if terrain.is_water])

    @cached_property
    def neighbor_indices(self) -> NDArray[np.intp]:
        """The flat indices of each cell's six neighbors, one row per cell.

        The cell count is the sentinel index for a neighbor outside the grid.
        """
        return _compute_neighbor_indices(self.layout, *self.q.shape, self._origin_offset[self.layout.pointy] % 2)

    def find_cell_indices(self, positions: PointArray) -> NDArray[np.intp]:
        """Return the flat index of the cell that contains each of `positions`.

        A position outside the grid is clamped to a cell on its edge.
        """
        column, row = self.layout.to_offset(*find_hexes_at(self.layout, positions / self.cell_width))
        return np.asarray(
            np.ravel_multi_index((row - self._origin_offset[1], column - self._origin_offset[0]), self.q.shape, "clip")
        )

    @cached_property
    def _origin_offset(self) -> tuple[int, int]:
        return self.layout.to_offset(self.q.item(0), self.r.item(0))


def find_hexes_at(layout: Layout, positions: PointArray) -> tuple[IntArray, IntArray]:
    """Return the axial coordinates (q, r) of the hex that contains each of `positions`."""
    x, y = positions.real, positions.imag
    cross_axis, main_axis = (y, x) if layout.pointy else (x, y)
    line = np.floor(cross_axis / PITCH)
    slots = [np.round(main_axis - (line + step) / 2) for step in (0, 1)]
    distances = [
        (cross_axis - (line + step) * PITCH) ** 2 + (main_axis - (line + step) / 2 - slots[step]) ** 2
        for step in (0, 1)
    ]
    use_second = distances[1] < distances[0]
    q, r = (line + use_second).astype(np.intp), np.where(use_second, slots[1], slots[0]).astype(np.intp)
    return (r, q) if layout.pointy else (q, r)


@lru_cache(maxsize=32)
def _compute_neighbor_indices(layout: Layout, row_count: int, column_count: int, parity: int) -> NDArray[np.intp]:
    """Return the flat indices of the six neighbors of each cell in a `row_count` by `column_count` grid.

    `parity` is the parity of the first staggered row or column. The cell count is the sentinel index for a neighbor
    outside the grid.
    """
    q, r = layout.build_axial_grid(range(parity, parity + column_count), range(parity, parity + row_count))
    steps = np.array(layout.neighbor_offsets)
    column, row = layout.to_offset(q.reshape(-1, 1) + steps[:, 0], r.reshape(-1, 1) + steps[:, 1])
    column, row = column - parity, row - parity
    in_bounds = (column >= 0) & (column < column_count) & (row >= 0) & (row < row_count)
    return np.asarray(np.where(in_bounds, row * column_count + column, row_count * column_count))


def build_terrain_grid(game_map: Map, box: Box, is_coarse: bool = False) -> TerrainGrid:
    """Return the terrain cells that cover `box`.

    With `is_coarse`, a point-crawl uses larger cells, which suffice at low zoom.
    """
    layout, cell_width = (
        (game_map.info.layout, 1.0) if isinstance(game_map, HexMap) else (Layout(), _POINT_MAP_CELL_WIDTHS[is_coarse])
    )
    q, r = layout.build_axial_grid(
        *layout.get_covering_ranges(Box(*(side / cell_width for side in box)).add_margin(1 if cell_width == 1 else 2.5))
    )
    if isinstance(game_map, HexMap):
        return TerrainGrid(layout, cell_width, q, r, game_map.terrain.get_values(q, r), (q, r), game_map.terrains)
    terrain, point_ids = _rasterize_point_terrain(
        game_map, box.add_margin(1.5), _compute_centers(layout, q, r) * cell_width
    )
    return TerrainGrid(layout, cell_width, q, r, terrain, (point_ids, np.zeros_like(point_ids)), game_map.terrains)


def _compute_centers(layout: Layout, q: IntArray, r: IntArray) -> PointArray:
    x, y = layout.get_center(q, r)
    return np.asarray(x + 1j * y)


def _rasterize_point_terrain(point_map: Map, box: Box, positions: PointArray) -> tuple[LayerValues, IntArray]:
    """Return the terrain code and the point ID of the nearest point or link for each of `positions`.

    A link has the ID of its nearer endpoint. A position outside every terrain radius gets `OFF_MAP` and ID 0.
    """
    points = [
        coordinate
        for coordinate in find_coordinates_in_box(
            point_map, point_map.points.by_coordinate, box.add_margin(MAX_TERRAIN_RADIUS)
        )
        if coordinate in point_map
    ]
    links = [
        segment
        for segment in find_segments_in_box(point_map, box)
        if segment.start in point_map and segment.end in point_map
    ]
    # A point is treated as a link of zero length.
    seeds = [(coordinate, coordinate, 0) for coordinate in points] + [
        (segment.start, segment.end, segment.terrain) for segment in links
    ]
    endpoints = [coordinate for start, end, _ in seeds for coordinate in (start, end)]
    codes = np.array(
        [code or point_map.terrain[coordinate] for start, end, code in seeds for coordinate in (start, end)], np.uint16
    )
    starts, stops = get_center_positions(point_map, endpoints).reshape(-1, 2).T
    is_link = np.arange(len(seeds)) >= len(points)
    radii = np.where(is_link, _LINK_TERRAIN_RADIUS, _POINT_TERRAIN_RADIUS)
    seed, cell = _find_candidate_cells(starts, stops, radii * (1 + _EDGE_JITTER), positions)
    offsets, vectors = positions.take(cell) - starts[seed], (stops - starts)[seed]
    fraction = np.clip(
        (offsets * (normalize_vectors(stops - starts).conj() / (abs(stops - starts) + 1e-12))[seed]).real, 0, 1
    )
    # Distances are fractions of the radius. Links have a minimum, so that a point's terrain wins near the point.
    distances = np.maximum(abs(offsets - fraction * vectors) / radii[seed], 0.8 * is_link[seed])
    min_distances = 1 - _EDGE_JITTER + 2 * _EDGE_JITTER * hash_positions(positions).ravel()
    np.minimum.at(min_distances, cell, distances)
    nearest = np.flatnonzero(distances == min_distances[cell])
    owner = np.full(positions.size, len(endpoints))
    np.minimum.at(owner, cell[nearest], 2 * seed[nearest] + (fraction[nearest] > 0.5))
    point_ids = np.array([*(coordinate.q for coordinate in endpoints), 0], np.int32)
    return np.append(codes, np.uint16(OFF_MAP))[owner].reshape(positions.shape), point_ids[owner].reshape(
        positions.shape
    )


def _find_candidate_cells(
    starts: PointArray, ends: PointArray, radii: FloatArray, positions: PointArray
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pair each line with the `positions` in its bounding box, and return (line indices, flat position indices).

    Line `i` runs from `starts[i]` to `ends[i]`, and its bounding box is expanded by at least `radii[i]`.
    """

    def find_index_range(
        axis: FloatArray, first: FloatArray, second: FloatArray, margin: FloatArray
    ) -> NDArray[np.intp]:
        return np.searchsorted(axis, [np.minimum(first, second) - margin, np.maximum(first, second) + margin])

    left, right = find_index_range(positions[0].real, starts.real, ends.real, radii)
    # Every other column is shifted by half a cell.
    top, bottom = find_index_range(
        positions[:, 0].imag, starts.imag, ends.imag, radii + max(_POINT_MAP_CELL_WIDTHS) / 2
    )
    line, row = expand_counts_to_indices(bottom - top)
    scanline, column = expand_counts_to_indices((right - left)[line])
    return line[scanline], ((top[line] + row) * positions.shape[1] + left[line])[scanline] + column
