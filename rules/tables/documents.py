"""Tables and their assignments in TOML: the built-in tables, the sample's, and those of a house-rule file."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter

import assets
from rules.tables.assignments import TableAssignment, TableTarget
from rules.tables.model import RandomTable

_ASSIGNMENT_KEYS = ("purpose", "time", "season")


class TableDocument(NamedTuple):
    tables: tuple[RandomTable, ...] = ()
    assignments: tuple[TableAssignment, ...] = ()


@cache
def _get_document_adapter() -> TypeAdapter[TableDocument]:
    return TypeAdapter(TableDocument)


def validate_document(tables: Iterable[Any], assignments: Iterable[Any]) -> TableDocument:
    """Build a document from the JSON form of `tables` and `assignments`, or raise pydantic's `ValidationError`."""
    return _get_document_adapter().validate_python((tables, assignments), extra="forbid")


def parse_table_entries(
    entries: Iterable[Mapping[str, Any]], regions: Mapping[str, TableTarget] = frozendict()
) -> TableDocument:
    """Return a `TableDocument` built from the `[[table]]` `entries` of a TOML asset file.

    An entry's "terrain" and "region" keys each create an assignment, with the entry's purpose, time and season.
    `regions` maps region names to their targets.
    """
    tables, assignments = [], []
    for entry in entries:
        fields = dict(entry)
        scope = {key: fields.pop(key) for key in _ASSIGNMENT_KEYS if key in fields}
        targets = [TableTarget("terrain_kind", fields.pop("terrain"))] if "terrain" in fields else []
        targets += [regions[fields.pop("region")]] if "region" in fields else []
        assignments += [{"table_name": fields["name"], "target": target, **scope} for target in targets]
        tables.append(fields)
    return validate_document(tables, assignments)


@cache
def load_builtin_document() -> TableDocument:
    paths = sorted((assets.ASSETS_DIRECTORY / "tables").glob("*.toml"))
    return parse_table_entries(entry for path in paths for entry in assets.read_toml(f"tables/{path.name}")["table"])
