"""The intermediate state that each generator stage extends."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from maps.generate.grid import GeneratorGrid
from maps.generate.land_cover import generate_terrain
from maps.generate.names import TextGenerator, load_word_lists
from maps.generate.options import GeneratorOptions
from maps.generate.random_generator import RandomGenerator
from maps.generate.relief import generate_relief
from maps.model.records import WaySegment

_MAX_UNNAMED_RIVER_HEXES = 7
"""The maximum length in hexes of a river that is left unnamed."""
_RIVER_SIZE_THRESHOLDS = (2.5, 6, 15, 50)
"""The multiples of the minimum river flow at which a river's size increases by one."""


@dataclass(frozen=True)
class River:
    name: str
    cells: list[int]
    """The cells from the river's source to the cell that it drains into."""


class Landscape:
    def __init__(self, options: GeneratorOptions) -> None:
        self.options = options
        self.rng = RandomGenerator(options.seed)
        self.grid = GeneratorGrid(options.columns, options.rows, options.layout)
        self.relief = generate_relief(self.grid, self.rng, options.land)
        self.terrain = generate_terrain(self.grid, self.rng, options, self.relief)
        self.text_generator = TextGenerator(self.rng, options.climate)
        self.name = self.text_generator.generate_unique_name(load_word_lists()["lands"][options.land])
        self.is_land = self.relief.is_land
        self.is_coast = self.is_land & self.grid.dilate_mask(self.relief.is_sea)
        self.rivers = self._trace_rivers()
        self.sites: dict[int, str] = {}
        """The place symbol of each cell that has a place. The principal settlement is first."""

    def iter_river_segments(self) -> Iterator[WaySegment]:
        get_coordinate, flow, is_land = self.grid.to_coordinate, self.relief.flow, self.is_land
        min_flow = flow[self.relief.is_river].min(initial=flow.max())
        for river in self.rivers:
            for cell, next_cell in pairwise(river.cells):
                if is_land[cell] or is_land[next_cell]:
                    size = 1 + bisect(_RIVER_SIZE_THRESHOLDS, flow.item(cell) / min_flow)
                    yield WaySegment(get_coordinate(cell), get_coordinate(next_cell), "river", river.name, size=size)

    def _trace_rivers(self) -> list[River]:
        """Group the river cells into rivers, each ordered from source to mouth.

        At a confluence, the branch with the greater flow is the main stem. Only rivers of more than
        `_MAX_UNNAMED_RIVER_HEXES` cells are named.
        """
        relief = self.relief
        cells = np.flatnonzero(relief.is_river & (relief.downstream != np.arange(self.grid.cell_count)))
        cells = cells[np.argsort(-relief.flow[cells], kind="stable")]
        paths: list[list[int]] = []
        paths_by_head: dict[int, list[int]] = {}
        for cell, next_cell in zip(cells.tolist(), relief.downstream[cells].tolist(), strict=True):
            if next_cell not in paths_by_head:
                paths.append([next_cell])
                paths_by_head[next_cell] = paths[-1]
            paths_by_head[cell] = paths_by_head.pop(next_cell)
            paths_by_head[cell].append(cell)
        patterns = load_word_lists()["rivers"]
        return [
            River(
                self.text_generator.generate_unique_name(patterns) if len(path) > _MAX_UNNAMED_RIVER_HEXES else "",
                path[::-1],
            )
            for path in paths
        ]
