"""Test driver for Clocks & Duties. Its default duty rolls earn no points."""

from dataclasses import replace

from rules.event_text import format_event
from rules.systems.clocks.orders import RollDuties, Spend
from rules.systems.clocks.state import CLOCKS_SHEET, FORTRESS, get_clocks_sheet, get_duties, get_fortress
from tests.builders import parse_coordinates
from tests.rules.rules_driver import RulesDriver

MEMBER_BY_DUTY = {"navigating": "Aldith", "scouting": "Bram", "foraging": "Corvin", "handling": "Dunya"}


def build_duty_rolls(**points_by_duty):
    """Return scripted d20 results, keyed by roll purpose, that earn `points_by_duty` with a +5 bonus."""
    return {f"{duty.capitalize()}: {MEMBER_BY_DUTY[duty]}": 5 + 5 * count for duty, count in points_by_duty.items()}


DEFAULT_DAY_ROLLS = build_duty_rolls(**dict.fromkeys(MEMBER_BY_DUTY, 0)) | {"Weather": 7, "Today's weather": 7}


class ClocksDriver(RulesDriver):
    def preview_order(self, order, dice=None, use_default_rolls=True, **options):
        if not self.journal:
            self.update_state(rule_set_id="clocks")
        return super().preview_order(
            order, (DEFAULT_DAY_ROLLS if use_default_rolls else {}) | (dice or {}), use_default_rolls, **options
        )

    def update_sheets(self, *indices, **field_values):
        for index in indices or range(len(self.state.company.members)):
            self.update_member(
                index, sheets=CLOCKS_SHEET.merge_updates(self.state.company.members[index], **field_values)
            )
        return self

    def get_sheet_values(self, field):
        return [getattr(get_clocks_sheet(member), field) for member in self.state.company.members]

    def enable_fortress(self, **field_values):
        return self.set_slot(FORTRESS, replace(get_fortress(self.state), in_use=True, **field_values))

    def earn_points(self, **points_by_duty):
        return self.execute_order(RollDuties(), build_duty_rolls(**points_by_duty))

    def spend_points(self, purchase, target="", hex_numbers="", quantity=1, dice=None):
        return self.execute_order(
            Spend(purchase, target, tuple(parse_coordinates(self.world, hex_numbers)), quantity), dice
        )

    def get_points(self, duty):
        return get_duties(self.state).get_points(duty)

    def get_event_text(self, kind):
        event_text = format_event(self.get_event(kind), self.world)
        return f"{event_text.title}\n{event_text.detail}"
