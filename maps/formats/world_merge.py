"""Insertion of an imported map into a world that has custom terrains."""

from dataclasses import replace
from itertools import count

import numpy as np

from maps.edit.blank import build_copy_world_changes
from maps.model.changes import WORLD_SCOPE, Change, LayerChange, RecordChange
from maps.model.terrain import FIRST_CUSTOM_CODE
from maps.model.world import World


def build_import_changes(imported_world: World, world: World, key: str) -> list[Change]:
    """Return the changes that add the map of `imported_world` to `world` under `key`.

    Custom terrain types are deduplicated against those of `world`, and new types get unused codes.
    """
    codes = np.arange(max(imported_world.terrains) + 1, dtype=np.uint16)
    code_by_terrain, unused_codes = (
        {terrain: code for code, terrain in world.terrains.items()},
        count(world.get_unused_terrain_code()),
    )
    changes: list[Change] = []
    for code, terrain in imported_world.terrains.items():
        if code >= FIRST_CUSTOM_CODE:
            if terrain not in code_by_terrain:
                code_by_terrain[terrain] = next(unused_codes)
                changes.append(RecordChange(WORLD_SCOPE, "terrains", str(code_by_terrain[terrain]), terrain))
            codes[code] = code_by_terrain[terrain]
    return changes + [
        replace(change, values=codes[change.values])
        if isinstance(change, LayerChange) and change.layer == "terrain"
        else change
        for change in build_copy_world_changes(imported_world, key)
    ]
