"""Builders for one small test map in each import format."""

import base64
import gzip
import io
import json
import struct
import zipfile
import zlib
from compression import zstd

TEXT_MAPPER_SOURCE = """# The vale
0101 light-green forest-hill
0102 white mountain "wyvern"
0201 soil village "Brückau"
0202 green forest cave
0301 ocean
0302 dust
-0101 swamp
0301-0201-0102 river "Aller"
0101-0201-0200 trail
include gnomeyland.txt
"""

KEY_CSV = """Hex,Terrain,Settlement,Feature,Description
0101,Forested Hills,,,"Old oaks, and a café."
0102,"Plains, Highway",Brückau,,A market.
0201,Sludge Forest,,Troll's lair,
0202,Fields with road,,,
0102,,,,A well.
0301,,,,Nothing yet.
"""


def build_worldographer_xml(orientation="COLUMNS", column_count=3):
    column = "<tilerow>\n7\t1\t0\t0\t0\tZ\n0\t1\t1\t0\t0\tZ\n</tilerow>"
    format_location = '<location viewLevel="WORLD" x="{}" y="{}"/>'.format
    return f"""<?xml version='1.1' encoding='utf-16'?>
<map hexOrientation="{orientation}">
<gridandnumbering numberFirstCol="1" numberFirstRow="1" numberPrePad="ZERO" numberSeparator=""/>
<terrainmap>Classic/Water Sea\t0\tClassic/Hills Forest Evergreen\t7</terrainmap>
<tiles viewLevel="WORLD" tilesWide="{column_count}" tilesHigh="2">{column * 3}</tiles>
<features>
<feature type="Classic/Settlement Town" uuid="a">{format_location(375, 300)}\
<label>{format_location(0, 0)}Ely</label></feature>
<feature type="Classic/Building Tower" isGMOnly="true">{format_location(600, 150)}<label>Spy post</label></feature>
</features>
<labels><label isGMOnly="true">{format_location(150, 150)}Ambush</label></labels>
<shapes><shape type="Path" tags="Kingsroad" isGMOnly="true"><p type="m" x="150" y="150"/>
<p type="c" cx1="300" cy1="340" cx2="450" cy2="340" x="600" y="150"/></shape></shapes>
<notes><note title="Mayor" parent="a"><notetext><![CDATA[<html><head><style>p{{}}</style></head>
<body><p>A <b>liar</b>.<img src="a.png"></p></body></html>]]></notetext></note></notes></map>"""


def compress_wxx(text):
    return gzip.compress(("\ufeff" + text).encode("utf-16-be"), mtime=0)


GIDS = [1, 2, 0x90000002, 3, 0, 1]
_COMPRESSORS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}


def encode_tile_data(compression, gids=GIDS):
    text = base64.b64encode(_COMPRESSORS[compression](struct.pack(f"<{len(gids)}I", *gids))).decode()
    return f'<data encoding="base64" compression="{compression}">{text}</data>'


TILESET = '<tileset firstgid="1"><tile id="0" type="grass"/><tile id="1" class="SnowMountain"/></tileset>'


def build_sample_tmx(data=None, tileset=TILESET, width=3, height=2):
    return f"""<map orientation="hexagonal" tilewidth="60" tileheight="52" hexsidelength="30" staggeraxis="x"
staggerindex="odd">{tileset}<layer name="Ground" width="{width}" height="{height}">\
{data or encode_tile_data("zlib")}</layer>
<objectgroup name="Places"><object name="Ely" type="town" x="75" y="52"><point/></object>
<object type="road" x="30" y="26"><polyline points="0,0 0,52"/></object></objectgroup>
<group name="GM"><objectgroup><object name="Spy inn" x="120" y="78"/></objectgroup></group></map>"""


def build_tmj():
    layer = {"type": "tilelayer", "chunks": [{"x": -2, "y": -1, "width": 3, "height": 2, "data": GIDS}]}
    tiles = [{"id": 0, "properties": [{"name": "Terrain", "value": "marsh"}]}]
    map_fields = {
        "orientation": "hexagonal",
        "tilewidth": 52,
        "tileheight": 60,
        "staggeraxis": "y",
        "staggerindex": "even",
    }
    return json.dumps(map_fields | {"layers": [layer], "tilesets": [{"firstgid": 1, "tiles": tiles}]})


def build_azgaar_json():
    """Return an Azgaar export with sea, grass, hills and mountains from west to east."""
    cells = [
        {"p": [x * 10 + 5, y * 10 + 5], "h": height, "biome": 4 * (x > 0)}
        for y in range(3)
        for x, height in enumerate([5, 30, 55, 80])
    ]
    pack = {
        "cells": cells,
        "burgs": [{}, {"i": 1, "name": "Ely", "x": 8, "y": 5, "port": 1}, {"name": "Gone", "removed": True}],
        "markers": [{"i": 0, "type": "dungeons", "x": 25, "y": 25}],
        "rivers": [{"name": "Aller", "cells": [7, 6, 5, 4, -1]}],
        "routes": [{"group": "trails", "points": [[15, 5, 1], [35, 5, 3]]}],
    }
    notes = [{"id": "marker0", "name": "The Pit", "legend": "<div>Deep.</div>"}]
    return json.dumps({"info": {"width": 40, "height": 30}, "pack": pack, "notes": notes})


def build_geojson():
    """Return a GeoJSON export with a desert north of a lake."""
    features = [
        {"geometry": {"coordinates": [[[0, y], [2, y], [2, y + 1], [0, y + 1], [0, y]]]}, "properties": properties}
        for y, properties in enumerate([{"biome": 0, "height": -5, "type": "lake"}, {"biome": 1, "height": 13}])
    ]
    return json.dumps({"type": "FeatureCollection", "features": [*features, None]})


def _build_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return buffer.getvalue()


def build_xlsx(rows, merged_ranges=()):
    def format_cell(reference, value):
        text = f' t="inlineStr"><is><t>{value}</t></is>' if isinstance(value, str) else f"><v>{value}</v>"
        return f'<c r="{reference}"{text}</c>'

    body = "".join(
        f'<row r="{row_number}">'
        + "".join(format_cell(f"{chr(65 + x)}{row_number}", value) for x, value in enumerate(row))
        + "</row>"
        for row_number, row in enumerate(rows, 1)
    )
    merges = "".join(f'<mergeCell ref="{reference}"/>' for reference in merged_ranges)
    merges = merges and f"<mergeCells>{merges}</mergeCells>"
    namespace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    relationship_template = (
        '<Relationships><Relationship Id="r" Type="' + namespace + '/{}" Target="{}"/></Relationships>'
    )
    return _build_zip(
        {
            "_rels/.rels": relationship_template.format("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{namespace}">'
            '<sheets><sheet name="Key" r:id="r"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": relationship_template.format("worksheet", "worksheets/sheet1.xml"),
            "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{body}</sheetData>{merges}</worksheet>",
        }
    )


def build_ods_from_rows(rows):
    format_cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    body = "".join(f"<table:table-row>{''.join(map(format_cell, row))}</table:table-row>" for row in rows)
    return build_ods(body)


def build_ods(body):
    return _build_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f'<d><table:table table:name="Key">{body}</table:table></d>',
        }
    )


TEXT_SAMPLES = [
    TEXT_MAPPER_SOURCE,
    KEY_CSV,
    build_worldographer_xml(),
    build_sample_tmx(),
    build_tmj(),
    build_azgaar_json(),
    build_geojson(),
]
