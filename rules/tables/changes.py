"""Builders of the changes that edit a campaign's tables and assignments."""

from collections.abc import Iterable
from dataclasses import replace

from maps.errors import UserError
from maps.model.changes import WORLD_SCOPE, RecordChange
from rules.tables.assignments import TableAssignment
from rules.tables.documents import TableDocument
from rules.tables.library import TableLibrary, normalize_table_name
from rules.tables.model import RandomTable
from rules.tables.problems import MAX_NAME_LENGTH
from rules.tables.row_text import rename_calls

RANDOM_TABLES_TABLE = "random_tables"
"""The record table of `RandomTable`, keyed by `normalize_table_name`."""
ASSIGNMENTS_TABLE = "table_assignments"
"""The record table of `TableAssignment`, keyed by `TableAssignment.key`."""


def validate_table_name(name: str) -> None:
    """Raise `UserError` if `name` is blank, is longer than `MAX_NAME_LENGTH` or contains a square bracket."""
    if not name.strip():
        raise UserError("A table needs a name.")
    if len(name) > MAX_NAME_LENGTH:
        raise UserError(f"The table name has {len(name):,} characters; the limit is {MAX_NAME_LENGTH}.")
    if "[" in name or "]" in name:
        raise UserError(f"The table name “{name}” contains a square bracket, which is reserved for calls.")


def build_save_table_changes(library: TableLibrary, tables: Iterable[RandomTable]) -> list[RecordChange]:
    """Return the changes that store `tables` in `library`, replacing any tables with the same names.

    A table that equals its built-in version removes the custom override. Raise `UserError` if a name is invalid.
    """
    changes = []
    for key, table in {normalize_table_name(table.name): table for table in tables}.items():
        validate_table_name(table.name)
        record = None if table == library.builtin_tables.get(key) else table
        if record != library.custom_tables.get(key):
            changes.append(RecordChange(WORLD_SCOPE, RANDOM_TABLES_TABLE, key, record))
    return changes


def build_remove_table_changes(library: TableLibrary, name: str) -> list[RecordChange]:
    """Return the changes that delete the custom table `name` and its assignments.

    If the table overrides a built-in table, only the override is deleted. Raise `UserError` if the table does not exist
    or is an unmodified built-in table.
    """
    table = library.get_table(name)
    if not library.is_custom(name):
        raise UserError(f"“{table.name}” is built in and cannot be deleted. Remove its assignments instead.")
    assignments = () if library.is_builtin(name) else library.list_assignments(name)
    return [
        *(RecordChange(WORLD_SCOPE, ASSIGNMENTS_TABLE, assignment.key, None) for assignment in assignments),
        RecordChange(WORLD_SCOPE, RANDOM_TABLES_TABLE, normalize_table_name(name), None),
    ]


def build_rename_table_changes(library: TableLibrary, old_name: str, new_name: str) -> list[RecordChange]:
    """Return the changes that rename the table `old_name` to `new_name` and update its calls and assignments.

    A built-in table also remains under `old_name`. Raise `UserError` if there is no such table, or if `new_name` is
    invalid or taken.
    """
    renamed_table, new_name = library.get_table(old_name), " ".join(new_name.split())
    old_key, new_key = normalize_table_name(old_name), normalize_table_name(new_name)
    validate_table_name(new_name)
    if new_key != old_key and library.find_table(new_name):
        raise UserError(f"There is already a table called “{new_name}”.")

    def get_new_name(name: str) -> str:
        return new_name if normalize_table_name(name) == old_key else name

    updated_tables = [
        replace(table, name=get_new_name(table.name), rows=tuple(rename_calls(row, get_new_name) for row in table.rows))
        for table in library.list_tables()
    ]
    changes = build_save_table_changes(library, updated_tables)
    if new_key != old_key and library.is_custom(old_name):
        changes.append(RecordChange(WORLD_SCOPE, RANDOM_TABLES_TABLE, old_key, None))
    for assignment in library.list_assignments(renamed_table.name):
        changes += build_assign_changes(library, replace(assignment, table_name=new_name))
    return changes


def build_assign_changes(library: TableLibrary, assignment: TableAssignment) -> list[RecordChange]:
    """Return the changes that store `assignment`, replacing the one with the same `key`."""
    if assignment == library.custom_assignments.get(assignment.key):
        return []
    return [RecordChange(WORLD_SCOPE, ASSIGNMENTS_TABLE, assignment.key, assignment)]


def build_unassign_changes(library: TableLibrary, assignment: TableAssignment) -> list[RecordChange]:
    """Return the changes that remove `assignment` from `library`.

    A built-in assignment is disabled by an override with an empty table name. Deleting a custom assignment restores any
    built-in assignment with the same key.
    """
    is_builtin = assignment == library.builtin_assignments.get(assignment.key)
    record = replace(assignment, table_name="") if is_builtin else None
    return [RecordChange(WORLD_SCOPE, ASSIGNMENTS_TABLE, assignment.key, record)]


def build_document_changes(library: TableLibrary, document: TableDocument) -> list[RecordChange]:
    """Return the changes that store the tables and assignments of `document`."""
    return [
        *build_save_table_changes(library, document.tables),
        *(change for assignment in document.assignments for change in build_assign_changes(library, assignment)),
    ]
