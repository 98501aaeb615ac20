"""Rule queries and order submission that several features share."""

from app.campaign.campaign import Campaign
from app.ui.framework.context import FeatureContext
from app.ui.framework.view_model import CampaignViewModel
from rules.engine.context import StepContext
from rules.event_catalog import get_event_type
from rules.event_text import format_event
from rules.model import orders


def create_step_context(campaign: Campaign) -> StepContext:
    """Return a context for read-only queries about the party's current state."""
    return StepContext(campaign.world, campaign.rules, campaign.state)


def has_travel_journey(view_model: CampaignViewModel) -> bool:
    return view_model.state.journey is not None and view_model.state.journey.wait_until is None


def submit_order_and_show_result(context: FeatureContext, history_label: str, order: orders.Order) -> None:
    """Submit `order` and show the titles of its result events, so that the Guide need not open the journal."""
    journey, previous_events = context.journey, context.journey.events
    journey.submit_order(history_label, order)
    result_titles = [
        format_event(event, context.view_model.campaign.world).title
        for event in journey.events
        if get_event_type(event.kind).is_action_result
    ]
    if result_titles and journey.events is not previous_events:
        context.view_model.show_message(f"{'. '.join(result_titles)}.")
