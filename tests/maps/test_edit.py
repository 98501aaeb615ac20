import math
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from maps.edit import clipboard
from maps.edit.extent import Extent, build_resize_changes
from maps.edit.grid_fitting import (
    LAYOUTS,
    CalibrationMark,
    ScannedImage,
    find_tiebreaker_hex,
    fit_grid,
    infer_layout,
    resolve_stagger_parity,
)
from maps.edit.images import read_image
from maps.edit.painting import build_remove_terrain_changes, create_mask, find_connected_area, to_axial_arrays
from maps.edit.points import build_auto_layout_changes
from maps.edit.removal import build_remove_map_changes
from maps.edit.ways import (
    align_segment_directions,
    build_path_segments,
    build_replace_ways_changes,
    extend_path,
    find_connected_segments,
)
from maps.errors import UserError
from maps.model.changes import WORLD_SCOPE, LayerChange, RecordChange
from maps.model.coordinates import Coordinate, Position
from maps.model.layout import Layout
from maps.model.records import MapInfo, Note
from maps.model.terrain import Terrain, get_terrain_code
from maps.model.world import FIRST_MAP_KEY
from tests.builders import (
    add_place,
    add_way,
    create_hex_world,
    create_point_world,
    get_knowledge,
    paint_terrain,
    parse_coordinate,
    parse_coordinates,
)
from tests.campaigns import snapshot_known_map
from tests.scans import draw_scan, get_hex_center

layout_strategy = st.sampled_from(list(LAYOUTS.values()))
coordinate_strategy = st.builds(Coordinate, st.integers(-9, 9), st.integers(-9, 9))


@given(layout_strategy, st.sets(coordinate_strategy, min_size=1))
def test_extent_spans_minimum_and_maximum_offsets(layout, coordinates):
    world = create_hex_world(0, 0, layout=layout)
    world.apply_change(LayerChange.from_coordinates(FIRST_MAP_KEY, "terrain", coordinates, 1))
    columns, rows = zip(*(layout.to_offset(*coordinate) for coordinate in coordinates), strict=True)
    assert Extent.from_map(world.maps[FIRST_MAP_KEY]) == (min(columns), min(rows), max(columns), max(rows))


@given(st.sets(coordinate_strategy, min_size=1, max_size=200))
def test_flood_fill_matches_breadth_first_search(forest_coordinates):
    world = create_hex_world(3, 3)
    world.apply_change(
        LayerChange.from_coordinates(FIRST_MAP_KEY, "terrain", forest_coordinates, get_terrain_code("Forest"))
    )
    reached_coordinates = [min(forest_coordinates)]
    for current in reached_coordinates:
        reached_coordinates += [
            neighbor
            for neighbor in forest_coordinates
            if current.compute_distance(neighbor) == 1 and neighbor not in reached_coordinates
        ]
    q, r = find_connected_area(world.maps[FIRST_MAP_KEY], reached_coordinates[0])
    assert set(zip(q.tolist(), r.tolist(), strict=True)) == set(reached_coordinates)


def test_resize_extends_edge_terrain_and_removes_cropped_records():
    world = create_hex_world(4, 4)
    game_map = world.maps[FIRST_MAP_KEY]
    paint_terrain(world, "Ocean", "0102")
    add_way(world, "road", "0201 0301 0401")
    add_place(world, "0404", "Gone")
    door_key = add_place(world, "0202", "Door", leads_to=Position(FIRST_MAP_KEY, parse_coordinate(world, "0404")))
    original_contents = snapshot_known_map(get_knowledge(world))
    inverse_changes = world.apply_changes(build_resize_changes(world, game_map, Extent(-1, 1, 3, 4)))
    assert [game_map.get_terrain(coordinate).name for coordinate in parse_coordinates(world, "-1,2 0,2 0,3")] == [
        "Ocean",
        "Ocean",
        "Plains",
    ]
    assert (Extent.from_map(game_map), len(game_map.ways), list(game_map.places)) == ((-1, 1, 3, 4), 1, [door_key])
    assert game_map.places[door_key].leads_to is None
    world.apply_changes(inverse_changes)
    assert snapshot_known_map(get_knowledge(world)) == original_contents


@pytest.mark.parametrize("extent", [Extent(1, 1, 2001, 2000), Extent(1, 1, 4001, 1), Extent(3, 1, 2, 4)])
def test_invalid_extent_raises_user_error(extent):
    world = create_hex_world(4, 4)
    with pytest.raises(UserError, match=r"too large|at least one"):
        build_resize_changes(world, world.maps[FIRST_MAP_KEY], extent)


