"""Lookup in the fixed tables of the rule settings, whose rows each have an upper bound."""

from collections.abc import Sequence
from typing import Protocol


class BoundedRow(Protocol):
    @property
    def up_to(self) -> int: ...


def find_row_for_roll[Row: BoundedRow](rows: Sequence[Row], total: int) -> Row:
    """Return the first of `rows` whose `up_to` is at least `total`, with the last row as the fallback."""
    return next((row for row in rows if total <= row.up_to), rows[-1])
