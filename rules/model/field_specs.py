"""Specifications of editable fields, from which the window builds its forms and table columns."""

import math
from collections.abc import Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from annotated_types import Interval

from maps.errors import UserError

_DEFAULT_BOUNDS = Interval(ge=-9999, le=9999)


def format_display_name(text: str) -> str:
    """Return `text` with its first character in upper case and with spaces instead of underscores."""
    return (text[:1].upper() + text[1:]).replace("_", " ")


class FieldSpec(NamedTuple):
    name: str
    value_type: type
    """One of `bool`, `int`, `float`, `str` and `tuple`. A tuple holds a subset of `choices`, or else lines of text."""
    choices: tuple[Any, ...] = ()
    minimum: float = 0
    maximum: float = 0
    is_optional: bool = False
    title: str = ""
    """The label. If it is empty, the label is derived from `name`."""
    group: str = ""
    """The heading under which a form lists the field."""
    hint: str = ""
    """The tooltip."""
    placeholder: str = ""
    choice_titles: tuple[str, ...] = ()
    """The display text of each of `choices`. If it is empty, the text is derived from the choices."""
    unset_title: str = ""
    """The display text of `None` in an optional field."""
    step: float = 1
    decimals: int = 2
    is_multiline: bool = False
    is_member_name: bool = False
    """Whether the value is the name of a member or "", so that the choices depend on the Company."""

    @property
    def label(self) -> str:
        return self.title or format_display_name(self.name)

    def get_choices_by_title(self) -> dict[str, Any]:
        """Return the permitted values by display text, starting with `None` if the field is optional."""
        titles = self.choice_titles or [format_display_name(str(choice)) for choice in self.choices]
        unset_option = {self.unset_title or "None": None} if self.is_optional else {}
        return unset_option | dict(zip(titles, self.choices, strict=True))

    def parse_number(self, text: str, current_value: float, maximum: float | None = None) -> float:
        """Parse `text` as a value of this field, or raise `UserError` if it is invalid or out of range.

        For a non-negative field, a leading "+" or "-" denotes a delta from `current_value`. The sum is clamped to the
        field's minimum and to `max(maximum, current_value)`, or to the field's maximum if `maximum` is `None`.

        >>> hp = FieldSpec("hp", int, minimum=0, maximum=99)
        >>> (*(hp.parse_number(text, 10) for text in ("7", "-3", "-30")), hp.parse_number("+5", 10, maximum=12))
        (7, 7, 0, 12)
        """
        text = text.strip().replace("−", "-")
        try:
            number = self.value_type(text)
        except ValueError:
            number = math.nan
        if text.startswith(("+", "-")) and self.minimum >= 0 and math.isfinite(number):
            number = min(
                max(current_value + number, self.minimum),
                self.maximum if maximum is None else max(maximum, current_value),
            )
        if not self.minimum <= number <= self.maximum:
            qualifier = "whole " if self.value_type is int else ""
            raise UserError(
                f"Type a {qualifier}number from {self.minimum:,} to {self.maximum:,}, or a change such as -2."
            )
        return self.value_type(number)  # type: ignore[no-any-return]


@cache
def get_field_specs(record_type: type) -> dict[str, FieldSpec]:
    """Return the specs of the scalar and choice fields of `record_type`, in order.

    Lists and nested records are omitted.
    """
    specs = (
        _build_field_spec(name, type_hint)
        for name, type_hint in get_type_hints(record_type, include_extras=True).items()
    )
    return {spec.name: spec for spec in specs if spec}


def select_field_specs(
    record_type: type | tuple[type, ...], titles: Mapping[str, str], group: str = ""
) -> list[FieldSpec]:
    """Return the specs of the fields of `record_type` that are listed in `titles`, assigned to `group`.

    `titles` maps field names to display titles. If `record_type` is a tuple, each field can belong to any of its types.
    """
    record_types = record_type if isinstance(record_type, tuple) else (record_type,)
    field_specs = {name: spec for source_type in record_types for name, spec in get_field_specs(source_type).items()}
    return [field_specs[name]._replace(title=title, group=group) for name, title in titles.items()]


def list_field_specs(record_type: type, titles: Mapping[str, str]) -> list[FieldSpec]:
    """Return all specs of `record_type`. `titles` maps field names to the titles that differ from the default."""
    return select_field_specs(record_type, dict.fromkeys(get_field_specs(record_type), "") | dict(titles))


def _build_field_spec(name: str, type_hint: Any) -> FieldSpec | None:
    is_optional = get_origin(type_hint) in (Union, UnionType) and NoneType in get_args(type_hint)
    type_hint, bounds = get_args(type_hint)[0] if is_optional else type_hint, _DEFAULT_BOUNDS
    if get_origin(type_hint) is Annotated:
        type_hint, *metadata = get_args(type_hint)
        bounds = next((item for item in metadata if isinstance(item, Interval)), bounds)
    if get_origin(type_hint) is Literal:
        return FieldSpec(name, str, get_args(type_hint), is_optional=is_optional)
    if type_hint not in (bool, int, float, str):
        return None
    minimum: Any = _DEFAULT_BOUNDS.ge if bounds.ge is None else bounds.ge
    maximum: Any = _DEFAULT_BOUNDS.le if bounds.le is None else bounds.le
    return FieldSpec(name, type_hint, (), minimum, maximum, is_optional)
