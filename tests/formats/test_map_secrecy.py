"""Tests of secrecy marks in Tiled, Worldographer, Text Mapper and Azgaar maps."""

import json

import pytest

from maps.formats import read_map
from tests.formats import files
from tests.formats.facts import find_report_line, get_imported_map, get_terrain_names, get_visibilities, get_way_secrecy


def build_properties_xml(**values):
    items = "".join(f'<property name="{name}" value="{value}"/>' for name, value in values.items())
    return f"<properties>{items}</properties>"


SECRET_PROPERTIES = build_properties_xml(secret="true", description="A lich")
TILES = f"""<tile id="0" type="grass"/><tile id="1" type="tower">{SECRET_PROPERTIES}</tile>\
<tile id="2" type="road">{SECRET_PROPERTIES}</tile>
<tile id="3" type="road"/><tile id="4" type="secret cult temple"/>\
<tile id="5" type="swamp">{SECRET_PROPERTIES}</tile>"""


def build_layer_xml(gids, name="Ground"):
    return f'<layer name="{name}" width="1" height="3"><data encoding="csv">{gids}</data></layer>'


def build_tmx(body, ground=None, tileset=f'<tileset firstgid="1">{TILES}</tileset>'):
    return f"""<map orientation="hexagonal" tilewidth="60" tileheight="52" hexsidelength="30" staggeraxis="x"
staggerindex="odd">{tileset}{ground or build_layer_xml("1,1,1")}{body}</map>"""


def build_object_group_xml(attributes='name="Spire" type="tower"', children="", layer='name="Places"'):
    return f'<objectgroup {layer}><object {attributes} x="30" y="26">{children}</object></objectgroup>'


@pytest.mark.parametrize(
    "name",
    ["GMNotes", "gmnotes", "DM_only", "Game Master", "gamemaster", "Dungeon Master's", "Private", "Not for players"],
)
def test_tiled_secret_layer_names_make_objects_secret(import_content, name):
    assert get_visibilities(
        get_imported_map(import_content(build_tmx(build_object_group_xml(layer=f'name="{name}"'))))
    ) == {"Spire": "secret"}


@pytest.mark.parametrize("name", ["Segments", "Admin borders", "Players", "Visible", "Not secret"])
def test_tiled_public_layer_names_leave_objects_obvious(import_content, name):
    assert get_visibilities(
        get_imported_map(import_content(build_tmx(build_object_group_xml(layer=f'name="{name}"'))))
    ) == {"Spire": "obvious"}


@pytest.mark.parametrize("attribute", ['opacity="0"', 'tintcolor="#00ffffff"'])
def test_tiled_transparent_layers_and_groups_are_secret(import_content, attribute):
    for body in (build_object_group_xml(layer=attribute), f"<group {attribute}>{build_object_group_xml()}</group>"):
        assert get_visibilities(get_imported_map(import_content(build_tmx(body)))) == {"Spire": "secret"}


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("player_visible", "false", "secret"),
        ("showToPlayers", "0", "secret"),
        ("known", "later", "secret"),
        ("secret", "perhaps", "secret"),
        ("visibility", "gm", "secret"),
        ("isGMOnly", "true", "secret"),
        ("player_visible", "true", "obvious"),
        ("secret", "false", "obvious"),
        ("gm_notes", "The mayor lies.", "obvious"),
        ("known_for", "cheese", "obvious"),
    ],
)
def test_tiled_properties_set_visibility(import_content, name, value, expected):
    body = build_object_group_xml(children=build_properties_xml(**{name: value}))
    assert get_visibilities(get_imported_map(import_content(build_tmx(body)))) == {"Spire": expected}


def test_tiled_objects_and_cells_inherit_tile_properties(import_content):
    body = build_object_group_xml('name="Keep" gid="2"') + build_layer_xml("0,2,0", "Sites")
    body += build_object_group_xml('name="Open" gid="2"', build_properties_xml(secret="false"))
    imported_places = get_imported_map(import_content(build_tmx(body))).places.values()
    expected = {"Tower": "secret", "Keep": "secret", "Open": "obvious"}
    assert {place.title: place.visibility for place in imported_places} == expected
    assert all("A lich" in place.notes for place in imported_places)


def test_tiled_secret_way_tiles_create_secret_ways(import_content):
    imported_map = get_imported_map(import_content(build_tmx(build_layer_xml("4,4,3", "Ways"))))
    assert get_way_secrecy(imported_map) == {("0000", "0001"): False, ("0001", "0002"): True}


def test_tiled_secret_tiles_are_excluded_from_terrain(import_content):
    imported_map = get_imported_map(
        import_content(build_tmx(build_layer_xml("6,0,0", "Upper"), ground=build_layer_xml("1,5,1")))
    )
    assert list(get_terrain_names(imported_map).values()) == ["Plains"] * 3
    assert get_visibilities(imported_map) == {"Temple": "secret"}


