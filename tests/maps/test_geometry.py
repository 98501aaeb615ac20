import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maps.errors import UserError
from maps.model.cells import LayerGrid, validate_map_size
from maps.model.coordinates import Coordinate
from maps.model.layout import Layout
from maps.model.numbering import Numbering
from tests.builders import add_place, create_hex_world, paint_terrain, parse_coordinate

LAYOUTS = [Layout(pointy, odd) for pointy in (False, True) for odd in (False, True)]
small_integer_strategy = st.integers(-150, 150)
coordinate_strategy = st.builds(Coordinate, small_integer_strategy, small_integer_strategy)


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        (Layout(False, False), "0403 0504 0505 0405 0305 0304"),
        (Layout(False, True), "0403 0503 0504 0405 0304 0303"),
        (Layout(True, False), "0503 0504 0505 0405 0304 0403"),
        (Layout(True, True), "0403 0504 0405 0305 0304 0303"),
    ],
)
def test_neighbors_follow_d6_direction_order(layout, expected):
    world = create_hex_world(layout=layout)
    game_map = world.maps["1"]
    assert (
        " ".join(map(game_map.format_coordinate, game_map.get_adjacent_hexes(parse_coordinate(world, "0404"))))
        == expected
    )


@given(st.sampled_from(LAYOUTS), coordinate_strategy)
def test_offset_and_pixel_conversions_round_trip(layout, coordinate):
    assert layout.to_coordinate(*layout.to_offset(*coordinate)) == coordinate
    x, y = layout.get_center(*coordinate)
    assert all(layout.get_coordinate_at(x + dx * 0.98, y + dy * 0.98) == coordinate for dx, dy in layout.corners)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_hex_side_faces_neighbor_at_unit_distance(layout):
    for index, step in enumerate(layout.neighbor_offsets):
        (x1, y1), (x2, y2) = layout.corners[index], layout.corners[(index + 1) % 6]
        assert layout.get_center(*step) == pytest.approx((x1 + x2, y1 + y2))
        assert math.hypot(*layout.get_center(*step)) == pytest.approx(1)


@given(coordinate_strategy, coordinate_strategy)
def test_line_is_contiguous_and_shortest(start, end):
    line = start.trace_line(end)
    assert (line[0], line[-1], len(line)) == (start, end, start.compute_distance(end) + 1)
    assert all(current.compute_distance(successor) == 1 for current, successor in pairwise(line))


@given(
    st.builds(
        Numbering,
        st.integers(1, 3),
        st.sampled_from(["", ".", ","]),
        st.booleans(),
        small_integer_strategy,
        small_integer_strategy,
    ),
    small_integer_strategy,
    small_integer_strategy,
)
def test_number_formatting_round_trips(numbering, column, row):
    assert numbering.parse_number(numbering.format_number(column, row)) == (column, row)


@pytest.mark.parametrize("input_text", ["0304", "304", "3,4", " 3, 4 ", "03.04", "old MILL"])
def test_find_coordinate_accepts_numbers_and_place_names(input_text):
    world = create_hex_world()
    add_place(world, "0304", "Old Mill")
    assert world.maps["1"].find_coordinate(input_text) == parse_coordinate(world, "0304")


@pytest.mark.parametrize(
    ("input_text", "expected_message"), [("9999", "not on the map"), ("Nowhere", "neither"), ("Ford", "0101, 0202")]
)
def test_find_coordinate_error_includes_cause(input_text, expected_message):
    world = create_hex_world()
    add_place(world, "0101", "Ford")
    add_place(world, "0202", "Ford")
    with pytest.raises(UserError, match=expected_message):
        world.maps["1"].find_coordinate(input_text)


def test_hex_numbers_are_stable_when_map_grows_up_and_left():
    world = create_hex_world()
    game_map, place_coordinate = world.maps["1"], parse_coordinate(world, "0304")
    add_place(world, "0304", "Old Mill")
    original_numbers = list(map(game_map.format_coordinate, game_map.get_neighbors(place_coordinate, ())))
    paint_terrain(world, "Forest", "0000 -4001 01-40")
    assert game_map.format_coordinate(game_map.find_coordinate("Old Mill")) == "0304"
    assert list(map(game_map.format_coordinate, game_map.get_neighbors(place_coordinate, ()))) == original_numbers
    assert game_map.get_terrain(game_map.find_coordinate("-40,1")).name == "Forest"


@given(st.dictionaries(coordinate_strategy, st.integers(1, 60000), max_size=20), coordinate_strategy)
def test_cells_match_dict_with_zero_default(values, corner):
    cells = LayerGrid()
    for coordinate, value in values.items():
        cells.set_values(np.array([coordinate.q]), np.array([coordinate.r]), np.array([value], np.uint16))
    assert {
        Coordinate(q, r): cells[Coordinate(q, r)] for q, r in zip(*cells.find_nonzero_coordinates(), strict=True)
    } == values
    q, r = np.mgrid[corner.q : corner.q + 90, corner.r : corner.r + 70]
    expected = [[values.get((i, j), 0) for j in r[0].tolist()] for i in q[:, 0].tolist()]
    assert cells.copy_block(corner, 90, 70).tolist() == cells.get_values(q, r).tolist() == expected


def test_size_limit_is_four_million_hexes():
    validate_map_size(2000, 2000)
    with pytest.raises(UserError, match="4,000,000"):
        validate_map_size(2001, 2000)
