"""Selects the tiles of an atlas, at the highest resolution that keeps their number bounded."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from app.campaign.scene import MapScene
from app.service.map_content import TILE_SIZE_PX, TileAddress
from maps.model.game_map import HexMap
from maps.model.layout import Box

_MIN_LEVEL = -6
_TOP_RESOLUTIONS = (
    (13, 2, 0.2),
    *((level, 2, 1) for level in (12, 11, 10)),
    *((level, 1, 1) for level in range(11, _MIN_LEVEL - 1, -1)),
)
"""The candidates for the most detailed level, best first: level, pixel ratio and usable part of the tile limit."""
_LEVEL_STEP = 2
_OVERVIEW_SIDE_CSS_PX = 400
"""The map size at which no smaller level is needed."""
_CONTENT_MARGIN = 1.5
"""The distance in map units from a known position within which tiles are included."""
_LABEL_MARGIN_CSS_PX = 70
_MAX_SPARSE_POSITIONS = 50_000


def plan_tiles(map_id: str, scene: MapScene, box: Box, max_tile_count: int) -> list[TileAddress]:
    """Return the addresses of the tiles for `box` of `scene`, in ascending order of zoom level.

    Each level has at most `max_tile_count` tiles.
    """
    positions = _find_content_positions(scene)
    for level, ratio, limit_fraction in _TOP_RESOLUTIONS:
        level_limit = int(max_tile_count * limit_fraction)
        if addresses := _list_level_tiles(TileAddress(map_id, level, ratio, 0, 0), box, positions, level_limit):
            break
    while level - _LEVEL_STEP >= _MIN_LEVEL and max(box.width, box.height) * 2 ** (level / 2) > _OVERVIEW_SIDE_CSS_PX:
        level -= _LEVEL_STEP
        addresses = (
            _list_level_tiles(TileAddress(map_id, level, ratio, 0, 0), box, positions, max_tile_count) + addresses
        )
    return addresses


def _find_content_positions(scene: MapScene) -> NDArray[np.float64] | None:
    """Return the map positions of the terrain, pins, places and labels of `scene` as a (2, n) array.

    Return `None`, meaning that no tile may be skipped, unless `scene` is a players' hex map with at most
    `_MAX_SPARSE_POSITIONS` terrain cells.
    """
    game_map = scene.map
    if not scene.for_players or not isinstance(game_map, HexMap):
        return None
    q, r = game_map.terrain.find_nonzero_coordinates()
    if q.size > _MAX_SPARSE_POSITIONS:
        return None
    coordinates = [
        *scene.knowledge.pins.by_coordinate,
        *game_map.places.by_coordinate,
        *(label.coordinate for label in game_map.labels.values()),
    ]
    record_positions = np.array([game_map.get_center(coordinate) for coordinate in coordinates]).reshape(-1, 2).T
    return np.hstack([np.stack(game_map.get_centers(q, r)), record_positions])


def _list_level_tiles(
    origin: TileAddress, box: Box, positions: NDArray[np.float64] | None, max_tile_count: int
) -> list[TileAddress]:
    """Return the addresses of the tiles that cover `box` at the zoom level of `origin`.

    If `positions` is given, keep only the tiles near them. Return an empty list if the count exceeds `max_tile_count`.
    """
    side, label_margin = TILE_SIZE_PX / origin.scale, _LABEL_MARGIN_CSS_PX * origin.ratio / origin.scale
    box = box.add_margin(label_margin)
    columns = range(int(box.left // side), int(box.right // side) + 1)
    rows = range(int(box.top // side), int(box.bottom // side) + 1)
    if positions is None:
        indices = list(product(columns, rows)) if len(columns) * len(rows) <= max_tile_count else []
    else:
        margin = max(_CONTENT_MARGIN, label_margin)
        corners = (positions + np.array(offset)[:, None] for offset in product((-margin, 0, margin), repeat=2))
        nearby_indices = np.unique((np.hstack(list(corners)) // side).astype(int), axis=1).T.tolist()
        indices = [(column, row) for column, row in nearby_indices if column in columns and row in rows]
    return (
        [origin._replace(column=column, row=row) for column, row in indices] if len(indices) <= max_tile_count else []
    )
