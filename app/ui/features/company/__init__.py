"""The Company UI: the party summary, the roster, orders and weather controls."""

from app.ui.features.company import headings, weather_commands
from app.ui.features.company.actions import register_commands
from app.ui.features.company.party_tab import PartyTab
from app.ui.features.company.summary_items import add_summary_items
from app.ui.framework.context import FeatureContext
from app.ui.framework.panel_registry import PanelSpec


def register_feature(context: FeatureContext) -> None:
    context.panels.register_panel(PanelSpec("party", "Party", "lower_pane", lambda: PartyTab(context)))
    add_summary_items(context, register_commands(context))
    headings.register_feature(context)
    weather_commands.register_feature(context)
