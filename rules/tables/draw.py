"""The intermediate result of rolling on a table."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class TableDraw:
    """A row with its calls expanded and its number dice not yet rolled. A sign stores one until its encounter."""

    headline: str = ""
    """The text before the detail, including any stat line in parentheses."""
    detail: str = ""
    sign: str = ""
    read_aloud: str = ""
    notes: str = ""
    public_name: str = ""
    path: str = ""
    """The tables and totals that selected `headline`, such as "Plains by night 7 → Predators 3"."""
    table_name: str = ""
    total: int | None = None
    """The total rolled on `table_name`, or `None` if no dice were needed."""
