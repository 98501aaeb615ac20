"""Synthetic scans of a published hex map, with a margin and slightly nonuniform scaling."""

import math

from PIL import Image, ImageDraw

HEX_WIDTH_PX, HEX_HEIGHT_PX, MARGIN_PX = 60, 57, 110


def get_hex_center(layout, column, row):
    """Return the pixel position of the center of the hex at `column` and `row`."""
    stagger_index = row if layout.pointy else column
    offset = 0.5 * (stagger_index % 2 == layout.odd_shifted)
    x, y = (column + offset, row * 0.75**0.5) if layout.pointy else (column * 0.75**0.5, row + offset)
    return MARGIN_PX + x * HEX_WIDTH_PX, MARGIN_PX + y * HEX_HEIGHT_PX


def draw_scan(layout, first_index, column_count, row_count, colors=None):
    """Return an image of an unnumbered hex grid of `column_count` by `row_count`, indexed from `first_index`.

    `colors` maps `(column, row)` to a fill color. Other hexes are tan.
    """
    right, bottom = get_hex_center(layout, first_index + column_count, first_index + row_count)
    image = Image.new("RGB", (round(right + MARGIN_PX), round(bottom + MARGIN_PX)), "ivory")
    angles = [math.radians(60 * index + 30 * layout.pointy) for index in range(6)]
    for column in range(first_index, first_index + column_count):
        for row in range(first_index, first_index + row_count):
            x, y = get_hex_center(layout, column, row)
            corners = [
                (x + math.cos(angle) * HEX_WIDTH_PX / 3**0.5, y + math.sin(angle) * HEX_HEIGHT_PX / 3**0.5)
                for angle in angles
            ]
            ImageDraw.Draw(image).polygon(corners, (colors or {}).get((column, row), "tan"), "black", 2)
    return image
