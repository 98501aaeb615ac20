"""The syntax of a row's text: `2d4 wolves (stat line) (sign: howling) — [[Doing]]`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from rules.tables.dice_expression import DICE_PATTERN
from rules.tables.model import TableRow

CALL_PATTERN = re.compile(r"\[\[([^\[\]]+)\]\]")
DETAIL_SEPARATOR = " — "
_SIGN_PATTERN = re.compile(r"\s?\(sign:([^()]*)\)", re.IGNORECASE)
_TOKEN_PATTERN = re.compile(rf"{CALL_PATTERN.pattern}|[()]|{DETAIL_SEPARATOR}")
_CALLING_FIELDS = ("text", "sign", "read_aloud", "notes")


def split_sign(text: str) -> tuple[str, str]:
    """Split `text` into the text without its `(sign: ...)` annotation and the sign, which is "" if absent."""
    match = _SIGN_PATTERN.search(text)
    return (_SIGN_PATTERN.sub("", text).strip(), match[1].strip()) if match else (text, "")


def iter_segments(text: str) -> Iterator[tuple[str, bool]]:
    """Split `text` at its outermost balanced parentheses, and yield `(segment, is_parenthesized)` pairs.

    >>> list(iter_segments("an ogre (Att 1d6 (club)), asleep"))
    [('an ogre ', False), ('(Att 1d6 (club))', True), (', asleep', False)]
    """
    depth = start = opening_index = 0
    for match in _TOKEN_PATTERN.finditer(text):
        if match[0] == "(":
            opening_index = opening_index if depth else match.start()
            depth += 1
        elif match[0] == ")" and depth and not (depth := depth - 1):
            yield text[start:opening_index], False
            yield text[opening_index : match.end()], True
            start = match.end()
    yield text[start:], False


def split_detail(text: str) -> tuple[str, str]:
    """Split `text` into a headline and a detail at the first top-level `DETAIL_SEPARATOR`.

    Separators inside parentheses or `[[...]]` are ignored. The detail is "" if there is no top-level separator.
    """
    depth = 0
    for match in _TOKEN_PATTERN.finditer(text):
        depth = max(0, depth + (match[0] == "(") - (match[0] == ")"))
        if match[0] == DETAIL_SEPARATOR and not depth:
            return text[: match.start()], text[match.end() :]
    return text, ""


def split_stat_line(headline: str) -> tuple[str, str]:
    """Return `headline` without its parenthesized parts, and those parts joined into a stat line."""
    segments = list(iter_segments(headline))
    name = "".join(part.rstrip() for part, is_stat_line in segments if not is_stat_line)
    return name.strip(), "; ".join(part[1:-1].strip() for part, is_stat_line in segments if is_stat_line)


def is_inline_roll(call_name: str) -> bool:
    """Return whether `call_name` is a dice expression, as in `[[2d6]]`."""
    return bool(DICE_PATTERN.fullmatch(call_name.strip()))


def list_calls(row: TableRow) -> list[str]:
    """Return the table name of each `[[name]]` reference in the text fields of `row`."""
    names = (name.strip() for field in _CALLING_FIELDS for name in CALL_PATTERN.findall(getattr(row, field)))
    return [name for name in names if not is_inline_roll(name)]


def rename_calls(row: TableRow, get_new_name: Callable[[str], str]) -> TableRow:
    """Return a copy of `row` with `name` in each `[[name]]` reference replaced by `get_new_name(name)`."""

    def rename_text_calls(text: str) -> str:
        return CALL_PATTERN.sub(lambda match: f"[[{get_new_name(match[1])}]]", text)

    return replace(
        row,
        text=rename_text_calls(row.text),
        sign=rename_text_calls(row.sign),
        read_aloud=rename_text_calls(row.read_aloud),
        notes=rename_text_calls(row.notes),
    )
