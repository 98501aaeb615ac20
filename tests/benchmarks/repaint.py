"""Canvas benchmarks at 1920x1080 on a 1000x1000 hex map, a large point-crawl and a large backdrop image."""

from dataclasses import replace

from PySide6.QtGui import QImage, QPainter
lazy import pyvips

from app.campaign.scene import MapScene
from app.render import overlays
from app.render.camera import Camera
from app.render.move_paths import MovePaths
from app.render.offscreen import ensure_gui_application
from app.render.style import RenderStyle
from app.render.tiles import TileCache
from maps.generate import GeneratorOptions, generate_world
from maps.model.changes import WORLD_SCOPE, LayerChange, RecordChange
from maps.model.records import Backdrop
from maps.model.terrain import get_terrain_code
from maps.model.world import FIRST_MAP_KEY
from tests.benchmarks import Measurement, compute_p95, measure_ms
from tests.builders import EXPLORATION, create_hex_world, get_knowledge

REPAINT_TARGETS_MS = {64: 3, 16: 5, 4: 8, 1: 8}
SLICE_SECONDS = 0.008


def render_tiles(tile_cache, camera):
    """Render all tiles of `tile_cache` for `camera`, and return the duration of each time slice in milliseconds."""
    slice_times_ms = []
    while not tile_cache.is_fully_rendered(camera):
        slice_times_ms.append(measure_ms(lambda: tile_cache.render_pending_tiles(camera, SLICE_SECONDS)))
    return slice_times_ms


def measure_tile_rendering(name, tile_cache, camera):
    slice_times_ms = render_tiles(tile_cache, camera)
    yield Measurement(f"Sharp picture after a jump, {name}", sum(slice_times_ms), target=250)
    yield Measurement(f"Longest block of input meanwhile, {name}", max(slice_times_ms), target=33)


def run_benchmarks():
    ensure_gui_application()
    yield from measure_hex_map()
    yield from measure_point_crawl()
    yield from measure_backdrop()


def measure_point_crawl():
    world = generate_world(GeneratorOptions(1, 170, 160, points=True))
    game_map = world.maps[FIRST_MAP_KEY]
    key, point = sorted(game_map.points.items(), key=lambda item: item[1].x + item[1].y)[len(game_map.points) // 2]
    tile_cache, camera = (
        TileCache(MapScene(game_map, get_knowledge(world)), RenderStyle()),
        Camera(point.x, point.y, 11, 1920, 1080),
    )
    for size in (11, 64):
        yield from measure_tile_rendering(
            f"{len(game_map.points)} points at {size} px", tile_cache, camera := camera._replace(scale=size)
        )
    world.apply_change(RecordChange(FIRST_MAP_KEY, "points", key, replace(point, x=point.x + 0.5)))
    tile_cache.invalidate_box(game_map.compute_coordinate_bounds([point.coordinate]))
    yield Measurement("Sharp picture after moving a point", sum(render_tiles(tile_cache, camera)), target=250)


def measure_backdrop():
    world = create_hex_world(100, 100)
    game_map = world.maps[FIRST_MAP_KEY]
    image_data = pyvips.Image.gaussnoise(500, 500).resize(20).cast("uchar").colourspace("srgb").write_to_buffer(".jpg")
    world.apply_change(
        RecordChange(
            WORLD_SCOPE, "maps", FIRST_MAP_KEY, replace(game_map.info, backdrop=Backdrop("art", 0, 0, 100, 100))
        )
    )
    slice_times_ms = render_tiles(
        TileCache(MapScene(game_map, get_knowledge(world), images={"art": image_data}), RenderStyle()),
        Camera(50, 50, 11, 1920, 1080),
    )
    comment = f"sharp after {sum(slice_times_ms):.0f} ms"
    yield Measurement(
        "Longest block of input while a 100-megapixel backdrop opens", max(slice_times_ms), target=100, comment=comment
    )


def measure_hex_map():
    world = generate_world(GeneratorOptions(1, 1000, 1000))
    game_map = world.maps[FIRST_MAP_KEY]
    party_coordinate = min(
        (place.coordinate for place in game_map.places.values()),
        key=game_map.get_coordinate_at(433, 500).compute_distance,
    )
    world.apply_change(
        LayerChange.from_coordinates(game_map.key, EXPLORATION, party_coordinate.list_hexes_in_radius(8), 1)
    )
    trail = tuple(party_coordinate.trace_line(party_coordinate.add_offset(party_coordinate._replace(q=-30, r=10))))
    scene = MapScene(game_map, get_knowledge(world), party_coordinate=party_coordinate, trail=(trail,))
    move_paths = MovePaths(scene)
    frame_buffer = QImage(1920, 1080, QImage.Format.Format_RGB32)
    tile_cache = TileCache(scene, RenderStyle())

    def draw_frame(camera):
        with QPainter(frame_buffer) as painter:
            tile_cache.draw_tiles(painter, camera)
            overlays.draw_party_overlays(painter, camera, scene, move_paths, tile_cache.get_trail_obstacles())

    def paint_and_redraw(camera, terrain):
        coordinates = party_coordinate.list_hexes_in_radius(1)
        world.apply_change(
            LayerChange.from_coordinates(game_map.key, "terrain", coordinates, get_terrain_code(terrain))
        )
        tile_cache.invalidate_box(game_map.compute_coordinate_bounds(coordinates))
        tile_cache.render_pending_tiles(camera, SLICE_SECONDS)
        draw_frame(camera)

    # Fonts and art are loaded once, at start-up, which has a benchmark of its own.
    render_tiles(tile_cache, Camera(*game_map.get_center(party_coordinate), 50, 400, 400))
    for hex_size, target in REPAINT_TARGETS_MS.items():
        camera = Camera(*(game_map.get_center(party_coordinate) if hex_size > 1 else (433, 500)), hex_size, 1920, 1080)
        yield from measure_tile_rendering(f"{hex_size} px hexes", tile_cache, camera)
        while tile_cache.render_pending_tiles(camera, 1):
            pass
        pan_cameras = [
            camera._replace(x=camera.x + index * 4 / hex_size, y=camera.y + index * 2 / hex_size) for index in range(60)
        ]
        zoom_cameras = [camera._replace(scale=hex_size * 1.01**index) for index in range(-20, 20)]
        for name, cameras in (("panning", pan_cameras), ("zooming", zoom_cameras)):
            durations_ms = [measure_ms(lambda variant=variant: draw_frame(variant)) for variant in cameras]
            yield Measurement(
                f"Repaint while {name}, {hex_size} px hexes, p95", compute_p95(durations_ms), target=target
            )
        durations_ms = [
            measure_ms(lambda variant=variant, paint_camera=camera: paint_and_redraw(paint_camera, variant))
            for variant in ["Hills", "Forest", "Lake"] * 10
        ]
        yield Measurement(f"Seven-hex dab drawn, {hex_size} px hexes, p95", compute_p95(durations_ms), target=16)
