"""The stored form of a named random table."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class TableRow:
    text: str
    """The result. Dice are rolled, `[[Name]]` rolls on another table, and text in parentheses is a stat line."""
    ranges: tuple[tuple[int, int], ...] = ()
    """The inclusive ranges of totals that select the row, if the table has `dice`."""
    weight: int = 1
    """The relative frequency of the row, if the table has no `dice`."""
    roll_count: int = 0
    """The number of further rolls on the same table that replace the row, such as 2 for "roll twice"."""
    sign: str = ""
    """What the party finds before the encounter. Players may read it."""
    read_aloud: str = ""
    notes: str = ""
    """Text for the Guide only."""
    public_name: str = ""
    """What players call the encounter. If empty, it is derived from `text`."""


@dataclass(frozen=True, slots=True)
class RandomTable:
    name: str
    rows: tuple[TableRow, ...]
    dice: str = ""
    """A dice expression such as "2d6", "d66" or "1d12+1d8", or "" to select rows by weight."""
    notes: str = ""
