"""The base class of the tools that features register."""

from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu, QWidget

from app.render.camera import Camera
from app.ui.framework.context import FeatureContext
from app.ui.framework.tool import Mode, Pointer, Tool


class BaseTool(Tool):
    """Implements `Tool` with defaults: a click selects a coordinate, and a drag pans the map."""

    icon: ClassVar[str] = ""
    shortcut: ClassVar[str] = ""
    mode: ClassVar[Mode] = "play"

    def __init__(self, context: FeatureContext) -> None:
        self.context, self.view_model, self.canvas = context, context.view_model, context.canvas

    def create_options_bar(self) -> QWidget | None:
        return None

    def create_panel(self) -> QWidget | None:
        return None

    def on_activated(self) -> None:
        pass

    def on_deactivated(self) -> None:
        pass

    def get_cursor(self, pointer: Pointer) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor

    def on_press(self, pointer: Pointer) -> bool:
        return False

    def on_coordinate_entered(self, pointer: Pointer) -> None:
        pass

    def on_move(self, pointer: Pointer) -> None:
        pass

    def on_release(self, pointer: Pointer) -> None:
        pass

    def cancel_drag(self) -> None:
        self.view_model.campaign.discard_changes()

    def on_secondary_press(self, pointer: Pointer) -> None:
        pass

    def on_click(self, pointer: Pointer) -> None:
        self.view_model.select_coordinate(pointer.coordinate)

    def on_double_click(self, pointer: Pointer) -> None:
        pass

    def on_key_press(self, key: int, modifiers: Qt.KeyboardModifier) -> bool:
        return False

    def populate_menu(self, menu: QMenu, pointer: Pointer) -> None:
        pass

    def paint_overlay(self, painter: QPainter, camera: Camera) -> None:
        pass
