"""The Party tab, whose content is created when it is first shown."""

from PySide6.QtWidgets import QWidget

from app.ui.framework.context import FeatureContext
from app.ui.framework.widgets import create_column
lazy from app.ui.features.company.roster_panel import RosterPanel


class PartyTab(QWidget):
    def __init__(self, context: FeatureContext) -> None:
        super().__init__()
        self._context = context
        self.panel: RosterPanel | None = None
        self._layout = create_column()
        self.setLayout(self._layout)
        context.view_model.committed.connect(self._update_panel)

    def showEvent(self, event: object) -> None:
        if self.panel is None:
            self.panel = RosterPanel(self._context)
            self._layout.addWidget(self.panel)
            self.panel.show()
        self._update_panel()

    def _update_panel(self) -> None:
        if self.panel and self.isVisible():
            self.panel.update_content()
