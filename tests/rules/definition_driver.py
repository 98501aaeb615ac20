"""Test driver for rule sets that are defined in TOML."""

import re
from dataclasses import replace
from pathlib import Path

from maps.model.changes import WORLD_SCOPE, RecordChange
from maps.model.world import FIRST_MAP_KEY
from rules.catalog import compile_rule_set, list_shipped_ids, read_shipped_definition
from rules.engine.context import StepContext
from rules.event_text import format_event
from rules.model.orders import ChangeRules, Proceed
from rules.registry import attach_definitions
from rules.travel.planning import estimate_journey
from tests.builders import create_hex_world
from tests.rules.rules_driver import RulesDriver

MANUAL_TEXT = (Path(__file__).parents[2] / "docs" / "rule-set-format.md").read_text(encoding="utf-8")
MANUAL_EXAMPLES = re.findall(r"```toml\n(.*?)```", MANUAL_TEXT, re.DOTALL)
_COMMON_ROLLS = {"Weather": 1, "Event die": 6, "Event die #2": 6, "Wind": 7, "Current, amount": 3}
LUCKY_ROLLS = {
    "bx": _COMMON_ROLLS | {"Navigation": 6, "Encounter check": 6, "Foraging": 6},
    "5e": {"Navigation": 20, "Encounter check": 1},
    "cairn": _COMMON_ROLLS | {"Navigation": 6},
    "wwn": {"Encounter check": 6, "Encounter check #2": 6},
}
"""By rule set ID, the roll results that cause no incident."""


class DefinitionDriver(RulesDriver):
    """Plays `source`, which is the ID of a shipped definition or TOML text, with lucky dice unless told otherwise."""

    def __init__(self, source, world=None, start_number="0105", **options):
        super().__init__(world or create_hex_world(40, 9), start_number, **options)
        text = read_shipped_definition(source) if source in list_shipped_ids() else source
        self.rule_set = compile_rule_set(text)
        self.rules = attach_definitions(self.rules, {self.rule_set.id: text})
        self.execute_order(ChangeRules(self.rule_set.id))

    def preview_order(self, order, dice=None, use_default_rolls=True, **options):
        lucky_rolls = LUCKY_ROLLS.get(self.state.rule_set_id, {}) if use_default_rolls else {}
        return super().preview_order(order, lucky_rolls | (dice or {}), False, **options)

    def set_scale(self, size, unit="miles"):
        info = replace(self.map.info, scale=float(size), unit=unit)
        self.world.apply_change(RecordChange(WORLD_SCOPE, "maps", FIRST_MAP_KEY, info))
        return self

    def update_standing_orders(self, **field_values):
        self.state = self.rule_set.update_standing_orders(self.state, **field_values)
        return self

    def update_sheets(self, *indices, **field_values):
        for index in indices or range(len(self.state.company.members)):
            member = self.state.company.members[index]
            self.update_member(index, sheets=self.rule_set.sheet_slot.merge_updates(member, **field_values))
        return self

    def get_sheet_values(self, field):
        return [getattr(self.rule_set.sheet_slot.get_sheet(member), field) for member in self.state.company.members]

    def play_days(self, day_count, dice=None):
        """Follow the standing orders until `day_count` dawns have passed."""
        end_minute = ((self.state.elapsed_minutes - 360) // 1440 + day_count) * 1440 + 360
        while self.state.elapsed_minutes < end_minute:
            self.execute_order(Proceed(), dice, is_unattended=True)
        return self

    def estimate_journey(self):
        return estimate_journey(self.world, self.rules, self.state, self.state.journey.moves)

    @property
    def context(self):
        return StepContext(self.world, self.rules, self.state)

    @property
    def miles_travelled(self):
        """The distance covered so far on a map of six-mile hexes."""
        return 6 * (sum(event.kind == "moved" for event in self.journal) + self.state.progress)

    @property
    def journal_titles(self):
        return [format_event(event, self.world).title for event in self.journal]

    def list_rolls(self, label):
        return [roll for event in self.journal for roll in event.rolls if roll.label == label]
