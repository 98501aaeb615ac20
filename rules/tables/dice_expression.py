"""Parsing of dice expressions, and their exact distributions."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from maps.errors import UserError

MAX_DICE = 100
MAX_SIDES = 10_000
MAX_TABLE_TOTALS = 10_000
"""The limit on the range of totals that selects the rows of a table."""

_DIGIT_DICE = frozenset({"44", "66", "88", "666"})
_DICE = r"\d{0,9}d(?:\d{1,9}|%)"
_FACTOR = r"\s?[x×*]\s?\d{1,6}(?![\dd])"
DICE_PATTERN = re.compile(
    rf"(?<![\w.]){_DICE}(?:{_FACTOR})?(?:\s?[-+−]\s?{_DICE}(?:{_FACTOR})?){{0,9}}"
    rf"(?:\s?[-+−]\s?\d{{1,6}}(?![\dd])(?:{_FACTOR})?)?(?!\w)",
    re.IGNORECASE,
)
"""Matches a dice expression within text."""
_TERM_PATTERN = re.compile(r"([-+])(?:(\d{0,9})d(\d{1,9}|%)(?:x(\d{1,6}))?|(\d{1,6}))(?=[-+]|$)")
_PRODUCT_PATTERN = re.compile(r"(?:\((.+)\)|(.+[-+]\d+))x(\d{1,6})")
_NORMALIZATION = str.maketrans({"×": "x", "*": "x", "−": "-"})


class DiceTerm(NamedTuple):
    dice_count: int
    side_count: int
    factor: int = 1
    """The multiplier of the dice's sum. It is negative for subtracted dice."""


@dataclass(frozen=True, slots=True)
class DiceExpression:
    """The total `(sum of terms + constant) * multiplier`."""

    notation: str
    terms: tuple[DiceTerm, ...]
    constant: int = 0
    multiplier: int = 1

    @classmethod
    def from_dice(cls, dice_count: int, side_count: int) -> DiceExpression:
        return cls(f"{dice_count}d{side_count}", (DiceTerm(dice_count, side_count),))

    @property
    def is_plain(self) -> bool:
        """Whether the total is the sum of identical dice."""
        return len(self.terms) == 1 and (self.terms[0].factor, self.constant, self.multiplier) == (1, 0, 1)

    @property
    def side_counts(self) -> list[int]:
        """The number of sides of each die, in rolling order."""
        return [term.side_count for term in self.terms for _ in range(term.dice_count)]

    @property
    def minimum(self) -> int:
        return self._sum_terms([count * min(factor, factor * sides) for count, sides, factor in self.terms])

    @property
    def maximum(self) -> int:
        return self._sum_terms([count * max(factor, factor * sides) for count, sides, factor in self.terms])

    def compute_total(self, faces: Sequence[int]) -> int:
        """Return the total for `faces`, which correspond to `side_counts`."""
        factors = [term.factor for term in self.terms for _ in range(term.dice_count)]
        return self._sum_terms([factor * face for factor, face in zip(factors, faces, strict=True)])

    def _sum_terms(self, values: list[int]) -> int:
        return (sum(values) + self.constant) * self.multiplier


@lru_cache(maxsize=1024)
def parse_dice(text: str) -> DiceExpression:
    """Return the `DiceExpression` for `text`, or raise `UserError` if it is malformed or exceeds the limits.

    Without a dice count, d44, d66, d88 and d666 roll one die for each digit. A trailing multiplier applies to the whole
    sum.

    >>> [(dice.minimum, dice.maximum) for dice in map(parse_dice, ("d66", "d12 + d8", "d%", "2d6+1 x 10"))]
    [(11, 66), (2, 20), (1, 100), (30, 130)]
    """
    notation = "".join(text.lower().translate(_NORMALIZATION).split())
    product = _PRODUCT_PATTERN.fullmatch(notation) if len(notation) <= 200 else None
    signed_sum = "+" + ((product[1] or product[2]) if product else notation)
    matches = list(_TERM_PATTERN.finditer(signed_sum))
    if "".join(match[0] for match in matches) != signed_sum or not any(match[3] for match in matches):
        raise UserError(f"“{text[:30]}” is not a dice expression such as 2d6, d66, d100 or d12+d8.")
    terms = tuple(term for match in matches if match[3] for term in _parse_terms(match))
    constant = sum(int(match[1] + match[5]) for match in matches if match[5])
    multiplier = int(product[3]) if product else 1
    if (
        not multiplier
        or sum(term.dice_count for term in terms) > MAX_DICE
        or not all(count and factor and 1 <= sides <= MAX_SIDES for count, sides, factor in terms)
    ):
        raise UserError(f"{text[:30]} cannot be rolled. Use 1 to {MAX_DICE} dice of 1 to {MAX_SIDES:,} sides.")
    return DiceExpression(notation, terms, constant, multiplier)


def _parse_terms(match: re.Match[str]) -> list[DiceTerm]:
    sign, count, sides, factor_text, _ = match.groups()
    factor = int(sign + (factor_text or "1"))
    if not count and sides in _DIGIT_DICE:
        return [DiceTerm(1, int(sides[0]), factor * 10**power) for power in reversed(range(len(sides)))]
    return [DiceTerm(int(count or 1), 100 if sides == "%" else int(sides), factor)]


def is_enumerable(expression: DiceExpression) -> bool:
    """Return whether the totals of `expression`, ignoring its multiplier, span at most `MAX_TABLE_TOTALS` values."""
    return (expression.maximum - expression.minimum) // expression.multiplier < MAX_TABLE_TOTALS


@lru_cache(maxsize=64)
def count_outcomes(expression: DiceExpression) -> frozendict[int, int]:
    """Return the number of outcomes for each possible total of `expression`, in ascending order of total.

    Raise `UserError` if `expression` is not enumerable.
    """
    if not is_enumerable(expression):
        raise UserError(f"The totals of {expression.notation} span more than the limit of {MAX_TABLE_TOTALS:,}.")
    counts = Counter({expression.constant: 1})
    for dice_count, side_count, factor in expression.terms:
        term_counts, previous_counts, counts = _count_sums(dice_count, side_count), counts, Counter()
        for subtotal, previous_count in previous_counts.items():
            for dice_sum, term_count in enumerate(term_counts, dice_count):
                counts[subtotal + dice_sum * factor] += previous_count * term_count
    return frozendict({total * expression.multiplier: counts[total] for total in sorted(counts)})


def _count_sums(dice_count: int, side_count: int) -> list[int]:
    """Return the number of ways to roll each sum with `dice_count` dice of `side_count` sides.

    Index 0 is for the lowest sum, which is `dice_count`.
    """
    counts, padding = [1], [0] * (side_count - 1)
    for _ in range(dice_count):
        prefix_sums = [0, *accumulate([*padding, *counts, *padding])]
        counts = [high - low for low, high in zip(prefix_sums, prefix_sums[side_count:], strict=False)]
    return counts
