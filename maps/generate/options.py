"""The options of the map generator."""

from dataclasses import dataclass
from typing import Literal, get_args

from maps.errors import UserError
from maps.model.cells import validate_map_size
from maps.model.layout import Layout
from maps.model.records import Climate

Landform = Literal["coast", "island", "inland"]
Wildness = Literal["settled", "frontier", "wild"]
LANDFORMS: tuple[Landform, ...] = get_args(Landform)
CLIMATES: tuple[Climate, ...] = get_args(Climate)
WILDNESS_LEVELS: tuple[Wildness, ...] = get_args(Wildness)


@dataclass(frozen=True)
class GeneratorOptions:
    """The generator's inputs. Equal options always produce the same map."""

    seed: int
    columns: int = 40
    rows: int = 30
    land: Landform = "coast"
    climate: Climate = "temperate"
    wildness: Wildness = "frontier"
    points: bool = False
    """Whether to generate a point-crawl of an area of this size instead of a hex map."""
    layout: Layout = Layout()

    def validate_fields(self) -> None:
        if min(self.columns, self.rows) < 1:
            raise UserError(f"A map needs at least one column and one row, not {self.columns} by {self.rows}.")
        validate_map_size(self.columns, self.rows)
        for value, valid_values in ((self.land, LANDFORMS), (self.climate, CLIMATES), (self.wildness, WILDNESS_LEVELS)):
            if value not in valid_values:
                raise UserError(f"{value!r} is not one of {', '.join(valid_values)}.")
