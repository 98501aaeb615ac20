"""Tests of the night tint, the unseen overlay, the party's curved paths and places that share a hex."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QRect, QRectF

from app.render.camera import Camera
from app.render.layers.labels import place_labels
from app.render.layers.places import find_symbols_in_box, get_stamp_bounds
from app.render.move_paths import MovePaths
from app.render.style import PARTY_COLOR, RenderStyle
from app.render.way_curves import build_way_curves
from app.ui.framework.animator import TurnAnimator
from app.ui.framework.canvas import MapCanvas
from app.ui.framework.party_layer import PartyLayer
from maps.model.layout import Box
from rules.model.events import Event
from tests.builders import add_place, add_way, create_hex_world, create_point_world, parse_coordinates
from tests.render.images import (
    PLAIN_STYLE,
    create_camera,
    create_guide_scene,
    create_player_scene,
    parse_rgb,
    render_scene,
    reveal_hexes,
    to_rgb_array,
)

WINDING_ROUTE = "0303 0403 0404 0505 0604"
WORLD_BOX = Box(-5, -5, 30, 30)


@pytest.fixture
def create_canvas(qtbot):
    def create_canvas(scene, camera):
        canvas = MapCanvas(scene, PLAIN_STYLE)
        qtbot.addWidget(canvas)
        canvas.animator = TurnAnimator(canvas)
        PartyLayer(canvas, canvas.animator)
        canvas.resize(camera.width, camera.height)
        canvas.set_camera(*camera[:3])
        canvas.show()
        qtbot.waitUntil(lambda: canvas.is_fully_rendered)
        return canvas

    return create_canvas


def grab_pixels(canvas):
    return to_rgb_array(canvas.grab().toImage())


def find_party_color_positions(canvas):
    rows, columns = np.nonzero(abs(grab_pixels(canvas) - parse_rgb(PARTY_COLOR)).max(-1) < 12)
    box = canvas.camera.visible_box
    return complex(box.left, box.top) + (columns + 0.5 + 1j * (rows + 0.5)) / canvas.camera.scale


def measure_way_distances(game_map, positions):
    samples = build_way_curves(game_map, WORLD_BOX).sample_points(np.linspace(0, 1, 200)).ravel()
    return abs(np.reshape(positions, (-1, 1)) - samples).min(1)


@pytest.mark.parametrize("scale", [5, 20, 70])
def test_guide_night_tints_terrain_lightly_and_leaves_paper_unchanged(create_canvas, scale):
    scene = create_guide_scene(create_hex_world(5, 5))
    camera = create_camera(scene, "0303", scale, (600, 600))
    day, night = (grab_pixels(create_canvas(replace(scene, is_night=flag), camera)) for flag in (False, True))
    assert (day[:60] == night[:60]).all() and (day[:, -60:] == night[:, -60:]).all()
    assert 0.8 < night[295:305, 295:305].mean() / day[295:305, 295:305].mean() < 0.95


@pytest.mark.parametrize("scale", [4, 12, 70])
def test_unseen_ground_differs_in_luminance(scale):
    world = create_hex_world(20, 20)
    reveal_hexes(world, "0505", 3)
    scene, style = create_guide_scene(world), replace(PLAIN_STYLE, veil=True)
    seen, unseen = (
        render_scene(scene, create_camera(scene, number, scale, (2 * scale, 2 * scale)), style) @ [0.3, 0.59, 0.11]
        for number in ("0505", "1515")
    )
    assert unseen.mean() < seen.mean() - 28
    if scale > 9:
        assert (abs(np.diff(unseen)) > 10).mean() > 0.2


@pytest.mark.parametrize(("kind", "is_afloat"), [("road", False), ("path", False), ("river", True), ("lane", True)])
@pytest.mark.parametrize("direction", [1, -1])
def test_move_paths_are_continuous_and_on_the_drawn_way(kind, is_afloat, direction):
    world = create_hex_world()
    add_way(world, kind, WINDING_ROUTE)
    scene = replace(create_guide_scene(world), is_afloat=is_afloat)
    coordinates, move_paths = parse_coordinates(world, WINDING_ROUTE)[::direction], MovePaths(scene)
    paths = move_paths.get_paths([(*coordinates[index : index + 2], is_afloat) for index in range(4)])
    assert measure_way_distances(scene.map, paths).max() < 0.01
    assert paths[1:, 0] == pytest.approx(paths[:-1, -1])
    assert move_paths.get_token_position(coordinates[2]) == pytest.approx(paths[1, -1])


@pytest.mark.parametrize("create_scene", [create_guide_scene, create_player_scene])
def test_undiscovered_secret_way_does_not_bend_a_move(create_scene):
    world = create_hex_world()
    add_way(world, "road", WINDING_ROUTE, secret=True)
    reveal_hexes(world, "0404", 3)
    scene, (start, end) = create_scene(world), parse_coordinates(world, "0403 0404")
    expected = np.linspace(*(complex(*scene.map.get_center(coordinate)) for coordinate in (start, end)), 33)
    assert MovePaths(scene).get_paths([(start, end, False)])[0] == pytest.approx(expected)


def test_trail_is_on_the_road_and_does_not_cover_a_place_or_its_label(create_canvas):
    world = create_hex_world()
    add_way(world, "road", WINDING_ROUTE)
    add_place(world, "0403", "Twyford", "castle")
    scene = create_guide_scene(world)
    camera = create_camera(scene, "0404", 90)
    canvas = create_canvas(replace(scene, trail=(tuple(parse_coordinates(world, WINDING_ROUTE)),)), camera)
    rows, columns = np.nonzero((grab_pixels(canvas) != grab_pixels(create_canvas(scene, camera))).any(-1))
    box = camera.visible_box
    positions = complex(box.left, box.top) + (columns + 1j * rows) / 90
    assert len(positions) > 500 and measure_way_distances(scene.map, positions).max() < 0.07
    offsets = positions - complex(*scene.map.get_center(scene.map.parse_coordinate("0403")))
    assert abs(offsets).min() > 0.15
    assert not ((abs(offsets.real) < 0.3) & (offsets.imag > 0.3) & (offsets.imag < 0.42)).any()


def test_token_rests_on_a_link_and_resumes_from_there(create_canvas):
    world = create_point_world([(0, 0), (8, 0)])
    add_way(world, "link", "1 2")
    start, end = parse_coordinates(world, "1 2")
    scene = replace(create_guide_scene(world), party_coordinate=start, move_progress=(end, 0.75))
    canvas = create_canvas(scene, Camera(4, 0, 70, 700, 300))
    token_position = canvas.get_token_position()
    assert token_position.real == pytest.approx(6, abs=0.1)
    assert measure_way_distances(scene.map, token_position) < 0.01
    assert find_party_color_positions(canvas).real.max() == pytest.approx(6.23, abs=0.1)
    canvas.set_scene(replace(scene, party_coordinate=end, move_progress=None, trail=((start, end),)))
    canvas.animator.hex_duration_ms = 600_000
    canvas.animator.start_animation([Event("moved", 0, scene.map.key, (start, end), (start, end))])
    assert find_party_color_positions(canvas).real.max() == pytest.approx(6.23, abs=0.1)


@pytest.mark.parametrize("place_count", [2, 3, 4, 6])
@pytest.mark.parametrize("scale", [30, 76, 200])
def test_places_in_one_hex_do_not_overlap(place_count, scale):
    world = create_hex_world()
    for index, symbol in enumerate(("city", "port", "castle", "ruin", "tower", "cave")[:place_count]):
        add_place(world, "0505", f"Place {index}", symbol, visibility="hidden" if index % 2 else "obvious")
    scene, rects = create_guide_scene(world), []
    for symbol in find_symbols_in_box(scene, WORLD_BOX, scale):
        bounds = get_stamp_bounds(symbol.stamp).translated(symbol.position.real, symbol.position.imag)
        rects.append(QRectF(bounds.topLeft() * scale, bounds.bottomRight() * scale))
    labels = list(place_labels(scene, QRect(0, 0, 12 * scale, 12 * scale), scale, 1, RenderStyle()))
    assert len(labels) == len(rects) == place_count
    rects += [label.to_polygon().boundingRect().adjusted(1, 1, -1, -1) for label in labels]
    assert not any(first.intersects(second) for first, second in combinations(rects, 2))
