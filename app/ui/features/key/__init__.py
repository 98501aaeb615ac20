"""The key panel, which describes the selected coordinate."""

from app.ui.features.key.panel import KeyPanel
from app.ui.framework.context import FeatureContext
from app.ui.framework.panel_registry import PanelSpec


def register_feature(context: FeatureContext) -> None:
    context.panels.register_panel(PanelSpec("key", "Key", "upper_pane", lambda: KeyPanel(context)))
