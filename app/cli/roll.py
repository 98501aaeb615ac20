import json
import secrets
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from app.campaign.campaign import Campaign
from app.cli import options
from maps.errors import UserError
from rules.tables.file_reader import read_tables
from rules.tables.library import TableLibrary
from rules.tables.model import RandomTable
from rules.tables.probabilities import compute_row_probabilities
from rules.tables.problems import find_table_problems
from rules.tables.rolling import roll_table

MAX_RESULT_COUNT = 100_000
_SQLITE_HEADER = b"SQLite format 3\0"
_FATAL_PROBLEM_KINDS = ("dice", "gap", "overlap")


@click.command("roll", short_help="Roll on a random table, changing nothing.")
@click.argument("source", type=options.PATH_TYPE)
@click.option("--table", "table_name", metavar="NAME", help="Which table. By default the first.")
@click.option("--count", type=click.IntRange(1, MAX_RESULT_COUNT), default=1, metavar="N", help="How many results.")
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same results.")
@click.option("--odds", is_flag=True, help="Print each row's probability instead, for every table or for --table.")
@options.json_option
def command(source: Path, table_name: str | None, count: int, seed: int | None, odds: bool, as_json: bool) -> None:
    """Roll on a table of SOURCE, which is a campaign or a file of tables."""
    library, tables = _load_tables(source)
    tables = [library.get_table(table_name)] if table_name else tables if odds else tables[:1]
    for problem in (problems := find_table_problems(library, tables)):
        if problem.kind in _FATAL_PROBLEM_KINDS and problem.table_name == tables[0].name and not odds:
            raise UserError(f"{problem.table_name}: {problem.message}")
    for message in dict.fromkeys(f"{problem.table_name}: {problem.message}" for problem in problems):
        click.echo(f"hexwend: warning: {message}", err=True)
    if odds:
        summaries = list(map(_summarize_odds, tables))
        click.echo(json.dumps({"tables": summaries}) if as_json else "\n\n".join(map(_format_odds, summaries)))
        return
    seed = secrets.randbits(63) if seed is None else seed
    results = [roll_table(library, tables[0], seed, index).text for index in range(count)]
    click.echo(json.dumps({"results": results}) if as_json else "\n".join(results))


def _load_tables(path: Path) -> tuple[TableLibrary, list[RandomTable]]:
    """Load the table library and the tables from `path`, a campaign file or a table file.

    For a campaign, list the custom tables before the built-in ones. For a table file, list only its own tables and
    print the parser's notes to stderr.
    """
    if _is_campaign_file(path):
        with closing(Campaign(path, migrate=False)) as campaign:
            library = campaign.table_library
        return library, sorted(library.list_tables(), key=lambda table: not library.is_custom(table.name))
    parsed_tables = read_tables(path)
    for message in parsed_tables.report:
        click.echo(f"hexwend: note: {message}", err=True)
    return TableLibrary(parsed_tables.tables), list(parsed_tables.tables)


def _is_campaign_file(path: Path) -> bool:
    if path.suffix == ".hexwend" or not path.is_file():
        return path.suffix == ".hexwend"
    with path.open("rb") as file:
        return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER


def _summarize_odds(table: RandomTable) -> dict[str, Any]:
    try:
        probabilities = compute_row_probabilities(table)
    except UserError as error:
        raise UserError(f"{table.name}: {error}") from None
    rows = [
        {"text": row.text, "probability": float(probability), "fraction": str(probability)}
        for row, probability in zip(table.rows, probabilities, strict=True)
    ]
    return {"name": table.name, "dice": table.dice or f"1d{sum(row.weight for row in table.rows)}", "rows": rows}


def _format_odds(summary: dict[str, Any]) -> str:
    rows = (f"{row['probability']:7.2%}  {row['fraction']:>7}  {row['text']}" for row in summary["rows"])
    return "\n".join([f"{summary['name']} ({summary['dice']})", *rows])
