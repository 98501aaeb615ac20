"""Helpers that build test worlds, render scenes and read their pixels."""

import io

import numpy as np
from PIL import Image
from PySide6.QtGui import QImage, QPainter

from app.campaign.scene import MapScene
from app.render.camera import Camera
from app.render.style import RenderStyle
from app.render.tiles import TileCache
from maps.model.changes import WORLD_SCOPE, LayerChange, RecordChange
from maps.model.layout import Layout
from maps.model.records import ExplorationLevel
from maps.model.world import FIRST_MAP_KEY, compute_image_key
from tests.builders import (
    EXPLORATION,
    add_place,
    add_way,
    create_hex_world,
    derive_player_map,
    get_knowledge,
    paint_terrain,
    parse_coordinate,
    parse_coordinates,
)

PLAIN_STYLE = RenderStyle(numbers=False, grid=False, veil=False, show_grain=False)
LAYOUTS = [Layout(pointy, odd) for pointy in (False, True) for odd in (False, True)]


def to_rgb_array(image):
    """Return `image` as an integer array of shape (height, width, 3)."""
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def parse_rgb(color):
    return list(bytes.fromhex(color[1:]))


def render_frame(tile_cache, camera, wait_for_tiles=True):
    while wait_for_tiles and not tile_cache.is_fully_rendered(camera):
        tile_cache.render_pending_tiles(camera, 0)
    image = QImage(
        round(camera.width * camera.pixel_ratio), round(camera.height * camera.pixel_ratio), QImage.Format.Format_RGB32
    )
    image.setDevicePixelRatio(camera.pixel_ratio)
    image.fill("magenta")
    with QPainter(image) as painter:
        tile_cache.draw_tiles(painter, camera)
    return to_rgb_array(image)


def create_camera(scene, number, scale=64, size=(700, 600), pixel_ratio=1):
    return Camera(*scene.map.get_center(scene.map.parse_coordinate(number)), scale, *size, pixel_ratio)


def render_scene(scene, camera, style=PLAIN_STYLE):
    return render_frame(TileCache(scene, style), camera)


def create_guide_scene(world, map_key=FIRST_MAP_KEY):
    return MapScene(world.maps[map_key], get_knowledge(world, map_key), images=world.images)


def create_player_scene(world, map_key=FIRST_MAP_KEY):
    player_map = derive_player_map(world, map_key)
    return MapScene(player_map.map, player_map.knowledge, True, world.images, player_map.true_coordinates)


def reveal_hexes(world, number, radius=0, level=ExplorationLevel.SEEN):
    world.apply_change(
        LayerChange.from_coordinates(
            FIRST_MAP_KEY, EXPLORATION, parse_coordinate(world, number).list_hexes_in_radius(radius), level
        )
    )


def add_image(world, rgb_array):
    buffer = io.BytesIO()
    Image.fromarray(rgb_array.astype(np.uint8)).save(buffer, "PNG", compress_level=1)
    key = compute_image_key(buffer.getvalue())
    world.apply_change(RecordChange(WORLD_SCOPE, "pictures", key, buffer.getvalue()))
    return key


def create_coast_world(layout=Layout(), side_length=12):
    """Return a square world with a coast, a forest, mountains, a river, a road, a path and a town."""
    world = create_hex_world(side_length, side_length, layout=layout)
    paint_terrain(world, "Ocean", " ".join(f"{column},{row}" for column in (1, 2) for row in range(1, 13)) + " 0305")
    paint_terrain(world, "Forest", "0503 0504 0603 0604 0704 0808")
    paint_terrain(world, "Mountains", "0905 0906 1005")
    game_map = world.maps[FIRST_MAP_KEY]
    for kind, endpoints in (("river", "0906 0206"), ("road", "0502 0710"), ("path", "0404 1008")):
        start, end = parse_coordinates(world, endpoints)
        add_way(world, kind, " ".join(map(game_map.format_coordinate, start.trace_line(end))), name=f"The {kind}")
    add_place(world, "0606", "Twyford", "town")
    return world
