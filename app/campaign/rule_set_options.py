"""The rule sets that a user can choose, and the reading of one from an ID or a definition file."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from maps.errors import UserError
from rules.catalog import Definitions, compile_rule_set, list_shipped_ids, read_shipped_definition
from rules.model.state import RuleSetId
from rules.registry import list_builtin_ids, list_rule_sets
lazy from app.campaign.definition_text import allocate_rule_set_id, is_same_definition, set_definition_values
lazy from maps.formats.source import SourceFile

MAX_DEFINITION_BYTES = 500_000


class RuleSetOption(NamedTuple):
    id: RuleSetId
    title: str
    summary: str
    definition_text: str | None = None
    """The TOML text, or `None` for a rule set that is written in Python."""

    @classmethod
    def from_definition(cls, definition_text: str) -> RuleSetOption:
        """Compile `definition_text` into an option, or raise `UserError` if it is invalid."""
        rule_set = compile_rule_set(definition_text)
        return cls(rule_set.id, rule_set.title, _format_summary(rule_set.title, rule_set.summary), definition_text)

    @property
    def is_builtin(self) -> bool:
        return self.id in list_builtin_ids()

    @property
    def definitions(self) -> Definitions:
        """The definitions to store in a new campaign that uses this rule set."""
        return {} if self.definition_text is None else {self.id: self.definition_text}


def get_rule_set_option(rule_set_id: RuleSetId, definitions: Definitions = frozendict()) -> RuleSetOption:
    """Return the option for `rule_set_id`, preferring its text in `definitions`. Raise `KeyError` if there is none."""
    for rule_set in list_rule_sets():
        if rule_set.id == rule_set_id:
            return RuleSetOption(rule_set.id, rule_set.title, rule_set.summary)
    if definition_text := definitions.get(rule_set_id):
        return RuleSetOption.from_definition(definition_text)
    return _read_shipped_option(rule_set_id)


def list_rule_set_options(definitions: Definitions = frozendict()) -> list[RuleSetOption]:
    """Return the built-in rule sets, followed by the custom rule sets in `definitions` sorted by title."""
    custom_options = (get_rule_set_option(key, definitions) for key in definitions if key not in list_builtin_ids())
    return [
        *(get_rule_set_option(rule_set_id, definitions) for rule_set_id in list_builtin_ids()),
        *sorted(custom_options, key=lambda option: option.title.casefold()),
    ]


def read_definition_file(path: Path) -> RuleSetOption:
    """Return the rule set in the TOML file at `path`, or raise `UserError` if the file is invalid.

    A modified copy of a built-in rule set is assigned a new ID.
    """
    if path.is_file() and path.stat().st_size > MAX_DEFINITION_BYTES:
        raise UserError(f"{path.name} is larger than the limit of {MAX_DEFINITION_BYTES // 1000} kB for a rule set.")
    text = SourceFile(path).text
    if not text.strip():
        raise UserError(f"{path.name} is empty.")
    try:
        option = RuleSetOption.from_definition(text)
    except UserError as error:
        raise UserError(f"{path.name}: {error}") from None
    if option.id in list_shipped_ids() and is_same_definition(text, read_shipped_definition(option.id)):
        return option
    if not option.is_builtin:
        # An omitted ID is derived from the title, so renaming the rule set would otherwise change it.
        has_id = "id" in compile_rule_set(text).definition.document
        return option if has_id else RuleSetOption.from_definition(set_definition_values(text, {("id",): option.id}))
    values = {("id",): allocate_rule_set_id(f"{option.id}-custom", ())}
    if option.title == get_rule_set_option(option.id).title:
        values["title",] = f"{option.title} (custom)"
    return RuleSetOption.from_definition(set_definition_values(text, values))


@cache
def _read_shipped_option(rule_set_id: RuleSetId) -> RuleSetOption:
    """Return the option of the shipped definition `rule_set_id` without compiling it, which would delay startup."""
    definition_text = read_shipped_definition(rule_set_id)
    document = tomllib.loads(definition_text)
    title = document["title"]
    return RuleSetOption(rule_set_id, title, _format_summary(title, document["summary"]), definition_text)


def _format_summary(title: str, summary: str) -> str:
    summary = summary.removeprefix(f"{title}: ")
    return summary[:1].upper() + summary[1:]
