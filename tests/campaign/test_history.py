from contextlib import closing

import pytest

from app.campaign.campaign import Campaign
from app.storage.campaign_file import ConcurrentModificationError
from maps.errors import UserError
from maps.model.changes import WORLD_SCOPE, LayerChange, RecordChange
from maps.model.records import ExplorationLevel
from rules.model.orders import Depart, Proceed
from tests.builders import EXPLORATION, parse_coordinate, parse_coordinates
from tests.campaigns import snapshot_campaign


def play_journey(campaign, goal_number, turn_count=8):
    campaign.execute_order("Journey", Depart(parse_coordinate(campaign.world, goal_number)))
    for _ in range(turn_count):
        campaign.execute_order("Journey", Proceed(), merge_with_previous=True)


def read_saved_snapshot(campaign):
    with closing(Campaign(campaign.path)) as reopened_campaign:
        return snapshot_campaign(reopened_campaign)


def build_reveal_changes(campaign, hex_numbers):
    return [
        LayerChange.from_coordinates(
            "1", EXPLORATION, parse_coordinates(campaign.world, hex_numbers), int(ExplorationLevel.SEEN)
        )
    ]


def test_undo_reverts_entire_journey_and_redo_restores_rolls(campaign):
    initial_snapshot = snapshot_campaign(campaign)
    play_journey(campaign, "1305")
    final_snapshot = snapshot_campaign(campaign)
    assert final_snapshot != initial_snapshot
    assert read_saved_snapshot(campaign) == final_snapshot
    campaign.undo_changes()
    assert snapshot_campaign(campaign) == read_saved_snapshot(campaign) == initial_snapshot
    campaign.redo_changes()
    assert snapshot_campaign(campaign) == read_saved_snapshot(campaign) == final_snapshot


def test_journey_repeated_after_undo_has_same_rolls(campaign):
    play_journey(campaign, "1305")
    final_snapshot = snapshot_campaign(campaign)
    campaign.undo_changes()
    play_journey(campaign, "1305")
    assert snapshot_campaign(campaign) == final_snapshot
    assert campaign.redo_entry is None


def test_single_entry_undo_reverts_one_turn(campaign):
    play_journey(campaign, "1305", turn_count=3)
    initial_snapshot = snapshot_campaign(campaign)
    campaign.execute_order("Journey", Proceed(), merge_with_previous=True)
    campaign.undo_changes(entire_group=False)
    assert snapshot_campaign(campaign) == initial_snapshot


def test_history_persists_after_reopening(campaign):
    initial_snapshot = snapshot_campaign(campaign)
    play_journey(campaign, "1305")
    with closing(Campaign(campaign.path)) as reopened_campaign:
        reopened_campaign.undo_changes()
        assert snapshot_campaign(reopened_campaign) == initial_snapshot


def test_staged_changes_are_visible_but_not_saved(campaign):
    initial_snapshot = snapshot_campaign(campaign)
    campaign.stage_changes(build_reveal_changes(campaign, "0909"))
    campaign.stage_changes(build_reveal_changes(campaign, "0910"))
    assert parse_coordinate(campaign.world, "0910") in campaign.get_player_map("1").map
    assert read_saved_snapshot(campaign) == initial_snapshot
    campaign.discard_changes()
    assert snapshot_campaign(campaign) == initial_snapshot


def test_overrule_changes_one_roll_within_same_undo_group(campaign):
    initial_snapshot = snapshot_campaign(campaign)
    play_journey(campaign, "1305", turn_count=1)
    rolls = {roll.key: roll for entry in campaign.recent_entries for roll in entry.event.rolls}
    check = next(roll for roll in rolls.values() if roll.dv is not None)
    campaign.overrule_last_step({check.key: 20 if check.is_success else 10})
    new_rolls = {roll.key: roll for entry in campaign.recent_entries for roll in entry.event.rolls}
    assert new_rolls[check.key].is_success != check.is_success
    assert all(new_rolls[key] == rolls[key] for key in new_rolls.keys() & rolls.keys() - {check.key})
    assert read_saved_snapshot(campaign) == snapshot_campaign(campaign)
    campaign.undo_changes()
    assert snapshot_campaign(campaign) == read_saved_snapshot(campaign) == initial_snapshot


@pytest.mark.parametrize("case", ["erase the party's hex", "a wrong house rule"])
def test_rejected_transaction_changes_nothing(campaign, case):
    initial_snapshot, rules = snapshot_campaign(campaign), campaign.rules
    change = LayerChange.from_coordinates("1", "terrain", [campaign.state.position.coordinate], 0)
    if case == "a wrong house rule":
        change = RecordChange(WORLD_SCOPE, "house_rules", "lost_style", "sideways")
    with pytest.raises(UserError):
        campaign.apply_changes("Bad", [*build_reveal_changes(campaign, "0909"), change])
    assert (snapshot_campaign(campaign), campaign.rules) == (initial_snapshot, rules)


def test_concurrent_write_is_rejected_and_reloads(campaign):
    with closing(Campaign(campaign.path)) as other_campaign:
        play_journey(other_campaign, "1305")
        expected = snapshot_campaign(other_campaign)
    with pytest.raises(ConcurrentModificationError):
        campaign.apply_changes("Reveal", build_reveal_changes(campaign, "0909"))
    assert snapshot_campaign(campaign) == read_saved_snapshot(campaign) == expected
