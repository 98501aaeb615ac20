from dataclasses import replace
from typing import get_args

import pytest

from maps.errors import UserError
from maps.model.coordinates import Coordinate, Position
from rules import roster
from rules.initial_state import create_initial_state
from rules.model.company import Condition, Member, VehicleKind, VesselKind
from rules.model.field_specs import FieldSpec, get_field_specs
from rules.model.state import Camp, DailyState
from rules.registry import load_rules
from rules.systems.clocks.state import get_clocks_sheet
from rules.systems.errant.load import get_overload_reason, is_suitably_mounted
from rules.systems.errant.state import ERRANT_SHEET, get_errant_sheet
from rules.systems.errant.voyage import compute_voyage_probabilities
from rules.travel.vessels import get_vessel_unusable_reason

RULES = load_rules()
START_POSITION, REMOTE_POSITION = Position("1", Coordinate(0, 0)), Position("1", Coordinate(3, 3))
INITIAL_STATE = create_initial_state(START_POSITION, 1)


def get_entity(state, name):
    return next(entity for entity in roster.list_entities(state.company) if entity.name == name)


def test_renaming_entity_updates_all_references():
    state = roster.assign_available_seats(RULES, roster.add_vehicle(RULES, INITIAL_STATE, "wagon"))
    state = replace(
        state, camp=Camp(watch=("Bram", "Dunya"), slept=("Draft horse",)), daily_state=DailyState(rested=("Bram",))
    )
    state = roster.set_sheet_field(
        RULES, replace(state, rule_set_id="clocks"), get_entity(state, "Dunya"), "helps", "Bram"
    )
    for old_name, new_name in (("Wagon", "Old Creak"), ("Bram", " Bram  the Bold "), ("Draft horse", "Dobbin")):
        state = roster.rename_entity(state, get_entity(state, old_name), new_name)
    assert (
        {member.rides for member in state.company.members} == {get_entity(state, "Dobbin").hitched_to} == {"Old Creak"}
    )
    assert state.camp == Camp(watch=("Bram the Bold", "Dunya"), slept=("Dobbin",))
    assert (*state.daily_state.rested, get_clocks_sheet(get_entity(state, "Dunya")).helps) == ("Bram the Bold",) * 2


@pytest.mark.parametrize("name", ["", "  ", "Dunya", "x" * 61])
def test_rename_rejects_blank_duplicate_and_long_names(name):
    with pytest.raises(UserError):
        roster.rename_entity(INITIAL_STATE, get_entity(INITIAL_STATE, "Bram"), name)


def test_removing_entity_clears_all_references():
    state = replace(
        roster.assign_available_seats(RULES, roster.add_vehicle(RULES, INITIAL_STATE, "wagon")),
        camp=Camp(watch=("Bram",)),
    )
    for name in ("Wagon", "Bram"):
        state = roster.remove_entity(state, get_entity(state, name))
    assert [member.rides for member in state.company.members] == [""] * 3
    assert (get_entity(state, "Draft horse").hitched_to, state.camp.watch) == ("", ())


def test_pathfinder_role_is_exclusive():
    state = roster.set_entity_field(RULES, INITIAL_STATE, get_entity(INITIAL_STATE, "Corvin"), "role", "pathfinder")
    assert [member.role for member in state.company.members] == ["company", "company", "pathfinder", "company"]


@pytest.mark.parametrize(
    ("field", "value", "expected_hp"), [("hp", 20, (20, 20)), ("hp", 4, (4, 13)), ("max_hp", 5, (5, 5))]
)
def test_hp_never_exceeds_maximum(field, value, expected_hp):
    sheet = get_errant_sheet(
        get_entity(
            roster.set_sheet_field(RULES, INITIAL_STATE, get_entity(INITIAL_STATE, "Bram"), field, value), "Bram"
        )
    )
    assert (sheet.hp, sheet.max_hp) == expected_hp


def test_revived_member_has_one_hp_and_exhaustion_below_limit():
    bram = get_entity(INITIAL_STATE, "Bram")
    state = roster.update_entity(
        INITIAL_STATE, bram, dead=True, sheets=ERRANT_SHEET.merge_updates(bram, hp=0, exhaustion=13)
    )
    bram = get_entity(roster.set_entity_field(RULES, state, get_entity(state, "Bram"), "dead", False), "Bram")
    assert (bram.dead, get_errant_sheet(bram).hp, get_errant_sheet(bram).exhaustion) == (False, 1, 12)


@pytest.mark.parametrize("kind", get_args(VesselKind))
def test_new_vessel_is_seaworthy(kind):
    company = roster.add_vessel(RULES, INITIAL_STATE, kind).company
    assert (get_vessel_unusable_reason(RULES, company, company.vessels[0]), company.vessels[0].left_at) == (
        None,
        START_POSITION,
    )


@pytest.mark.parametrize("kind", get_args(VehicleKind))
def test_new_vehicle_is_mobile(kind):
    assert get_overload_reason(RULES, roster.add_vehicle(RULES, INITIAL_STATE, kind).company) is None


def test_horses_are_added_only_for_walkers():
    company = roster.mount_all_members(RULES, roster.add_mount(RULES, INITIAL_STATE, "mule")).company
    assert len(company.mounts) == 4 and is_suitably_mounted(RULES, company, "plains", "")


def test_vehicle_relocation_includes_team():
    state = roster.add_vehicle(RULES, INITIAL_STATE, "cart")
    relocated_state = roster.relocate_asset(state, get_entity(state, "Cart"), REMOTE_POSITION)
    assert get_entity(relocated_state, "Draft horse").left_at == REMOTE_POSITION
    assert roster.relocate_asset(relocated_state, get_entity(relocated_state, "Cart"), START_POSITION) == state


def test_boarded_vessel_cannot_be_removed_or_relocated():
    state = roster.add_vessel(RULES, INITIAL_STATE, "raft")
    state = replace(roster.update_entity(state, get_entity(state, "Raft"), left_at=None), afloat=True)
    for edit in (roster.remove_entity, lambda *arguments: roster.relocate_asset(*arguments, REMOTE_POSITION)):
        with pytest.raises(UserError, match="aboard"):
            edit(state, get_entity(state, "Raft"))


def test_field_specs_derive_from_record_type():
    assert get_field_specs(Condition)["days"] == FieldSpec("days", int, (), 0, 9999, is_optional=True)
    assert get_field_specs(Member)["role"].choices == ("scout", "pathfinder", "company")
    assert "conditions" not in get_field_specs(Member)


@pytest.mark.parametrize("text", ["", "ten", "31", "2.5", "nan", "+", "9" * 5000])
def test_invalid_number_error_includes_bounds(text):
    with pytest.raises(UserError, match="0 to 30"):
        FieldSpec("phys", int, (), 0, 30).parse_number(text, 10)


@pytest.mark.parametrize(("modifier", "expected_counts"), [(0, (6, 15, 15)), (3, (21, 12, 3)), (-3, (0, 6, 30))])
def test_voyage_probabilities_match_2d6_distribution(modifier, expected_counts):
    assert compute_voyage_probabilities(RULES, modifier) == pytest.approx([count / 36 for count in expected_counts])
