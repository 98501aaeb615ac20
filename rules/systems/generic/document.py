"""Typed access to the tables of a definition, with errors that name the key, the value and the expectation."""

import difflib
import json
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from maps.errors import UserError

KeyPath = tuple[str | int, ...]
MAX_NUMBER = 1_000_000
_MAX_ITEMS = 100
_MAX_QUOTED_LENGTH = 70
_NAME_PATTERN = re.compile(r"[a-z][a-z0-9_]{0,39}")
_RANGE_PATTERN = re.compile(r"(-?\d{1,6})(?:\s*(\+)|\s*[-–]\s*(-?\d{1,6}))?", re.ASCII)


class DefinitionError(UserError):
    """An invalid definition. `path` locates the value."""

    def __init__(self, path: KeyPath, value: object, expectation: str) -> None:
        self.path = path
        super().__init__(f"{format_key_path(path)}: found {_format_value(value)}, expected {expectation}.")


def format_key_path(path: KeyPath) -> str:
    """Format `path` as a dotted key with 1-based list indices.

    >>> format_key_path(("rule", 0, "add"))
    'rule[1].add'
    """
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{' '.join(part.split())[:40]}" for part in path)
    return "".join(parts).removeprefix(".") or "The definition"


def _format_value(value: object) -> str:
    if value is None:
        return "nothing"
    if isinstance(value, dict):
        return "a table" if value else "an empty table"
    if isinstance(value, list):
        return f"a list of {len(value)}"
    if isinstance(value, int) and value.bit_length() > 64:
        return "a very large number"
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _MAX_QUOTED_LENGTH else f"{text[:_MAX_QUOTED_LENGTH]}…"


def format_alternatives(word: str, alternatives: Collection[str]) -> str:
    """Format `alternatives` for an error message, suggesting the closest match to `word`."""
    suggestions = difflib.get_close_matches(word[:40], alternatives, 1)
    suggestion_text = f" (did you mean {suggestions[0]}?)" if suggestions else ""
    return f"one of {', '.join(alternatives)}{suggestion_text}" if alternatives else "a name that is defined"


def normalize_word(text: str) -> str:
    """Return `text` in the form that formulas use: lowercase, with underscores for spaces and hyphens."""
    return "_".join(text.lower().replace("-", " ").split())


class Node(NamedTuple):
    """A TOML value and its location. `value` is `None` for an absent key."""

    value: Any
    path: KeyPath = ()

    @property
    def is_present(self) -> bool:
        return self.value is not None

    def create_error(self, expectation: str) -> DefinitionError:
        return DefinitionError(self.path, self.value, expectation)

    def get_child(self, key: str, default: object = None) -> Node:
        return Node(self._get_table().get(key, default), (*self.path, key))

    def _get_table(self) -> dict[str, Any]:
        if self.value is None:
            return {}
        if not isinstance(self.value, dict) or len(self.value) > _MAX_ITEMS:
            raise self.create_error(f"a table of at most {_MAX_ITEMS} keys")
        return self.value

    def validate_keys(self, *keys: str) -> Node:
        """Return this node, or raise `DefinitionError` if its table has a key that is not in `keys`."""
        for key in self._get_table():
            if key not in keys:
                raise DefinitionError((*self.path, key), key, f"a known key: {format_alternatives(key, keys)}")
        return self

    def find_exclusive_key(self, *keys: str) -> str | None:
        """Return which of the mutually exclusive `keys` is present in this table, or `None`.

        Raise `DefinitionError` if several are present.
        """
        present_keys = [key for key in keys if key in self._get_table()]
        if len(present_keys) > 1:
            raise self.get_child(present_keys[1]).create_error(f"only one of {', '.join(present_keys)}")
        return next(iter(present_keys), None)

    def iter_children(self) -> Iterator[tuple[str, Node]]:
        return ((key, self.get_child(key)) for key in self._get_table())

    def iter_named_children(self) -> Iterator[tuple[str, Node]]:
        """Yield `(key, child)` pairs. Raise `DefinitionError` if a key is not a valid formula identifier."""
        for key, child in self.iter_children():
            if not _NAME_PATTERN.fullmatch(key):
                raise DefinitionError(child.path, key, "a name of up to 40 lowercase letters, digits and underscores")
            yield key, child

    def list_items(self) -> list[Node]:
        """Return the nodes of a list value. A non-list value gives one item, and a missing value gives `[]`."""
        if not isinstance(self.value, list):
            return [self] if self.is_present else []
        if len(self.value) > _MAX_ITEMS:
            raise self.create_error(f"at most {_MAX_ITEMS} entries")
        return [Node(item, (*self.path, index)) for index, item in enumerate(self.value)]

    def read_text(self, default: str = "", max_length: int = 500) -> str:
        if self.value is None:
            return default
        if not isinstance(self.value, str) or len(self.value) > max_length:
            raise self.create_error(f"text in quotes, of at most {max_length:,} characters")
        return self.value.strip()

    def read_label(self, default: str = "") -> str:
        return " ".join(self.read_text(max_length=80).split()) or default

    def read_flag(self, default: bool = False) -> bool:
        if self.value is None:
            return default
        if not isinstance(self.value, bool):
            raise self.create_error("true or false")
        return self.value

    def read_integer(self, default: int, minimum: int, maximum: int) -> int:
        value = default if self.value is None else self.value
        if type(value) is not int or not minimum <= value <= maximum:
            raise self.create_error(f"a whole number from {minimum:,} to {maximum:,}")
        return value

    def read_number(self, default: float, minimum: float, maximum: float) -> float:
        value = default if self.value is None else self.value
        if type(value) not in (int, float) or not minimum <= value <= maximum:
            raise self.create_error(f"a number from {minimum:,} to {maximum:,}")
        return float(value)

    def read_choice[T: str](self, choices: Collection[T], default: T | None = None) -> T:
        """Return the element of `choices` that matches the value, ignoring case and separators.

        A missing value gives `default` if that is set. Otherwise raise `DefinitionError` if nothing matches.
        """
        if self.value is None and default is not None:
            return default
        word = normalize_word(self.value) if isinstance(self.value, str) else ""
        for choice in choices:
            if normalize_word(choice) == word:
                return choice
        raise self.create_error(format_alternatives(word, choices))


def parse_range_key(key: str, node: Node) -> tuple[int, int]:
    """Parse the range `key` of `node`, such as "3", "3-5" or "3+", into inclusive bounds."""
    if match := _RANGE_PATTERN.fullmatch(key.strip()):
        low, high = int(match[1]), MAX_NUMBER**2 if match[2] else int(match[3] or match[1])
        if low <= high:
            return low, high
    raise DefinitionError(node.path, key, 'a key such as 3, "3-5" or "3+"')


def list_range_rows(rows: list[tuple[str, Node]]) -> list[tuple[int, int, Node]]:
    """Return `rows` with parsed bounds, in ascending order. Raise `DefinitionError` if two of them overlap."""
    parsed_rows = sorted(((*parse_range_key(key, node), node) for key, node in rows), key=lambda row: row[0])
    for index, (low, _, node) in enumerate(parsed_rows[1:]):
        if low <= parsed_rows[index][1]:
            raise DefinitionError(node.path, node.path[-1], f"a range that does not overlap another row at {low}")
    return parsed_rows
