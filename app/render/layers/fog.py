"""The fog layers: blank paper over unknown areas for players, a translucent overlay for the Guide, and exploration
marks.
"""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QBrush, QImage, QPainter, QPainterPath, QTransform

from app.campaign.scene import MapScene
from app.render.art import StampElement
from app.render.geometry import FloatArray, hash_positions
from app.render.outline import RegionOutline
from app.render.spatial_query import find_coordinates_in_box, get_center_position
from app.render.style import CREAM, FOG_COLOR, INK_COLOR, apply_opacity
from app.render.surface import RenderSurface, VectorSurface, create_alpha_image
from app.render.terrain_field import TerrainGrid
from maps.model.game_map import HexMap
from maps.model.layout import Box
from maps.model.records import ExplorationLevel

_FOG_OPACITY = 0.17
_HATCH_OPACITY = 0.44
_HATCH_PERIOD_PX = 8
_MIN_MARK_ZOOM = 16
_MAX_SAMPLES_PER_UNIT = 14
"""The maximum number of samples per map unit in the feathered edge."""


def draw_feathered_edge(surface: RenderSurface, grid: TerrainGrid) -> None:
    """Cover the unknown cells of `grid` with the paper color, fading out just inside the known cells.

    Draw nothing if all cells or no cells are known.
    """
    if grid.known_mask.all() or not grid.known_mask.any():
        return
    density = min(_MAX_SAMPLES_PER_UNIT, max(3, round(surface.zoom / 3.5)))
    # A point-crawl's edge lies further in, so that it hides the shape of the cells.
    softness, fade_start, fade_end = (0.14, 0.53, 0.87) if grid.cell_width == 1 else (0.22, 0.68, 0.96)
    radius = max(1, round(density * softness))
    # The samples are aligned to the map origin, not to the surface, so that adjacent tiles match.
    known_centers = grid.centers[grid.known_mask]
    low = np.maximum(surface.box[:2], (known_centers.real.min() - 2, known_centers.imag.min() - 2))
    high = np.minimum(surface.box[2:], (known_centers.real.max() + 2, known_centers.imag.max() + 2))
    if (low >= high).any():
        return
    x, y = (
        np.arange(math.floor(start * density) - 2 * radius - 1, stop * density + 2 * radius + 2)
        for start, stop in zip(low, high, strict=True)
    )
    positions = np.asarray((x + 0.5 + 1j * (y[:, None] + 0.5)) / density, np.complex128)
    coverage = _apply_box_blur(
        _apply_box_blur(grid.known_mask.ravel()[grid.find_cell_indices(positions)].astype(np.float32), radius), radius
    )
    noise = _apply_box_blur(_apply_box_blur(hash_positions(positions, 9).astype(np.float32), radius), radius) - 0.5
    visibility = np.clip(
        (coverage - fade_start + noise * radius * 2.6 * np.minimum(1 - coverage, coverage)) / (fade_end - fade_start),
        0,
        1,
    )
    alpha = np.round(255 * (1 - visibility * visibility * (3 - 2 * visibility))).astype(np.uint8)
    left, top = (x[0] + 2 * radius) / density, (y[0] + 2 * radius) / density
    surface.draw_image(
        create_alpha_image(surface.style.paper_color, alpha),
        Box(left, top, left + alpha.shape[1] / density, top + alpha.shape[0] / density),
    )


def _apply_box_blur(values: FloatArray, radius: int) -> FloatArray:
    """Return the 2D array `values` filtered with a box blur of `radius`.

    The result is `radius` elements smaller on each side.
    """
    side = 2 * radius + 1
    for _ in range(2):
        values = np.asarray(sum(values[offset : len(values) - side + 1 + offset] for offset in range(side))).T / side
    return values


