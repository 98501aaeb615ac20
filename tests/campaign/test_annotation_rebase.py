"""Tests of overriding a step's rolls after annotations have been written."""

import sqlite3
from contextlib import closing

import pytest

from app.campaign.annotations import add_encounter_marker, get_annotation, record_outcome, update_annotation
from app.campaign.campaign import Campaign
from app.campaign.journal_query import list_last_rolls
from app.storage.history import History
from app.storage.records import ANNOTATIONS_TABLE, EncounterOutcome, JournalAnnotation, MemberDamage
from maps.errors import UserError
from maps.model.changes import RecordChange
from maps.model.records import Marker
from rules.model.orders import Rest
from tests.builders import create_hex_world
from tests.campaigns import open_campaign, snapshot_campaign

ENCOUNTER_FACE, UNEVENTFUL_FACE = 1, 6


@pytest.fixture
def campaign(tmp_path):
    with closing(open_campaign(tmp_path / "a.hexwend", create_hex_world(), "0505")) as campaign:
        campaign.execute_order("Rest", Rest(), {"Event Die": ENCOUNTER_FACE, "Reaction": 2})
        yield campaign


def find_encounter(campaign):
    return campaign.read_journal(1, kinds=("encounter",))[0]


def get_first_member_hp(campaign):
    character_rules = campaign.rules.get_rule_set("errant").character_rules
    return character_rules.get_hit_points(campaign.state.company.members[0])[0]


def record_fight(campaign, damage):
    outcome = EncounterOutcome("fought", (MemberDamage(campaign.state.company.members[0].name, damage),))
    record_outcome(campaign, find_encounter(campaign).id, outcome, "Bram lost a boot.", is_shared=False)


def annotate_encounter(campaign):
    entry = find_encounter(campaign)
    record_fight(campaign, 2)
    add_encounter_marker(campaign, entry.id, entry.event)
    update_annotation(campaign, "Show", entry.id, is_shown=True, public_name="grey shapes")


def test_new_result_keeps_note_and_reverts_damage_marker_and_public_name(campaign):
    initial_hp = get_first_member_hp(campaign)
    annotate_encounter(campaign)
    assert (get_first_member_hp(campaign), len(campaign.map.markers)) == (initial_hp - 2, 1)
    assert "Event Die" in [roll.key for roll in list_last_rolls(campaign)]
    campaign.overrule_last_step({"Event Die": UNEVENTFUL_FACE})
    assert (get_first_member_hp(campaign), len(campaign.map.markers)) == (initial_hp, 0)
    ((key, annotation),) = campaign.records[ANNOTATIONS_TABLE].items()
    assert annotation == JournalAnnotation("Bram lost a boot.")
    assert int(key) in [entry.id for entry in campaign.recent_entries]


def test_new_reaction_keeps_annotation_damage_and_marker(campaign):
    annotate_encounter(campaign)
    old_entry, expected_hp = find_encounter(campaign), get_first_member_hp(campaign)
    expected_annotation = get_annotation(campaign, old_entry.id)
    for total in (7, 12):
        campaign.overrule_last_step({"Reaction": total})
    assert find_encounter(campaign).event.data["reaction"] != old_entry.event.data["reaction"]
    assert get_annotation(campaign, find_encounter(campaign).id) == expected_annotation
    assert (get_first_member_hp(campaign), len(campaign.map.markers)) == (expected_hp, 1)


def test_outcome_of_earlier_step_is_retained(campaign):
    campaign.execute_order("Rest", Rest(), {"Event Die": UNEVENTFUL_FACE})
    annotate_encounter(campaign)
    expected_snapshot = snapshot_campaign(campaign)
    campaign.overrule_last_step({"Event Die": UNEVENTFUL_FACE})
    assert snapshot_campaign(campaign) == expected_snapshot


@pytest.mark.parametrize("answers", [{"Event Die": UNEVENTFUL_FACE}, {"Reaction": 12}])
def test_override_is_saved_undone_and_redone(campaign, answers):
    campaign.undo_changes()
    initial_snapshot = snapshot_campaign(campaign)
    campaign.redo_changes()
    annotate_encounter(campaign)
    campaign.overrule_last_step(answers)
    final_snapshot = snapshot_campaign(campaign)
    with closing(Campaign(campaign.path)) as reopened_campaign:
        assert snapshot_campaign(reopened_campaign) == final_snapshot
    campaign.undo_changes()
    campaign.undo_changes()
    assert snapshot_campaign(campaign) == initial_snapshot
    campaign.redo_changes()
    campaign.redo_changes()
    assert (snapshot_campaign(campaign), campaign.redo_entry) == (final_snapshot, None)


def test_failed_write_of_annotations_changes_nothing(campaign, monkeypatch):
    annotate_encounter(campaign)
    expected_snapshot, add_entry = snapshot_campaign(campaign), History.add_entry

    def fail_without_events(history, label, inverse_changes, events, *arguments):
        if not events:
            raise sqlite3.OperationalError("disk I/O error")
        return add_entry(history, label, inverse_changes, events, *arguments)

    monkeypatch.setattr(History, "add_entry", fail_without_events)
    with pytest.raises(UserError):
        campaign.overrule_last_step({"Reaction": 12})
    assert snapshot_campaign(campaign) == expected_snapshot
    with closing(Campaign(campaign.path)) as reopened_campaign:
        assert snapshot_campaign(reopened_campaign) == expected_snapshot


def test_map_edit_blocks_override(campaign):
    marker = Marker(campaign.state.position.coordinate, "Rival")
    campaign.apply_changes("Add a marker", [RecordChange(campaign.map.key, "markers", "9", marker)])
    record_fight(campaign, 1)
    with pytest.raises(UserError, match="something else"):
        campaign.overrule_last_step({"Reaction": 12})


def test_corrected_damage_restores_only_lost_hp(campaign):
    record_fight(campaign, 1)
    expected_hp = get_first_member_hp(campaign)
    record_fight(campaign, 500)
    assert get_first_member_hp(campaign) == 0
    record_fight(campaign, 1)
    assert get_first_member_hp(campaign) == expected_hp
