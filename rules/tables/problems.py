"""Validation of tables and of the calls between them."""

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Literal, NamedTuple

from maps.errors import UserError
from rules.tables.dice_expression import DICE_PATTERN, count_outcomes, parse_dice
from rules.tables.library import TableLibrary, normalize_table_name
from rules.tables.model import RandomTable, TableRow
from rules.tables.probabilities import get_table_dice, list_row_totals
from rules.tables.row_text import CALL_PATTERN, iter_segments, list_calls

MAX_ROWS = 10_000
MAX_TEXT_LENGTH = 10_000
MAX_NAME_LENGTH = 200
MAX_ROLL_COUNT = 10
_MAX_REPORTED_CYCLES = 20

ProblemKind = Literal["cycle", "missing", "gap", "overlap", "unreachable", "dice", "limit"]


class TableProblem(NamedTuple):
    table_name: str
    kind: ProblemKind
    message: str
    row_index: int | None = None


def find_table_problems(library: TableLibrary, tables: Iterable[RandomTable] | None = None) -> list[TableProblem]:
    """Return the validation problems of `tables` and of the tables that they reference.

    `tables` defaults to every table of `library`.
    """
    pending = list(library.list_tables() if tables is None else tables)
    tables_by_key = {normalize_table_name(table.name): table for table in pending}
    calls: dict[str, list[str]] = {}
    problems: list[TableProblem] = []
    for table in pending:
        problems += find_row_problems(table)
        called_keys = calls[normalize_table_name(table.name)] = []
        for index, row in enumerate(table.rows):
            for name in dict.fromkeys(list_calls(row)):
                key = normalize_table_name(name)
                if key not in tables_by_key and (called_table := library.find_table(name)):
                    tables_by_key[key] = called_table
                    pending.append(called_table)
                if key in tables_by_key:
                    called_keys.append(key)
                else:
                    message = f"Row {index + 1} calls [[{name}]], but there is no such table."
                    problems.append(TableProblem(table.name, "missing", message, index))
    for cycle in _find_cycles(calls):
        names = [tables_by_key[key].name for key in cycle]
        message = f"The calls form a cycle: {' → '.join(names)}."
        problems += (TableProblem(name, "cycle", message) for name in names[:-1])
    return problems


def _find_cycles(calls: dict[str, list[str]]) -> Iterator[list[str]]:
    """Yield up to `_MAX_REPORTED_CYCLES` cycles in the call graph `calls`.

    Each is a list of keys in call order that ends with its first key. One edge of each cycle is removed from `calls`.
    """
    for _ in range(_MAX_REPORTED_CYCLES):
        try:
            TopologicalSorter(calls).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            calls[cycle[0]] = [key for key in calls[cycle[0]] if key != cycle[1]]
            yield cycle
        else:
            return


def find_row_problems(table: RandomTable) -> list[TableProblem]:
    """Return the validation problems of `table` that do not depend on other tables."""
    if len(table.rows) > MAX_ROWS:
        return [
            TableProblem(table.name, "limit", f"The table has {len(table.rows):,} rows; the limit is {MAX_ROWS:,}.")
        ]
    problems = [
        TableProblem(table.name, "limit", f"Row {index + 1}: {message}", index)
        for index, row in enumerate(table.rows)
        for message in _iter_limit_messages(row)
    ]
    try:
        get_table_dice(table)
        problems += _iter_range_problems(table) if table.dice else ()
    except UserError as error:
        problems.append(TableProblem(table.name, "dice", str(error)))
    return problems


def _iter_limit_messages(row: TableRow) -> Iterator[str]:
    if max(map(len, (row.text, row.sign, row.read_aloud, row.notes, row.public_name))) > MAX_TEXT_LENGTH:
        yield f"a text is longer than {MAX_TEXT_LENGTH:,} characters."
        return
    if not 0 <= row.roll_count <= MAX_ROLL_COUNT:
        yield f"the number of further rolls is {row.roll_count}, not 0 to {MAX_ROLL_COUNT}."
    if row.weight < 0:
        yield f"the weight {row.weight} is negative."
    for part, is_stat_line in iter_segments(CALL_PATTERN.sub("", row.text)):
        for notation in () if is_stat_line else DICE_PATTERN.findall(part):
            try:
                parse_dice(notation)
            except UserError as error:
                yield str(error)


def _iter_range_problems(table: RandomTable) -> Iterator[TableProblem]:
    row_index_by_total: dict[int, int] = {}
    for index, totals in enumerate(list_row_totals(table)):
        if not totals:
            yield TableProblem(table.name, "unreachable", f"No roll of {table.dice} selects row {index + 1}.", index)
        if shared_totals := [total for total in totals if row_index_by_total.setdefault(total, index) != index]:
            first_number = row_index_by_total[shared_totals[0]] + 1
            message = f"Rows {first_number} and {index + 1} overlap at {_format_totals(shared_totals)}."
            yield TableProblem(table.name, "overlap", message, index)
    if gap := [total for total in count_outcomes(get_table_dice(table)) if total not in row_index_by_total]:
        yield TableProblem(table.name, "gap", f"No row covers {_format_totals(gap)} on {table.dice}.")


def _format_totals(totals: list[int]) -> str:
    return ", ".join(map(str, totals[:8])) + (f" and {len(totals) - 8:,} more" if len(totals) > 8 else "")
