"""The terrain fill and coastline layer."""

import numpy as np
from PySide6.QtGui import QColor

from app.render.geometry import BoolArray
from app.render.outline import RegionOutline
from app.render.style import CREAM, INK_COLOR, WATER_LINE_COLOR, WHITE, apply_opacity
from app.render.surface import RenderSurface
from app.render.terrain_field import TerrainGrid
from maps.model.terrain import Terrain

_RIPPLES = ((0.09, 0.6), (0.19, 0.4), (0.31, 0.22))
"""The distance from the coast and the opacity of each ripple line."""
_MIN_RIPPLE_ZOOM = 14
_COAST_BATCH_SIZE = 16


def get_terrain_color(terrain: Terrain, is_monochrome: bool) -> str:
    if is_monochrome:
        return "#f0f0f0" if terrain.is_water else WHITE
    return terrain.color


def draw_terrain_fill(surface: RenderSurface, grid: TerrainGrid, show_coast: bool) -> None:
    """Fill the terrain regions of `grid`. With `show_coast`, also draw the coastline and its ripples."""
    outline = RegionOutline(grid, grid.terrain, grid.water_mask, straight_edges=True)
    borders = outline.compute_cubics()
    water_mask = grid.water_mask.ravel()[outline.inner_cells]

    def fill_regions(edge_mask: BoolArray) -> None:
        for code in np.flatnonzero(np.bincount(outline.labels[edge_mask])).tolist():
            if terrain := grid.terrains.get(code):
                path, color = (
                    outline.build_pixel_path(surface, borders, outline.labels == code),
                    get_terrain_color(terrain, surface.style.is_monochrome),
                )
                surface.fill_path_aliased(path, color)
                # A darker outline imitates watercolor, and covers the gap between two adjacent fills.
                surface.stroke_path(path, QColor(color).darker(104), 1)

    fill_regions(water_mask)
    shore_mask = ~water_mask & np.append(grid.water_mask, False)[outline.outer_cells] & show_coast
    if shore_mask.any() and surface.zoom >= _MIN_RIPPLE_ZOOM:
        _draw_ripples(surface, grid)
    fill_regions(~water_mask)
    coast_indices, width = np.flatnonzero(shore_mask), surface.compute_line_width(0.024, 1)
    # Qt strokes a line wider than a hairline much faster in short batches.
    for batch in np.array_split(coast_indices, 1 + len(coast_indices) // _COAST_BATCH_SIZE if width > 1 else 1):
        surface.stroke_path(outline.build_pixel_path(surface, borders, batch), INK_COLOR, width)


def _draw_ripples(surface: RenderSurface, grid: TerrainGrid) -> None:
    outline = RegionOutline(grid, grid.known_mask * (1 + grid.water_mask), straight_edges=True)
    land_mask = outline.labels == 1
    water_mask = np.append(grid.water_mask, False)[outline.outer_cells]
    for offset, opacity in _RIPPLES:
        ripple = outline.compute_cubics(offset * grid.cell_width**0.7)
        fill_path = outline.build_pixel_path(surface, ripple, land_mask)
        surface.fill_path_aliased(fill_path, apply_opacity(CREAM, 0.15))
        # Land that runs off the map has no ripple there.
        line_path = (
            fill_path if grid.known_mask.all() else outline.build_pixel_path(surface, ripple, land_mask & water_mask)
        )
        surface.stroke_path(line_path, apply_opacity(WATER_LINE_COLOR, opacity * min(1, surface.scale / 70)), 1)
