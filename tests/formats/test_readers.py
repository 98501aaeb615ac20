import json
import unicodedata

import pytest
from PIL import Image

from maps.formats import LAYOUTS
from maps.model.terrain import get_terrain_code
from tests.formats import files
from tests.formats.facts import (
    get_imported_map,
    get_place_summaries,
    get_terrain_names,
    get_way_endpoints,
    snapshot_imported_map,
)


def test_text_mapper_imports_terrain_places_and_ways(import_content):
    game_map = get_imported_map(import_content(files.TEXT_MAPPER_SOURCE))
    assert get_terrain_names(game_map) == {
        "-0101": "Swamp",
        "0101": "Wooded hills",
        "0102": "Snowy peaks",
        "0201": "Farmland",
        "0202": "Forest",
        "0301": "Ocean",
        "0302": "Desert",
    }
    assert get_place_summaries(game_map) == {
        ("0102", "wyvern", "landmark", "hidden"),
        ("0201", "Brückau", "village", "obvious"),
        ("0202", "", "cave", "hidden"),
    }
    assert get_way_endpoints(game_map, "river") == {("0102", "0201"), ("0201", "0301")}
    assert get_way_endpoints(game_map, "path") == {("0101", "0201")}


def test_import_normalizes_nonbreaking_spaces_and_decomposed_unicode(import_content):
    pasted_text = unicodedata.normalize("NFD", files.TEXT_MAPPER_SOURCE.replace(" ", "\xa0"))
    assert snapshot_imported_map(get_imported_map(import_content(pasted_text))) == snapshot_imported_map(
        get_imported_map(import_content(files.TEXT_MAPPER_SOURCE))
    )


def test_tributary_drawn_from_main_river_is_reversed(import_content):
    hexes = "".join(f"0{x}0{y} grass\n" for x in range(1, 6) for y in range(1, 6))
    game_map = get_imported_map(import_content(hexes + "0302-0306 river\n0303-0203 river"))
    assert get_way_endpoints(game_map, "river") == {
        ("0302", "0303"),
        ("0303", "0304"),
        ("0304", "0305"),
        ("0203", "0303"),
    }


def test_part_option_selects_code_fence_or_level(import_content):
    note = "Hi\n```text-mapper\n0101 hill\n```\n> ```text-mapper\n> option horizontal\n> 01-02 lake\n> ```"
    result = import_content(note, part=1)
    assert (result.parts, get_terrain_names(get_imported_map(result))) == (["map 1", "map 2"], {"01-02": "Lake"})
    assert result.options.layout == LAYOUTS["pointy, even rows right"]
    assert get_terrain_names(get_imported_map(import_content("010100 hill\n100.07.01 lake", part=1))) == {
        "100.07": "Lake"
    }


def test_worldographer_imports_terrain_places_and_ways(import_content):
    game_map = get_imported_map(import_content(files.compress_wxx(files.build_worldographer_xml())))
    assert (get_terrain_names(game_map)["0301"], game_map.get_terrain(game_map.parse_coordinate("0302")).kind) == (
        "Pine hills",
        "arctic",
    )
    assert get_place_summaries(game_map) == {
        ("0201", "Ely", "town", "obvious"),
        ("0301", "Spy post", "tower", "secret"),
    }
    assert game_map.places["1"].notes == "**Mayor**\n\nA **liar**."
    assert get_way_endpoints(game_map, "road") == {("0101", "0201"), ("0201", "0301")}
    assert [record.secret for record in (*game_map.ways.values(), *game_map.labels.values())] == [True] * 3


@pytest.mark.parametrize(
    "data",
    [
        *map(files.encode_tile_data, ["", "zlib", "gzip", "zstd"]),
        f'<data encoding="csv">\n{",".join(map(str, files.GIDS))}\n</data>',
        "<data>" + "".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in files.GIDS) + "</data>",
    ],
    ids=["base64", "zlib", "gzip", "zstd", "csv", "xml"],
)
def test_tiled_imports_every_layer_encoding(import_content, data):
    game_map = get_imported_map(
        import_content(files.build_sample_tmx(data), terrain={"tile 3": get_terrain_code("Lake")})
    )
    peaks = "Snowy peaks"
    assert get_terrain_names(game_map) == {
        "0000": "Plains",
        "0100": peaks,
        "0200": peaks,
        "0001": "Lake",
        "0201": "Plains",
    }
    assert get_place_summaries(game_map) == {("0100", "Ely", "town", "obvious"), ("0201", "Spy inn", "inn", "secret")}
    assert get_way_endpoints(game_map, "road") == {("0000", "0001")}


