"""Base class and shared widgets of the Edit tools."""

from collections.abc import Sequence
from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

from app.ui.framework.base_tool import BaseTool
from app.ui.framework.context import FeatureContext
from app.ui.framework.tool import Mode, Pointer
from app.ui.framework.widgets import LayoutItem, create_column, create_container
from maps.edit.images import compute_initial_viewport
from maps.model.changes import Change


class EditTool(BaseTool):
    mode: ClassVar[Mode] = "edit"

    def __init__(self, context: FeatureContext) -> None:
        super().__init__(context)
        self.view_model.view_changed.connect(self._on_view_changed)
        self.view_model.committed.connect(self._refresh_panel_if_active)

    def on_activated(self) -> None:
        self.context.journey.pause_travel()
        self.context.toast.hide()
        self.view_model.select_coordinate(None)
        if self.view_model.is_player_preview:
            self.view_model.set_player_preview(False)
        self.refresh_panel()

    def refresh_panel(self) -> None:
        """Update the active tool's panel from the campaign. The default implementation does nothing."""

    def clear_selection(self) -> None:
        """Clear the tool's selection when the displayed map changes. The default implementation does nothing."""

    def delete_selection(self) -> None:
        """Delete the tool's selected items. The default implementation does nothing."""

    def on_click(self, pointer: Pointer) -> None:
        pass

    def apply_edit(self, history_label: str, changes: Sequence[Change]) -> bool:
        return bool(changes) and self.view_model.apply_changes(history_label, changes)

    def _on_view_changed(self) -> None:
        self.clear_selection()
        self._refresh_panel_if_active()

    def _refresh_panel_if_active(self) -> None:
        if self.canvas.tool is self:
            self.refresh_panel()
            self.canvas.update()


def zoom_to_fit_map(context: FeatureContext) -> None:
    """Zoom the canvas to the displayed map's initial viewport, with a 10% top margin for the tool's options bar."""
    if box := compute_initial_viewport(context.view_model.map):
        context.canvas.zoom_to_fit_box(box._replace(top=box.top - box.height * 0.1))


def is_drag(start: Pointer, end: Pointer) -> bool:
    """Return whether the screen distance from `start` to `end` reaches Qt's drag threshold."""
    return (end.screen_position - start.screen_position).manhattanLength() >= QApplication.startDragDistance()


def create_panel_page(*items: LayoutItem) -> QWidget:
    """Return a side panel page that contains `items` and scrolls vertically if they do not fit."""
    layout = create_column(*items, spacing=8)
    layout.setContentsMargins(0, 0, 0, 8)
    scroll_area = QScrollArea(widgetResizable=True)
    scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroll_area.setWidget(create_container(layout))
    return scroll_area
