"""The mapping from the totals of a table's dice to its rows, and the exact probability of each row."""

from bisect import bisect, bisect_left
from fractions import Fraction
from itertools import accumulate

from maps.errors import UserError
from rules.tables.dice_expression import DiceExpression, count_outcomes, parse_dice
from rules.tables.model import RandomTable

RowRanges = tuple[tuple[int, int], ...]


def get_table_dice(table: RandomTable) -> DiceExpression:
    """Return the dice of `table`. A weighted table uses one die with a side for each unit of weight.

    Raise `UserError` if the table cannot be rolled.
    """
    if not table.rows:
        raise UserError("The table has no rows.")
    if table.dice:
        return parse_dice(table.dice)
    total_weight = sum(max(0, row.weight) for row in table.rows)
    if not total_weight:
        raise UserError("Every row has a weight of 0.")
    return DiceExpression.from_dice(1, total_weight)


def list_row_ranges(table: RandomTable) -> list[RowRanges]:
    """Return the inclusive ranges of dice totals for each row of `table`, converting weights to ranges."""
    if table.dice:
        return [row.ranges for row in table.rows]
    upper_bounds = accumulate(max(0, row.weight) for row in table.rows)
    return [
        ((high - row.weight + 1, high),) if row.weight > 0 else ()
        for row, high in zip(table.rows, upper_bounds, strict=True)
    ]


def find_row_index(row_ranges: list[RowRanges], total: int) -> int | None:
    """Return the index of the first element of `row_ranges` that contains `total`, or `None` if none does."""
    return next(
        (index for index, ranges in enumerate(row_ranges) for low, high in ranges if low <= total <= high), None
    )


def list_row_totals(table: RandomTable) -> list[list[int]]:
    """Return, for each row of `table`, the possible dice totals that select it. `table.dice` must be set."""
    totals = list(count_outcomes(get_table_dice(table)))
    return [
        sorted({total for low, high in row.ranges for total in totals[bisect_left(totals, low) : bisect(totals, high)]})
        for row in table.rows
    ]


def compute_row_probabilities(table: RandomTable) -> list[Fraction]:
    """Return the probability of each row of `table`. Raise `UserError` if its dice or weights are invalid.

    A total in several ranges selects the first of those rows. The sum is less than 1 if the ranges have a gap.
    """
    if not table.rows:
        return []
    dice = get_table_dice(table)
    if not table.dice:
        return [Fraction(max(0, row.weight), dice.maximum) for row in table.rows]
    remaining_counts = dict(count_outcomes(dice))
    outcome_count = sum(remaining_counts.values())
    return [
        Fraction(sum(remaining_counts.pop(total, 0) for total in totals), outcome_count)
        for totals in list_row_totals(table)
    ]