def test_infinite_tiled_map_preserves_hex_numbers(import_content):
    game_map = get_imported_map(import_content(files.build_tmj()))
    assert (get_terrain_names(game_map)["-02-01"], game_map.info.layout) == (
        "Marsh",
        LAYOUTS["pointy, even rows right"],
    )


def test_tileset_is_loaded_only_from_relative_path(import_content, tmp_path):
    Image.new("RGB", (24, 8), "#103080").save(tmp_path / "sheet.png")
    (tmp_path / "set.tsx").write_text('<tileset tilewidth="8" tileheight="8"><image source="sheet.png"/></tileset>')
    relative_result = import_content(files.build_sample_tmx(tileset='<tileset firstgid="1" source="set.tsx"/>'))
    assert {
        (relative_result.world.terrains[terrain.code].kind, terrain.image[1:4]) for terrain in relative_result.terrains
    } == {("ocean", b"PNG")}
    absolute_result = import_content(
        files.build_sample_tmx(tileset=f'<tileset firstgid="1" source="{tmp_path / "set.tsx"}"/>')
    )
    assert {terrain.image for terrain in absolute_result.terrains} == {None}
    assert "not found" in absolute_result.report[0]


def test_azgaar_imports_terrain_places_and_ways(import_content):
    game_map = get_imported_map(import_content(files.build_azgaar_json(), hexes_across=13))
    assert [get_terrain_names(game_map)[f"{x:02}05"] for x in (1, 5, 9, 13)] == [
        "Ocean",
        "Plains",
        "Hills",
        "Mountains",
    ]
    town, pit = game_map.places.values()
    assert not game_map.get_terrain(town.coordinate).is_water
    assert (pit.name, pit.visibility, pit.notes) == ("The Pit", "hidden", "Deep.")
    assert get_way_endpoints(game_map, "path")
    assert {int(end[:2]) - int(start[:2]) for start, end in get_way_endpoints(game_map, "river")} == {-1}
    assert (
        "Mountains"
        not in get_terrain_names(
            get_imported_map(import_content(files.build_azgaar_json(), mountains_from=90))
        ).values()
    )


@pytest.mark.parametrize(
    ("miles_per_pixel", "column_count", "expected_scale"),
    [(1, 10, 5.1), (1, 5, 12), (0.01, None, None), (100, None, None), (0, 9, None)],
)
def test_azgaar_scale_is_set_only_within_usable_range(import_content, miles_per_pixel, column_count, expected_scale):
    data = json.loads(files.build_azgaar_json()) | {"settings": {"distanceScale": miles_per_pixel}}
    assert get_imported_map(import_content(json.dumps(data), hexes_across=column_count)).info.scale == expected_scale


def test_azgaar_default_hex_size_is_six_miles(import_content):
    data = json.loads(files.build_azgaar_json()) | {"settings": {"distanceScale": 2.3, "distanceUnit": "km"}}
    info = get_imported_map(import_content(json.dumps(data))).info
    assert (info.scale, info.unit) == (pytest.approx(6 * 1.609, abs=0.3), "km")


def test_geojson_has_north_at_top(import_content):
    terrain_names = get_terrain_names(get_imported_map(import_content(files.build_geojson())))
    assert (terrain_names["0501"], terrain_names["0508"]) == ("Hot desert", "Lake")


def test_geojson_water_cell_is_detected_without_type_property(import_content):
    data = json.loads(files.build_geojson())
    for cell in filter(None, data["features"]):
        cell["properties"].pop("type", None)
    assert "Ocean" in get_terrain_names(get_imported_map(import_content(json.dumps(data)))).values()
    assert "Beach" not in get_terrain_names(get_imported_map(import_content(json.dumps(data)))).values()
