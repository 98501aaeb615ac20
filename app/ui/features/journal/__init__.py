"""The journal panel and the recap of the last session."""

from PySide6.QtCore import Qt

from app.ui.features.journal.panel import JournalPanel
from app.ui.features.journal.recap_card import RecapCard
from app.ui.framework.context import FeatureContext
from app.ui.framework.panel_registry import PanelSpec


def register_feature(context: FeatureContext) -> None:
    context.canvas.top_cards.addWidget(RecapCard(context.view_model), alignment=Qt.AlignmentFlag.AlignLeft)
    context.panels.register_panel(PanelSpec("journal", "Journal", "lower_pane", lambda: JournalPanel(context)))
