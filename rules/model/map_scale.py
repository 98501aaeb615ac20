"""The distance that one hex represents."""

from typing import Literal, NamedTuple


class MapScale(NamedTuple):
    size: float
    unit: Literal["miles", "km"]

    def __str__(self) -> str:
        return "1 mile" if self == (1, "miles") else f"{self.size:g} {self.unit}"
