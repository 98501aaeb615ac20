"""Copying and removal of the values that a party stores for one definition."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rules.model.slot_values import SlotValues
from rules.model.state import PartyState
from rules.systems.generic.definition import Definition
from rules.systems.generic.state import GenericOptions, GenericValues


def get_sheet_id(definition: Definition) -> str:
    """Return the prefix of the storage keys of `definition`. Several definitions can share a prefix."""
    return str(definition.document.get("sheet_id", definition.id)).strip()


def replace_stored_values(party: PartyState, sheet_id: str, source_sheet_id: str | None) -> PartyState:
    """Return `party` with the values stored under `sheet_id` replaced by those under `source_sheet_id`.

    If `source_sheet_id` is `None`, the values are removed.
    """

    def replace_values(values: Mapping[str, Any]) -> frozendict[str, Any]:
        items = [(*key.split(".", 1), value) for key, value in values.items() if "." in key]
        return frozendict(
            {f"{owner_id}.{name}": value for owner_id, name, value in items if owner_id != sheet_id}
            | {f"{sheet_id}.{name}": value for owner_id, name, value in items if owner_id == source_sheet_id}
        )

    def replace_record(record: object) -> object:
        match record:
            case GenericValues(numbers):
                return GenericValues(replace_values(numbers))
            case GenericOptions(values):
                return GenericOptions(replace_values(values))
        return record

    def replace_slots(slots: SlotValues) -> SlotValues:
        return frozendict({slot_id: replace_record(record) for slot_id, record in slots.items()})

    members = tuple(replace(member, sheets=replace_slots(member.sheets)) for member in party.company.members)
    return replace(party, company=replace(party.company, members=members), extensions=replace_slots(party.extensions))
