"""Edits of a definition's TOML text that preserve its comments and layout."""

import re
import tomllib
import unicodedata
from collections.abc import Container, Mapping
from itertools import count
from typing import Any

import tomlkit
import tomlkit.items

from maps.errors import UserError
from rules.model.state import RuleSetId
from rules.registry import list_builtin_ids
from rules.systems.generic.document import DefinitionError, KeyPath

_MAX_ID_STEM_LENGTH = 24


def set_definition_values(text: str, values: Mapping[Any, object]) -> str:
    """Return the TOML `text` with each key path in `values` set, creating any missing tables."""
    document = tomlkit.parse(text)
    for key_path, value in values.items():
        parent: Any = document
        for key in key_path[:-1]:
            if isinstance(key, str) and key not in parent:
                parent[key] = {}
            parent = parent[key]
        parent[key_path[-1]] = int(value) if isinstance(value, float) and value.is_integer() else value
    return document.as_string()


def is_same_definition(text: str, other_text: str) -> bool:
    """Return whether the TOML documents `text` and `other_text` parse to equal data."""
    return tomllib.loads(text) == tomllib.loads(other_text)


def allocate_rule_set_id(title: str, used_ids: Container[RuleSetId]) -> RuleSetId:
    """Return an ID derived from `title` that is neither built in nor in `used_ids`."""
    words = re.findall("[a-z0-9]+", unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower())
    stem = "-".join(words)[:_MAX_ID_STEM_LENGTH].strip("-") or "custom"
    candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(
        candidate for candidate in candidates if candidate not in used_ids and candidate not in list_builtin_ids()
    )


def find_error_line(text: str, error: UserError) -> int | None:
    """Return the 0-based line number of `error` in `text`, or `None` if it has no location."""
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as syntax_error:
        return syntax_error.lineno - 1
    except RecursionError, ValueError:
        return None
    return _find_key_line(text, error.path) if isinstance(error, DefinitionError) else None


def _find_key_line(text: str, key_path: KeyPath) -> int | None:
    """Return the 0-based line number of `key_path` in the TOML `text`, or `None` if it is not found.

    The nearest existing ancestor is the fallback for a missing key.
    """
    marker = "hexwend-line-marker"
    while key_path:
        document = tomlkit.parse(text)
        try:
            parent: Any = document
            for key in key_path[:-1]:
                parent = parent[key]
            value = parent[key_path[-1]]
        except LookupError, TypeError:
            key_path = key_path[:-1]
            continue
        if isinstance(value, tomlkit.items.AoT):
            value = value[0]
        if isinstance(value, tomlkit.items.Table):
            if value.is_super_table():
                key_path = (*key_path, next(iter(value)))
                continue
            value.comment(marker)
        else:
            parent[key_path[-1]] = marker
        prefix, separator, _ = document.as_string().partition(marker)
        return prefix.count("\n") if separator else None
    return None
