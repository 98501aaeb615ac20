"""The backdrop layer: an imported image drawn as the map."""

import math

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QTransform

from app.campaign.scene import MapScene
from app.render.art import create_transparent_image
from app.render.geometry import BoolArray, build_polyline_path, list_unique_values
from app.render.images import ImagePyramid, load_image_pyramid
from app.render.outline import RegionOutline
from app.render.spatial_query import get_center_position
from app.render.style import create_pen
from app.render.surface import RenderSurface
from app.render.terrain_field import TerrainGrid
from maps.model.layout import Box
from maps.model.records import Backdrop


def get_backdrop_data(scene: MapScene) -> bytes | None:
    """Return the encoded backdrop image of `scene`, or `None` if it is absent or hidden.

    Players see a backdrop only if it replaces the terrain.
    """
    placement = scene.map.info.backdrop
    return (
        scene.images.get(placement.image_key)
        if placement and (placement.replaces_terrain or not scene.for_players)
        else None
    )


def load_backdrop_pyramid(scene: MapScene) -> ImagePyramid | None:
    return load_image_pyramid(data) if (data := get_backdrop_data(scene)) else None


def draw_backdrop(surface: RenderSurface, scene: MapScene, grid: TerrainGrid | None) -> None:
    """Draw the backdrop of `scene`. For players, clip it to the known cells of `grid`."""
    image_pyramid, placement = load_backdrop_pyramid(scene), scene.map.info.backdrop
    if image_pyramid is None or placement is None:
        return
    if not scene.for_players:
        _draw_backdrop_level(surface, image_pyramid, placement, 0, None)
    elif grid is not None:
        shifts = np.zeros(grid.q.shape, complex)
        for mapped_coordinate, origin in scene.origins.items():
            cell_mask = (grid.coordinates[0] == mapped_coordinate.q) & (grid.coordinates[1] == mapped_coordinate.r)
            shifts[cell_mask] = get_center_position(scene.map, origin) - get_center_position(
                scene.map, mapped_coordinate
            )
        shifts = shifts.round(6)
        for shift in list_unique_values(shifts[grid.known_mask]):
            _draw_backdrop_level(surface, image_pyramid, placement, shift, (grid, grid.known_mask & (shifts == shift)))


def _draw_backdrop_level(
    surface: RenderSurface,
    image_pyramid: ImagePyramid,
    placement: Backdrop,
    shift: complex,
    clip: tuple[TerrainGrid, BoolArray] | None,
) -> None:
    density = min(image_pyramid.width / placement.width, image_pyramid.height / placement.height)
    level = min(max(0, math.floor(math.log2(density / surface.scale) + 0.3)), int(math.log2(image_pyramid.width)))
    scale_x, scale_y = (
        image_pyramid.width / placement.width / 2**level,
        image_pyramid.height / placement.height / 2**level,
    )
    transform = QTransform.fromScale(scale_x, scale_y).translate(
        shift.real - placement.left, shift.imag - placement.top
    )
    box = surface.box
    source_rect = (
        transform.mapRect(QRectF(box.left, box.top, box.width, box.height)).toAlignedRect().adjusted(-2, -2, 2, 2)
    )
    image, area = image_pyramid.crop_level(level, source_rect)
    if image.isNull():
        return
    if clip:
        _clip_image_to_cells(image, transform * QTransform.fromTranslate(-area.x(), -area.y()), *clip)
    target_rect = transform.inverted()[0].mapRect(QRectF(area))
    surface.draw_image(image, Box(target_rect.left(), target_rect.top(), target_rect.right(), target_rect.bottom()))


def _clip_image_to_cells(image: QImage, transform: QTransform, grid: TerrainGrid, cell_mask: BoolArray) -> None:
    """Clip `image` in place to the cells of `grid` that `cell_mask` selects.

    Pixels on the boundary are cleared too. `transform` converts map units to pixels of `image`.
    """
    outline = RegionOutline(grid, cell_mask, straight_edges=True)
    corners = outline.compute_cubics()[:, ::3]
    mask = create_transparent_image(image.width(), image.height())
    with QPainter(mask) as painter:
        painter.fillPath(transform.map(outline.build_map_path()), Qt.GlobalColor.black)
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Clear)
        painter.strokePath(transform.map(build_polyline_path(corners)), create_pen("black", 2.2))
    with QPainter(image) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
        painter.drawImage(0, 0, mask)
