"""The table rows that a recorded roll can select."""

from rules.engine.context import ResolvedRules
from rules.model.events import Roll
from rules.tables.model import TableRow
from rules.tables.probabilities import list_row_ranges, list_row_totals
from rules.tables.problems import find_row_problems
from rules.tables.row_text import CALL_PATTERN, split_detail, split_sign, split_stat_line
from rules.travel.encounters import REACTION_LABEL


def list_roll_outcomes(rules: ResolvedRules, roll: Roll) -> list[tuple[int, str]]:
    """Return a (result, text) pair for each table row or reaction that `roll` can select.

    The result is `roll.result` for the selected row, and the row's lowest total for the other rows. Return `[]` if
    `roll` is neither a reaction roll nor a roll on a valid table.
    """
    if roll.label == REACTION_LABEL and not roll.table_name:
        reactions = rules.encounters.reactions
        lower_bounds = [roll.minimum, *(max(roll.minimum, row.up_to + 1) for row in reactions[:-1])]
        upper_bounds = [*(min(roll.maximum, row.up_to) for row in reactions[:-1]), roll.maximum]
        return [
            (roll.result if low <= roll.result <= high else low, row.name)
            for row, low, high in zip(reactions, lower_bounds, upper_bounds, strict=True)
            if low <= high
        ]
    table = rules.table_library.find_table(roll.table_name) if roll.table_name else None
    if table is None or any(problem.kind == "dice" for problem in find_row_problems(table)):
        return []
    row_totals = (
        list_row_totals(table)
        if table.dice
        else [range(ranges[0][0], ranges[0][1] + 1) if ranges else range(0) for ranges in list_row_ranges(table)]
    )
    return [
        (roll.result if roll.result in totals else totals[0], _summarize_row(row))
        for row, totals in zip(table.rows, row_totals, strict=True)
        if totals and roll.minimum <= totals[0] <= roll.maximum
    ]


def _summarize_row(row: TableRow) -> str:
    if row.roll_count:
        return row.text or f"Roll {row.roll_count} times"
    name, _ = split_stat_line(split_detail(split_sign(row.text)[0])[0])
    return CALL_PATTERN.sub(r"\1", name or row.text)
