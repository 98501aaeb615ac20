"""Tests that every event kind is declared once in the registry, and that unknown kinds are redacted as secret."""

import ast
from pathlib import Path
from typing import get_args

import pytest

import rules
from app.campaign.journal_query import CATEGORY_TITLES
from maps.model.coordinates import Coordinate
from maps.model.world import World
from rules import registry
from rules.engine.context import Addon
from rules.engine.event_type import EventType, JournalCategory
from rules.event_catalog import UNREADABLE_TITLE, list_category_kinds, list_event_tables
from rules.event_text import format_event
from rules.model.events import Event, Modifier, Roll
from rules.model.orders import SetTime
from rules.redaction import redact_event
from tests.builders import create_hex_world
from tests.rules.rules_driver import RulesDriver


def list_declared_kinds():
    return [kind for table in list_event_tables() for kind in table]


def create_event(kind, **data):
    return Event(kind, 0, "1", (Coordinate(1, 1),), (Coordinate(1, 1),), data)


def test_every_kind_is_declared_once_and_is_in_a_journal_filter():
    kinds = list_declared_kinds()
    assert len(kinds) == len(set(kinds))
    assert set(CATEGORY_TITLES) == set(get_args(JournalCategory))
    assert {kind for category in CATEGORY_TITLES for kind in list_category_kinds(category)} == set(kinds)


def test_every_recorded_kind_is_declared():
    recorded_kinds = {
        node.args[0].value
        for path in Path(rules.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call)
        and getattr(node.func, "attr", "") == "record_event"
        and isinstance(node.args[0], ast.Constant)
    }
    assert len(recorded_kinds) > 90
    assert recorded_kinds <= set(list_declared_kinds())


def test_an_unknown_kind_is_secret_and_unreadable():
    event = create_event("omen", sign="A comet")
    event_text = format_event(event, World())
    assert (redact_event(event), event_text.title, event_text.is_secret) == (None, UNREADABLE_TITLE, True)


def test_a_disabled_addon_still_formats_redacts_and_categorizes_its_events(monkeypatch):
    class OmenAddon(Addon):
        event_types = frozendict(omen=EventType("{sign}: {meaning}", ("encounters",), public_fields=("sign",)))

        def is_enabled(self, rules, state):
            return False

    monkeypatch.setattr(registry, "ADDONS", (*registry.ADDONS, OmenAddon()))
    event = create_event("omen", sign="A comet", meaning="war")
    assert format_event(event, World()).title == "A comet: war"
    assert redact_event(event).data == {"sign": "A comet"}
    assert redact_event(create_event("omen", sign="A comet", secret=True)) is None
    assert "omen" in list_category_kinds("encounters")


@pytest.mark.parametrize(("keep", "expected"), [("", ("2d6", 2, 12, 1)), ("highest", ("2d6, highest", 1, 6, 0))])
def test_roll_notation_range_and_bonus_are_derived_from_dice(keep, expected):
    roll = Roll("key", "Label", 2, 6, keep, 4, modifiers=(Modifier("slow", 1),))
    assert (roll.notation, roll.minimum, roll.maximum, roll.bonus) == expected


def test_event_and_redacted_copy_include_party_id():
    driver = RulesDriver(create_hex_world()).update_state(party_id="2")
    driver.execute_order(SetTime(2, 0))
    event = driver.get_event("time")
    assert (event.party_id, redact_event(event).party_id) == ("2", "2")