def test_map_removal_clears_inbound_links():
    world = create_hex_world(2, 2)
    lower_map = world.add_map(MapInfo("Below"))
    door_key = add_place(world, "0101", "Stair", leads_to=Position(lower_map.key, Coordinate(0, 0)))
    world.apply_changes(build_remove_map_changes(world, lower_map))
    assert list(world.maps) == [FIRST_MAP_KEY] and world.maps[FIRST_MAP_KEY].places[door_key].leads_to is None


@given(st.lists(coordinate_strategy, min_size=2, max_size=8))
def test_dragged_path_is_contiguous_without_redundant_corners(drag_coordinates):
    course = drag_coordinates[:1]
    for coordinate in drag_coordinates[1:]:
        course = extend_path(course, coordinate)
    assert (course[0], course[-1]) == (drag_coordinates[0], drag_coordinates[-1])
    assert all(start.compute_distance(end) == 1 for start, end in pairwise(course))
    assert all(start.compute_distance(end) == 2 for start, end in zip(course, course[2:], strict=False))


def test_river_size_follows_tributary_addition_and_removal():
    world = create_hex_world()
    game_map = world.maps[FIRST_MAP_KEY]
    world.apply_changes(
        build_replace_ways_changes(
            game_map, [], build_path_segments(game_map, parse_coordinates(world, "0501 0502 0503 0504"), "river", False)
        )
    )
    (mouth,) = game_map.ways.get_segments_at(parse_coordinate(world, "0504"))
    tributary = build_path_segments(game_map, parse_coordinates(world, "0302 0402 0503"), "river", False)
    world.apply_changes(build_replace_ways_changes(game_map, [], tributary))
    assert (mouth.size, game_map.ways[mouth.key].size) == (1, 2)
    world.apply_changes(build_replace_ways_changes(game_map, tributary, []))
    assert game_map.ways[mouth.key] == mouth


def test_unnamed_stretch_ends_at_fork():
    world = create_hex_world()
    game_map = world.maps[FIRST_MAP_KEY]
    add_way(world, "road", "0302 0402 0503")
    for name, expected_segment_count in (("", 2), ("High Road", 4)):
        add_way(world, "road", "0501 0502 0503 0504 0505", name=name)
        assert (
            len(find_connected_segments(game_map, game_map.ways.get_segments_at(parse_coordinate(world, "0501"))[0]))
            == expected_segment_count
        )


def test_opposed_segments_are_aligned():
    world = create_hex_world()
    game_map = world.maps[FIRST_MAP_KEY]
    for hex_numbers in ("0502 0501", "0502 0503", "0505 0504 0503"):
        add_way(world, "road", hex_numbers)
    segments = align_segment_directions(
        find_connected_segments(game_map, game_map.ways.get_segments_between(*parse_coordinates(world, "0502 0503"))[0])
    )
    assert sorted(game_map.format_coordinate(way.start) for way in segments) == ["0501", "0502", "0503", "0504"]


def test_cross_world_paste_copies_terrain_type_and_resets_discovery():
    source, target = create_hex_world(3, 3), create_hex_world(9, 9)
    ash, salt = Terrain("Ash", "desert", "#555555"), Terrain("Salt", "desert", "#ffffff")
    source.apply_changes(
        [
            RecordChange(WORLD_SCOPE, "terrains", "100", ash),
            LayerChange.from_coordinates(FIRST_MAP_KEY, "terrain", [Coordinate(2, 1)], 100),
        ]
    )
    source.apply_change(RecordChange(FIRST_MAP_KEY, "notes", "1", Note(Coordinate(2, 1), "Copied")))
    target.apply_changes(
        [
            RecordChange(WORLD_SCOPE, "terrains", "100", salt),
            RecordChange(FIRST_MAP_KEY, "notes", "1", Note(Coordinate(5, 2), "Here")),
        ]
    )
    add_place(
        source,
        "0202",
        "Vault",
        visibility="secret",
        is_discovered=True,
        leads_to=Position(FIRST_MAP_KEY, Coordinate(1, 0)),
    )
    game_map = target.maps[FIRST_MAP_KEY]
    clip = clipboard.copy_selection(
        source, source.maps[FIRST_MAP_KEY], create_mask(*to_axial_arrays([Coordinate(2, 1)]))
    )
    target.apply_changes(clipboard.build_paste_changes(target, game_map, clip, Coordinate(5, 2)))
    (vault,) = game_map.places.values()
    assert (game_map.get_terrain(Coordinate(5, 2)), target.terrains[100]) == (ash, salt)
    assert (vault.coordinate, get_knowledge(target).is_record_known(vault), vault.leads_to) == (
        Coordinate(5, 2),
        False,
        None,
    )
    assert [note.text for note in game_map.notes.values()] == ["Here\n\nCopied"]
    with pytest.raises(UserError, match="Ash is still used on Test"):
        build_remove_terrain_changes(target, game_map.terrain[Coordinate(5, 2)])


