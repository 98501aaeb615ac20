"""Parsing of row numbers, such as "3-5", "96-00" or "20+", and of the dice that a heading names."""

import re

from rules.tables.dice_expression import count_outcomes, parse_dice

Range = tuple[int, int]
UNBOUNDED = 10**9
"""The magnitude of the missing bound of an open range, such as "20+"."""

_NUMBER = r"[-−]?\d{1,6}"
_RANGE = (
    rf"(?:(?:<=?|≤|>=?|≥) ?{_NUMBER}"
    rf"|{_NUMBER}(?: ?(?:[-‐‑‒–—−]{{1,2}}|\.\.|to) ?\d{{1,6}}(?![\dd])\+?"
    r"|\+| or (?:more|higher|above|less|lower|below))?)"
)
RANGES_PATTERN = rf"{_RANGE}(?:(?: ?[,/&] ?| or | and ){_RANGE}){{0,50}}"
_RANGES_CELL_PATTERN = re.compile(rf"[('#]?({RANGES_PATTERN}) ?[.):%]?", re.IGNORECASE | re.ASCII)
_DIE = r"\d{0,3}[dw](?:\d{1,4}|%)"
_DICE_PATTERN = re.compile(
    rf"(?<![\w^-])(?:dice: ?)?({_DIE}(?: ?[-+−] ?(?:{_DIE}|\d{{1,4}})){{0,8}})(?!\w)", re.IGNORECASE | re.ASCII
)


def parse_ranges(text: str) -> tuple[Range, ...]:
    """Return the ranges in `text`, or `()` if it contains anything else. "00" is 100 and "000" is 1,000.

    >>> parse_ranges("1–3, 7"), parse_ranges("96-00"), parse_ranges("wolves")
    (((1, 3), (7, 7)), ((96, 100),), ())
    """
    match = _RANGES_CELL_PATTERN.fullmatch(" ".join(text.split()))
    return tuple(map(_parse_range, re.findall(_RANGE, match[1].lower()))) if match else ()


def _parse_range(text: str) -> Range:
    numbers = re.findall(r"(?:^[-−]|(?<=[<>=≤≥])[-−])?\d+", text.replace(" ", ""))
    low, high = (int(number.replace("−", "-")) for number in (numbers[0], numbers[-1]))
    if high == 0 and (low > 0 or len(numbers[-1]) > 1):
        high = 10 ** len(numbers[-1])
        low = low or high
    if re.search(r"[<≤]|less|lower|below", text):
        return -UNBOUNDED, high - bool(re.match("<(?!=)", text))
    if re.search(r"[>≥+]|more|higher|above", text):
        return low + bool(re.match(">(?!=)", text)), UNBOUNDED
    return low, high


def split_dice(heading: str) -> tuple[str, str]:
    """Split `heading` into its dice expression ("" if there is none) and the remaining text.

    >>> split_dice("Moor (d12 + d8):"), split_dice("Moor")
    (('1d12+1d8', 'Moor'), ('', 'Moor'))
    """
    match = _DICE_PATTERN.search(heading)
    if not match:
        return "", heading.strip(" :")
    dice = re.sub(r"d%", "d100", match[1].lower().replace(" ", "").replace("w", "d").replace("−", "-"))
    dice = re.sub(r"^1(d(?:44|66|88|666))$", r"\1", re.sub(r"(?<!\d)d", "1d", dice))
    remainder = re.sub(
        r"\(\s*(?:roll)?\s*\)|\[\s*\]", "", heading[: match.start()] + heading[match.end() :], flags=re.I
    )
    return dice, " ".join(remainder.split()).strip(" :,.-–—|")


def list_totals(dice: str) -> list[int]:
    """Return the possible totals of `dice` in ascending order. Raise `UserError` if `dice` is invalid."""
    return list(count_outcomes(parse_dice(dice)))
