"""Tests of copying frozen records with replaced fields."""

from dataclasses import dataclass

from rules.model.frozen import replace


@dataclass(frozen=True, slots=True)
class Lantern:
    fuel: tuple[int, ...] = (1, 2)


def test_replace_supports_record_with_one_field():
    assert replace(Lantern()) == Lantern((1, 2))
    assert replace(Lantern(), fuel=(3,)) == Lantern((3,))