def draw_fog_overlay(surface: RenderSurface, scene: MapScene, grid: TerrainGrid, include_off_map: bool) -> None:
    """Dim and hatch the unseen cells of `grid`. With `include_off_map`, include the cells that have no terrain."""
    seen_mask = (scene.knowledge.get_exploration_levels(*grid.coordinates) > 0) & grid.known_mask
    if grid.known_mask.all() and not seen_mask.any():
        _fill_fog_path(surface, surface.build_surface_rect_path())
        return
    outline = RegionOutline(grid, (grid.known_mask | include_off_map) * (1 + seen_mask), straight_edges=True)
    cubics = outline.compute_cubics()
    _fill_fog_path(surface, outline.build_pixel_path(surface, cubics, outline.labels == 1))
    border_path = outline.build_pixel_path(
        surface, cubics, (outline.labels == 1) & np.append(seen_mask, False)[outline.outer_cells]
    )
    surface.stroke_path(border_path, apply_opacity(INK_COLOR, 0.3), surface.compute_line_width(0.05, 2.6))
    surface.stroke_path(border_path, CREAM, surface.compute_line_width(0.024, 1.3))


def _fill_fog_path(surface: RenderSurface, path: QPainterPath) -> None:
    opacity = _FOG_OPACITY / (2 if surface.style.is_monochrome else 1)
    if isinstance(surface, VectorSurface):
        # A texture would be embedded as a bitmap, so a vector document has a darker plain fill instead.
        surface.fill_path_aliased(path, apply_opacity(FOG_COLOR, opacity * 1.4))
        return
    period = max(4, round(_HATCH_PERIOD_PX * surface.pixel_ratio))
    brush = QBrush(_render_hatch_texture("#303030" if surface.style.is_monochrome else FOG_COLOR, opacity, period))
    # The texture is aligned to the map origin, so that adjacent tiles match.
    brush.setTransform(QTransform.fromTranslate(-(surface.area.x() % period), -(surface.area.y() % period)))
    surface.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    surface.painter.fillPath(path, brush)
    surface.painter.setRenderHint(QPainter.RenderHint.Antialiasing)


@lru_cache(maxsize=8)
def _render_hatch_texture(color: str, base_opacity: float, period: int) -> QImage:
    """Return a tiling texture of diagonal lines that are `period` pixels apart horizontally."""
    offsets = np.arange(period * math.ceil(128 / period))
    distances = abs((offsets + offsets[:, None]) % period - period // 2)
    coverage = np.clip(0.5 + period / 10 - distances, 0, 1)
    opacity = base_opacity + (_HATCH_OPACITY - _FOG_OPACITY) * coverage
    return create_alpha_image(color, np.round(255 * opacity).astype(np.uint8))


def draw_exploration_marks(surface: RenderSurface, scene: MapScene, grid: TerrainGrid) -> None:
    """Draw a ring at each visited coordinate and a check mark at each explored one.

    Draw nothing below `_MIN_MARK_ZOOM`.
    """
    if surface.zoom < _MIN_MARK_ZOOM:
        return
    game_map = scene.map
    if isinstance(game_map, HexMap):
        positions, levels = (
            grid.centers + (-0.35 + 0.13j),
            scene.knowledge.get_exploration_levels(grid.q, grid.r) * grid.known_mask,
        )
    else:
        coordinates = find_coordinates_in_box(game_map, game_map.points.by_coordinate, surface.box.add_margin(1))
        positions = np.array([get_center_position(game_map, coordinate) for coordinate in coordinates], complex) + (
            -0.4 + 0.13j
        )
        levels = scene.knowledge.get_exploration_levels(*np.array(coordinates, int).reshape(-1, 2).T)
    for level, name in ((ExplorationLevel.VISITED, "visited"), (ExplorationLevel.EXPLORED, "explored")):
        mark_positions = positions[levels == level]
        surface.draw_stamps(
            [(StampElement(name, 0, max(1, 64 / surface.zoom) ** 0.6),)] * len(mark_positions), mark_positions
        )