def test_auto_layout_separates_points_and_reflects_link_length():
    world = create_point_world([(0, 0), (0, 0), (0.2, 0), (0.3, 0), (0.1, 0.1), (0, 0)])
    game_map = world.maps[FIRST_MAP_KEY]
    add_way(world, "road", "1 2 3 4")
    add_way(world, "path", "4 5", length=4)
    world.apply_changes(build_auto_layout_changes(game_map))
    centers = {point_number: game_map.get_center(Coordinate(point_number, 0)) for point_number in range(1, 7)}
    assert min(math.dist(*pair) for pair in combinations(centers.values(), 2)) > 1.5
    assert math.dist(centers[4], centers[5]) > 1.5 * math.dist(centers[1], centers[2])


@pytest.mark.parametrize("layout", LAYOUTS.values())
@pytest.mark.parametrize("first_index", [0, 1])
@pytest.mark.parametrize("span", [6, 7])
def test_stretched_scan_is_fitted_in_every_layout(layout, first_index, span):
    image = draw_scan(layout, first_index, 9, 9)
    scan = ScannedImage(*image.size, np.array(image.convert("L")))
    first_mark, second_mark = (
        CalibrationMark(*get_hex_center(layout, index, index), index, index)
        for index in (first_index + 1, first_index + 1 + span)
    )
    inferred_layout = infer_layout(scan, first_mark, second_mark, Layout())
    if third_offset := find_tiebreaker_hex(inferred_layout, first_mark, second_mark):
        inferred_layout = resolve_stagger_parity(inferred_layout, first_mark, *get_hex_center(layout, *third_offset))
    box, extent = fit_grid(scan, inferred_layout, first_mark, second_mark)
    x, y = inferred_layout.get_center(*inferred_layout.to_coordinate(first_index + 8, first_index))
    pixel = (x - box.left) / box.width * scan.width, (y - box.top) / box.height * scan.height
    assert (inferred_layout, extent) == (layout, (first_index, first_index, first_index + 8, first_index + 8))
    assert pixel == pytest.approx(get_hex_center(layout, first_index + 8, first_index), abs=0.01)


@pytest.mark.parametrize(
    ("column", "row", "expected_message"), [(5, 5, "different"), (1, 1, "count from"), (900, 900, "less than")]
)
def test_inconsistent_marks_raise_user_error(column, row, expected_message):
    with pytest.raises(UserError, match=expected_message):
        fit_grid(
            ScannedImage(500, 500, np.zeros((5, 5), np.uint8)),
            Layout(),
            CalibrationMark(50, 50, 5, 5),
            CalibrationMark(400, 400, column, row),
        )


def test_image_size_respects_exif_orientation(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 20)).save(tmp_path / "map.jpg", exif=exif)
    assert read_image(tmp_path / "map.jpg")[1:] == (20, 40)


def test_corrupt_or_oversized_image_raises_user_error(tmp_path):
    draw_scan(Layout(), 1, 5, 5).save(tmp_path / "whole.png")
    png_bytes = (tmp_path / "whole.png").read_bytes()
    (tmp_path / "cut.png").write_bytes(png_bytes[: len(png_bytes) // 2])
    (tmp_path / "text.png").write_text("no picture")
    (tmp_path / "drawing.png").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    Image.new("1", (10_001, 10_000)).save(tmp_path / "wide.png", compress_level=1)
    with (tmp_path / "heavy.png").open("wb") as file:
        file.truncate(101_000_000)
    expected_messages = {
        "cut": "damaged",
        "text": "not a",
        "drawing": "not a",
        "wide": "100 megapixels",
        "heavy": "100 MB",
    }
    for name, expected_message in {**expected_messages, "absent": "Cannot open"}.items():
        with pytest.raises(UserError, match=expected_message):
            read_image(tmp_path / f"{name}.png")
