"""The dock widget of a panel, and the title bar that it displays while it has no tab."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QDockWidget, QMenu, QWidget

from app.ui.framework.widgets import create_column, create_container, create_icon_button, create_label, create_row

DOCK_WIDTH_PX = 350
_MIN_CONTENT_SIZE = QSize(330, 110)
_TITLE_BAR_HEIGHT_PX = 34


class _TitleBar(QWidget):
    def __init__(self, dock: PanelDock) -> None:
        super().__init__()
        self.is_collapsed = False
        title_label = create_label(dock.windowTitle(), "panel_title")
        close_button = create_icon_button("close", f"Close {dock.windowTitle()}", dock.close)
        self._content = create_container(create_row(title_label, None, close_button))
        self.setLayout(create_row(self._content))
        self.setContentsMargins(12, 0, 8, 0)

    def sizeHint(self) -> QSize:
        return QSize(0, 0 if self.is_collapsed else _TITLE_BAR_HEIGHT_PX)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def set_collapsed(self, is_collapsed: bool) -> None:
        if is_collapsed != self.is_collapsed:
            self.is_collapsed = is_collapsed
            self._content.setVisible(not is_collapsed)
            self.updateGeometry()


class PanelDock(QDockWidget):
    """A dock whose minimum size is independent of its content, so that updating the content never moves a separator."""

    closed = Signal()

    def __init__(self, panel_id: str, title: str, content: QWidget, parent: QWidget) -> None:
        super().__init__(title, parent)
        self.setObjectName(panel_id)
        self.setAllowedAreas(Qt.DockWidgetArea.LeftDockWidgetArea | Qt.DockWidgetArea.RightDockWidgetArea)
        self.content = content
        self.is_open = True
        """False if the user has closed the panel."""
        self.is_available = True
        """False if the panel's feature has hidden it."""
        self.title_bar = _TitleBar(self)
        self.setTitleBarWidget(self.title_bar)
        container = create_container(create_column(content))
        container.setContentsMargins(12, 6, 10, 6)
        container.setMinimumSize(_MIN_CONTENT_SIZE)
        self.setWidget(container)
        # Qt moves the dock of an unselected tab off screen without hiding it. Hiding the content lets it skip updates.
        content.hide()
        self.visibilityChanged.connect(content.setVisible)
        self.title_bar.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.title_bar.customContextMenuRequested.connect(
            lambda position: self.create_context_menu().popup(self.title_bar.mapToGlobal(position))
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        self.closed.emit()

    def create_context_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.addAction("Dock" if self.isFloating() else "Float", lambda: self.setFloating(not self.isFloating()))
        menu.addAction("Close", self.close)
        return menu
