"""Tests that orders and edits cannot exceed a vessel's capacity."""

import pytest

from maps.errors import UserError
from rules import roster
from rules.model.company import Mount, Vehicle, Vessel
from rules.model.orders import Embark, Relocate, TakeAlong
from rules.travel.vessels import validate_vessel_capacity
from tests.builders import create_hex_world, paint_terrain
from tests.rules.rules_driver import RulesDriver


def create_game():
    """Return a game with the default Company and two canoes at its position, next to a lake."""
    world = create_hex_world()
    paint_terrain(world, "Lake", "0506 0507")
    game = RulesDriver(world)
    return game.update_company(vessels=(Vessel("Gull", "canoe", 2, left_at=game.state.position),))


@pytest.mark.parametrize(
    ("field", "asset_class", "expected_message"),
    [("mounts", Mount, "room for 4, and those going aboard need 6"), ("vehicles", Vehicle, "cannot go on the water")],
)
def test_take_along_order_is_rejected_when_canoes_are_full(field, asset_class, expected_message):
    game = create_game().execute_order(Embark())
    game.update_company(**{field: (asset_class("Extra", left_at=game.state.position),)})
    with pytest.raises(UserError, match=expected_message):
        game.execute_order(TakeAlong("Extra"))


def test_relocation_onto_water_does_not_exceed_canoe_capacity():
    game = create_game().update_company(mounts=(Mount("Dobbin"),))
    with pytest.raises(UserError, match="room for 4"):
        game.execute_order(Relocate(game.get_position("0506")))


def test_a_mount_cannot_be_split_between_two_canoes():
    game = create_game()
    game.update_company(members=game.state.company.members[:2], mounts=(Mount("Dobbin"),))
    with pytest.raises(UserError, match="room for 0 mounts"):
        game.execute_order(Embark())


def test_raft_capacity_is_four_members_and_three_mounts():
    game = create_game().board_vessel("raft")
    game.update_company(mounts=tuple(Mount(name, left_at=game.state.position) for name in "ABCD"))
    game.execute_order(TakeAlong("A")).execute_order(TakeAlong("B")).execute_order(TakeAlong("C"))
    with pytest.raises(UserError, match="room for 10, and those going aboard need 12"):
        game.execute_order(TakeAlong("D"))


@pytest.mark.parametrize(
    "change", [{"passengers": 1}, {"oarsmen": 1}, {"sailors": 1}, {"infantry": 1}, {"cavalry": 1}, {"count": 1}]
)
def test_edit_exceeding_boarded_vessel_capacity_raises_user_error(change):
    game = create_game().execute_order(Embark())
    edited_state = roster.update_entity(game.state, game.state.company.vessels[0], **change)
    with pytest.raises(UserError, match="Gull has room for"):
        validate_vessel_capacity(game.rules, game.state, edited_state)


def test_overloaded_vessel_allows_unloading_but_not_loading():
    game = create_game().execute_order(Embark()).update_company(mounts=(Mount("A"), Mount("B")))
    validate_vessel_capacity(game.rules, game.state, roster.remove_entity(game.state, game.state.company.mounts[0]))
    with pytest.raises(UserError, match="need 9"):
        validate_vessel_capacity(game.rules, game.state, roster.add_member(game.state))