def test_tiled_places_remain_secret_when_terrain_layer_is_hidden(import_content):
    tileset = '<tileset firstgid="1"><tile id="0" type="grass"/><tile id="1" type="town"/></tileset>'
    assert get_visibilities(
        get_imported_map(import_content(build_tmx("", build_layer_xml("1,2,1", "GM"), tileset)))
    ) == {"Town": "secret"}


def test_tiled_objects_of_a_missing_tileset_are_hidden(import_content):
    content = build_tmx(
        build_object_group_xml('name="Old Keep" gid="2"'), tileset='<tileset firstgid="1" source="no.tsx"/>'
    )
    assert get_visibilities(get_imported_map(import_content(content))) == {"Old Keep": "hidden"}


def test_tiled_objects_inherit_from_templates(import_content, tmp_path):
    (directory := tmp_path / "templates").mkdir()
    (directory / "set.tsx").write_text(f'<tileset tilewidth="8">{TILES}</tileset>')
    (directory / "tile.tx").write_text(
        '<template><tileset firstgid="11" source="set.tsx"/><object gid="12"/></template>'
    )
    (directory / "off.tx").write_text('<template><object type="inn" visible="0"/></template>')
    town = {"name": "Ely", "type": "town", "properties": [{"name": "description", "value": "A market"}]}
    (directory / "town.tj").write_text(json.dumps({"type": "template", "object": town}))
    body = build_object_group_xml('template="templates/town.tj"', build_properties_xml(mayor="Ann"))
    body += build_object_group_xml('template="templates/tile.tx"') + build_object_group_xml(
        'template="templates/off.tx" name="Off"'
    )
    body += build_object_group_xml('template="templates/off.tx" name="On" visible="1"')
    imported_map = get_imported_map(import_content(build_tmx(body)))
    assert get_visibilities(imported_map) == {"Ely": "obvious", "Tower": "secret", "Off": "secret", "On": "obvious"}
    assert imported_map.places["1"].notes == "A market\n\nmayor: Ann"


@pytest.mark.parametrize("reference", ["missing.tx", "damaged.tx", "map.tmx", "../outside.tx", "{}/outside.tx"])
def test_tiled_objects_with_an_unreadable_template_are_secret(tmp_path, reference):
    (directory := tmp_path / "maps").mkdir()
    (tmp_path / "outside.tx").write_text('<template><object type="town"/></template>')
    (directory / "damaged.tx").write_text("<template><obj")
    (directory / "map.tmx").write_text(
        build_tmx(build_object_group_xml(f'name="Ely" template="{reference.format(tmp_path)}"'))
    )
    result = read_map(directory / "map.tmx")
    assert [(place.symbol, place.visibility) for place in get_imported_map(result).places.values()] == [
        ("landmark", "secret")
    ]
    assert find_report_line(result, "Templates")


def build_wxx(layer, feature_attributes):
    text = files.build_worldographer_xml().replace(
        'Building Tower" isGMOnly="true"', f'Building Tower" {feature_attributes}'
    )
    return text.replace("Settlement Town", "Other Dungeon").replace("<features>", f"<maplayer {layer}/><features>")


@pytest.mark.parametrize("layer", ['name="L" isVisible="false"', 'name="L" opacity="0.0"', 'name="Game Master"'])
def test_worldographer_hidden_layers_do_not_reveal_other_features(import_content, layer):
    layer_name = layer.split('"')[1]
    content = build_wxx(layer, f'mapLayer="{layer_name}"')
    assert get_visibilities(get_imported_map(import_content(content))) == {"Ely": "hidden", "Spy post": "secret"}


def test_worldographer_report_lists_features_imported_as_obvious(import_content):
    content = build_wxx('name="L"', 'isGMOnly="true"')
    assert "Ely" in find_report_line(import_content(content), "are obvious")
    assert (
        get_visibilities(get_imported_map(import_content(content.replace("Ely", "Secret pit"))))["Secret pit"]
        == "hidden"
    )


def test_worldographer_unrecognized_flag_is_secret(import_content):
    content = build_wxx('name="L"', 'isGMOnly="2"')
    assert get_visibilities(get_imported_map(import_content(content))) == {"Ely": "hidden", "Spy post": "secret"}


@pytest.mark.parametrize("site", ["village secret", "secret-village", 'village known="no"'])
def test_text_mapper_secrecy_keywords_make_records_secret(import_content, site):
    imported_map = get_imported_map(
        import_content(f'0101 green {site} "Ely"\n0102 green\n0101-0102 trail "Run" secret')
    )
    assert get_visibilities(imported_map) == {"Ely": "secret"}
    assert get_way_secrecy(imported_map) == {("0101", "0102"): True}
    assert set(get_terrain_names(imported_map).values()) == {"Plains"}


def test_azgaar_hidden_markers_are_secret(import_content):
    data = json.loads(files.build_azgaar_json())
    data["pack"]["markers"][0] |= {"type": "inns", "hidden": True}
    assert get_visibilities(get_imported_map(import_content(json.dumps(data))))["The Pit"] == "secret"
