"""The preview of the next Travel Turn under the standing orders: its action, Pace and Check."""

from maps.model.terrain import WATER_KINDS
from rules.engine.context import StepContext
from rules.model import orders
from rules.model.events import Pace
from rules.model.summaries import TurnPreview
from rules.systems.errant import camp, event_die, pace, standing_orders
from rules.systems.errant.orders import Forage, Orient
from rules.systems.errant.settings import ErrantRules
from rules.systems.errant.standing_orders import RideOutStorm
from rules.systems.errant.state import ERRANT_STATE
from rules.travel import storms, vessels, weather
from rules.travel.movement import find_preferred_move_and_pace, get_intent_vessel, get_next_move_intent
from rules.travel.navigation import get_check_exemption


def build_turn_preview(context: StepContext) -> TurnPreview:
    if not context.company.living_members:
        return TurnPreview("None", "nobody is alive")
    if context.journey and context.journey.voyage_minutes is not None:
        return TurnPreview("Voyage", "it goes on to its end")
    action, reason = standing_orders.choose_action(context)
    if (
        context.afloat
        and weather.is_storm(context)
        and context.weather.storm_plan != "shore"
        and context.terrain_kind in WATER_KINDS
    ):
        action, reason = RideOutStorm(), "a storm"
    is_march = isinstance(action, orders.Peregrinate)
    event_dice = event_die.get_extra_event_dice(context, is_march)
    preview = TurnPreview(standing_orders.get_action_name(action), reason, event_dice=event_dice, is_march=is_march)
    vessel = vessels.get_current_vessel(context)
    if (
        vessel
        and isinstance(action, RideOutStorm)
        and context.weather.storm_plan != "oars"
        and vessels.get_sailing_modifiers(context, vessel)
    ):
        storm_pace = storms.get_storm_pace(context, vessel)
        return preview._replace(reason="", pace=storm_pace, check_exemption="under sail, a d6 sets the course")
    if vessel and context.wind == "becalmed" and not vessels.get_propulsion_modifiers(context, vessel):
        return preview._replace(check_exemption="becalmed, with nobody to row")
    move_pace, navigation = _preview_next_move(context)
    if action_check := _get_action_check(context, action):
        dv, _, probability = pace.evaluate_navigation_check(context, action_check[1])
        preview = preview._replace(action_check_text=f"DV {dv}, {probability:.0%} {action_check[0]}")
    if isinstance(navigation, str):
        return preview._replace(pace=move_pace, check_exemption=navigation)
    dv, modifiers, probability = pace.evaluate_navigation_check(context, navigation)
    return preview._replace(pace=move_pace, dv=dv, modifiers=modifiers, on_course_probability=probability)


def _preview_next_move(context: StepContext) -> tuple[Pace | None, pace.Modifiers | str]:
    """Return the next move's Pace, and either its DV modifiers or the reason why it needs no Check.

    Without a possible next move, return the Pace and modifiers for the terrain at the party's coordinate.
    """
    intent = get_next_move_intent(context)
    paced_move = (
        find_preferred_move_and_pace(
            context, intent.true_coordinate, get_intent_vessel(context, intent), intent.is_landing
        )
        if intent
        else None
    )
    if intent is None or paced_move is None:
        # Without a next move, use the terrain at the party's coordinate.
        vessel = vessels.get_current_vessel(context)
        kind = "shallows" if vessel and context.terrain_kind not in WATER_KINDS else context.terrain_kind
        return pace.compute_pace(context, kind, "", vessel), pace.get_navigation_modifiers(context, kind, vessel)
    move, move_pace = paced_move
    exemption = get_check_exemption(context, move, intent.planned_coordinate)
    if context.move_in_progress and context.move_in_progress.planned == intent.planned_coordinate:
        move_pace = (
            find_preferred_move_and_pace(
                context, context.move_in_progress.actual, get_intent_vessel(context, intent), True
            )
            or paced_move
        )[1]
        if not exemption and (
            context.move_in_progress.d6 or not context.rules.get_section(ErrantRules).navigation.every_turn
        ):
            exemption = "already made for this move"
    return move_pace, exemption or pace.get_move_modifiers(context, move)


def _get_action_check(context: StepContext, action: orders.Action) -> tuple[str, pace.Modifiers] | None:
    """Return the purpose and DV modifiers of the Check for a non-marching `action`, or `None` if it has none."""
    match action:
        case Forage():
            return "to find food", pace.get_navigation_modifiers(context, context.terrain_kind)
        case orders.MakeCamp() if not camp.has_suitable_campsite(context):
            return "to find a campsite", pace.get_navigation_modifiers(
                context, context.terrain_kind, includes_night=False
            )
        case Orient() if context.knows_lost:
            context.update_slot(ERRANT_STATE, is_oriented=True)
            return "to find their bearings", pace.get_navigation_modifiers(
                context, context.terrain_kind, vessels.get_current_vessel(context)
            )
    return None
