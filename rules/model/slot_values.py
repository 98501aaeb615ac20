"""The stored form of the values that rule sets and add-ons keep in the shared model."""

from functools import cache
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, TypeAdapter, ValidationInfo


def _validate_slot_values(values: object, info: ValidationInfo) -> frozendict[str, Any]:
    """Validate `values` and return them as a `frozendict`.

    `info.context` must map the field names "extensions" and "sheets" to their `TypeAdapter`.
    """
    adapters: Any = info.context
    return frozendict(adapters[info.field_name or "extensions"].validate_python(values, extra="forbid"))


@cache
def _get_type_adapter(record_type: type) -> TypeAdapter[Any]:
    return TypeAdapter(record_type)


def _dump_slot_values(values: frozendict[str, Any]) -> dict[str, Any]:
    return {
        slot_id: _get_type_adapter(value.__class__).dump_python(value, mode="json") for slot_id, value in values.items()
    }


SlotValues = Annotated[frozendict[str, Any], PlainValidator(_validate_slot_values), PlainSerializer(_dump_slot_values)]
"""Frozen dataclass instances by slot ID."""
NO_SLOT_VALUES: SlotValues = frozendict()
