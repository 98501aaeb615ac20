"""Tests of the migration that converts the dice and Paces of format 1 events from display text to structured values."""

import pytest

from app.storage.codec import get_adapter
from app.storage.migrations.transforms import convert_event
from maps.model.party_id import FIRST_PARTY
from rules.model.events import Event
from rules.roll_text import format_pace, format_roll


def migrate_event(**fields):
    return get_adapter(Event).validate_python(convert_event({"kind": "moved", "minute": 0, "map": "1", **fields}))


@pytest.mark.parametrize(
    ("stored_roll", "expected_text"),
    [
        (["k", "Reaction", "2d6", 7, 2, 12, [3, 4], [["gift", 1]], None, None], "2d6 = 7 [3 4] (gift +1), making 8"),
        (["k", "Die", "2d6, lowest", 3, 1, 6, [3, 4], [["fast", -1]], None, None], "2d6, lowest = 3 [3 4] (fast -1)"),
        (["k", "Navigation", "", 0, 0, 0, [], [], -2, 12], "DV -2, so certain"),
    ],
)
def test_migrated_roll_preserves_text_and_range(stored_roll, expected_text):
    [roll] = migrate_event(rolls=[stored_roll]).rolls
    assert format_roll(roll) == f"{stored_roll[1]}: {expected_text}"
    assert [roll.minimum, roll.maximum] == stored_roll[4:6]


def test_a_pace_description_is_split_into_distance_and_calculation():
    description = "16 ticks a day: Walking at Speed 4 makes 16"
    pace = migrate_event(pace=[2, 1, [], description]).pace
    assert (pace.daily_distance, str(pace), format_pace(pace)) == ("16 ticks", "16 ticks a day", description)


def test_migrated_event_is_assigned_to_first_party():
    assert convert_event({"kind": "time"})["party_id"] == FIRST_PARTY
