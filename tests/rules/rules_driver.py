"""Test driver that executes orders on a test map with scripted dice."""

from dataclasses import replace

from app.campaign.house_rule_tables import extract_house_rule_tables
from maps.model.coordinates import Position
from maps.model.world import FIRST_MAP_KEY
from rules.initial_state import create_initial_state
from rules.model.company import Vessel
from rules.model.orders import Depart, Proceed, Relocate
from rules.registry import load_rules
from rules.step import execute_party_order
from rules.systems.errant.state import ERRANT_SHEET, get_errant_sheet
from rules.tables.assignments import TableAssignment
from rules.tables.library import TableLibrary
from rules.tables.model import RandomTable, TableRow
from rules.travel.planning import preview_next_turn
from tests.builders import create_hex_world, parse_coordinate, parse_coordinates

NO_EVENT_ROLLS = {"Event Die": 6, "Navigation": 12, "Campsite": 12, "Wind": 7}
"""Roll results that cause no event or failed Check for the starting party."""


class RulesDriver:
    def __init__(self, world=None, start_number="0505", seed=1, rules=None):
        self.world = world or create_hex_world()
        self.map = self.world.maps[FIRST_MAP_KEY]
        settings, library = extract_house_rule_tables(rules or {})
        self.rules = load_rules(settings).replace_table_library(library)
        self.state = create_initial_state(self.get_position(start_number), seed)
        self.journal = []
        self.execute_order(Relocate(self.state.position))

    def get_position(self, number):
        return Position(FIRST_MAP_KEY, parse_coordinate(self.world, number))

    def preview_order(self, order, dice=None, use_default_rolls=True, **options):
        return execute_party_order(
            self.world,
            self.rules,
            self.state,
            order,
            (NO_EVENT_ROLLS if use_default_rolls else {}) | (dice or {}),
            **options,
        )

    def execute_order(self, order, dice=None, use_default_rolls=True, **options):
        result = self.preview_order(order, dice, use_default_rolls, **options)
        self.state, self.events, self.stop = result.state, result.events, result.stop
        self.world.apply_changes(result.changes)
        self.journal += result.events
        return self

    def start_journey(self, goal, via="", **options):
        return self.execute_order(
            Depart(parse_coordinate(self.world, goal), tuple(parse_coordinates(self.world, via)), **options)
        )

    def advance_journey(self, dice=None, step_count=1):
        for _ in range(step_count):
            self.execute_order(Proceed(), dice)
        return self

    def run_until_stop(self, use_default_rolls=True, dice=None):
        while self.state.has_journey:
            self.execute_order(Proceed(), dice, use_default_rolls, is_unattended=True)
            if self.stop:
                break
        return self

    def update_state(self, **field_values):
        self.state = replace(self.state, **field_values)
        return self

    def update_standing_orders(self, **field_values):
        for rule_set in self.rules.rule_sets.values():
            names = rule_set.get_standing_orders(self.state).keys() & field_values.keys()
            self.state = rule_set.update_standing_orders(self.state, **{name: field_values.pop(name) for name in names})
        assert not field_values, f"Unknown standing orders: {field_values}"
        return self

    def add_table(self, name, row_texts, target=None, **scope):
        """Add or replace a table of equally likely rows, and assign it to `target` if given."""
        library = self.rules.table_library
        tables = [*library.custom_tables.values(), RandomTable(name, tuple(map(TableRow, row_texts)))]
        assignments = [
            *library.custom_assignments.values(),
            *([TableAssignment(name, target, **scope)] if target else []),
        ]
        self.rules = self.rules.replace_table_library(TableLibrary(tables, assignments))
        return self

    def set_slot(self, slot, value):
        return self.update_state(extensions=slot.replace_value(self.state, value).extensions)

    def update_company(self, **field_values):
        return self.update_state(company=replace(self.state.company, **field_values))

    def update_member(self, index, **field_values):
        members = list(self.state.company.members)
        members[index] = replace(members[index], **field_values)
        return self.update_company(members=tuple(members))

    def update_sheets(self, *indices, **field_values):
        for index in indices or range(len(self.state.company.members)):
            self.update_member(
                index, sheets=ERRANT_SHEET.merge_updates(self.state.company.members[index], **field_values)
            )
        return self

    def board_vessel(self, kind, **crew):
        return self.update_company(vessels=(Vessel("Gull", kind, **crew),)).update_state(afloat=True)

    def get_sheet_values(self, field):
        return [getattr(get_errant_sheet(member), field) for member in self.state.company.members]

    def get_event(self, kind):
        (matching_event,) = (event for event in self.events if event.kind == kind)
        return matching_event

    def get_roll(self, key):
        (matching_roll,) = (roll for event in self.events for roll in event.rolls if roll.key == key)
        return matching_roll

    @property
    def event_kinds(self):
        return [event.kind for event in self.events]

    @property
    def hex_numbers(self):
        """The printed numbers of the party's true and believed coordinates."""
        return self.map.format_coordinate(self.state.position.coordinate), self.map.format_coordinate(
            self.state.believed_coordinate
        )

    @property
    def turn_preview(self):
        return preview_next_turn(self.world, self.rules, self.state)


def build_party_rolls(purpose, result):
    """Return scripted dice that set every starting member's roll for `purpose` to `result`."""
    return {f"{purpose}: {name}": result for name in ("Aldith", "Bram", "Corvin", "Dunya")}
