"""A definition's sheet fields, standing orders, actions, dials and Turn preview, as the window needs them."""

from rules.model import orders
from rules.model.action_specs import ActionSpec
from rules.model.field_specs import FieldSpec, select_field_specs
from rules.model.state import ScopedState, StandingOrders
from rules.model.summaries import ClockDisplay, TurnPreview
from rules.systems.generic import navigation, schedule, turn
from rules.systems.generic.definition import Definition, RuleScope
from rules.systems.generic.state import PARTY_VALUES, Counter, PerformAction
from rules.travel.navigation import get_check_exemption

_MAX_DIAL_SEGMENTS = 24
_MAX_SUMMARY_COLUMNS = 5


def list_visible_counters(definition: Definition, is_per_member: bool) -> list[Counter]:
    counters = definition.counters.values()
    return [counter for counter in counters if counter.is_per_member == is_per_member and not counter.is_hidden]


def build_counter_field(counter: Counter, group: str = "") -> FieldSpec:
    return FieldSpec(
        counter.name, int, (), counter.minimum, counter.maximum, title=counter.title, group=group, hint=counter.hint
    )


def build_summary_headings(definition: Definition) -> dict[str, str]:
    shortage_counters = [supply.shortage_days for supply in definition.supplies]
    counters = [counter for counter in list_visible_counters(definition, True) if counter not in shortage_counters]
    return {counter.name: counter.short_title or counter.title for counter in counters[:_MAX_SUMMARY_COLUMNS]}


def build_standing_order_fields(definition: Definition) -> list[FieldSpec]:
    supply_titles = {"pool_food": "Share supplies", "restock": "Restock in settlements"} if definition.supplies else {}
    return [
        *(option.spec for option in definition.options.values()),
        *select_field_specs(StandingOrders, supply_titles, "Supplies"),
        *(build_counter_field(counter, "Counters") for counter in list_visible_counters(definition, False)),
    ]


def build_actions(scope: RuleScope) -> list[ActionSpec]:
    travel_hint = "Travel now: on with the journey, or else towards the selected spot"
    return [
        ActionSpec("peregrinate", "Travel", orders.Peregrinate(), travel_hint, button_title="Travel"),
        *(
            ActionSpec(
                f"do_{action.id}",
                action.title,
                PerformAction(action.id),
                action.hint,
                button_title=action.title,
                unavailable_reason=schedule.get_action_block_reason(scope, action),
            )
            for action in scope.definition.actions.values()
        ),
        ActionSpec("make_camp", "Make camp", orders.MakeCamp(), "Camp for the rest of the watch", button_title="Camp"),
    ]


def build_clock_displays(definition: Definition, state: ScopedState) -> tuple[ClockDisplay, ...]:
    """Return a `ClockDisplay` for each visible party counter with a range from 0 to at most `_MAX_DIAL_SEGMENTS`."""
    numbers = PARTY_VALUES.get_value(state).numbers
    return tuple(
        ClockDisplay(counter.title, value, counter.maximum, f"{value}/{counter.maximum}", counter.is_secret)
        for counter in list_visible_counters(definition, False)
        if counter.minimum == 0 < counter.maximum <= _MAX_DIAL_SEGMENTS
        for value in [counter.clamp_value(numbers.get(counter.key, counter.start))]
    )


def build_turn_preview(scope: RuleScope) -> TurnPreview:
    context, lost_rules = scope.context, scope.definition.lost
    if not scope.members:
        return TurnPreview("None", "nobody is alive")
    if context.journey:
        activity = turn.choose_standing_activity(scope)
    else:
        activity = schedule.choose_activity(scope, True, turn.get_next_vessel(scope))
    move, vessel = turn.find_next_move(scope), turn.get_next_vessel(scope)
    if move:
        navigation.select_move(scope, move)
        pace = context.rule_set.get_pace(context, move.kind, move.way_mode, scope.current_vessel)
    else:
        pace = context.rule_set.get_pace(context, "shallows" if vessel else context.terrain_kind, "", vessel)
    preview = TurnPreview(turn.get_activity_title(activity), activity.reason, pace, is_march=activity.name == "travel")
    if lost_rules is None:
        return preview
    if exemption := get_check_exemption(context, move, move.coordinate) if move else "":
        return preview._replace(check_exemption=exemption)
    if lost_rules.frequency != "hex" and navigation.get_check_key(scope, lost_rules) in scope.daily.completed_keys:
        return preview._replace(check_exemption=f"already made for this {lost_rules.frequency}")
    probability = 1 - navigation.compute_lost_probability(scope)
    return preview._replace(on_course_probability=probability, cost_text="right course")
