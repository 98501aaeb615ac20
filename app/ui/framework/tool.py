"""The protocol of canvas tools, and the pointer state that they receive."""

from typing import ClassVar, Literal, NamedTuple, Protocol

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu, QWidget

from app.render.camera import Camera
from maps.model.coordinates import Coordinate

Mode = Literal["play", "edit"]


class Pointer(NamedTuple):
    screen_position: QPointF
    x: float
    """The horizontal position in map units; `y` uses the same units."""
    y: float
    coordinate: Coordinate | None
    """The hex under the pointer, which may be outside the map, or the nearby point of a point-crawl."""
    modifiers: Qt.KeyboardModifier

    @property
    def is_shift_pressed(self) -> bool:
        return bool(self.modifiers & Qt.KeyboardModifier.ShiftModifier)

    @property
    def is_control_pressed(self) -> bool:
        return bool(self.modifiers & Qt.KeyboardModifier.ControlModifier)

    @property
    def is_alt_pressed(self) -> bool:
        return bool(self.modifiers & Qt.KeyboardModifier.AltModifier)


class Tool(Protocol):
    """The interface through which the canvas and `ToolRegistry` call a tool.

    A drag calls `on_press`, which accepts it, then `on_coordinate_entered` and `on_move`, then `on_release` or
    `cancel_drag`. A press that the tool does not accept pans the map, or calls `on_click` if the pointer does not move.
    """

    id: ClassVar[str]
    """The key of the tool in `ToolRegistry`."""
    name: ClassVar[str]
    """The label of the tool's button and menu item."""
    icon: ClassVar[str]
    shortcut: ClassVar[str]
    """The keyboard shortcut, which is enabled in the tool's mode."""
    hint: ClassVar[str]
    """A one-line usage instruction."""
    mode: ClassVar[Mode]

    def create_options_bar(self) -> QWidget | None:
        """Return the controls to display over the map while the tool is active, or `None` (the default) for none.

        This is called once, on first activation.
        """

    def create_panel(self) -> QWidget | None:
        """Return the page that replaces the side panel while the tool is active, or `None` (the default) for none.

        This is called once, on first activation.
        """

    def on_activated(self) -> None: ...

    def on_deactivated(self) -> None: ...

    def get_cursor(self, pointer: Pointer) -> Qt.CursorShape: ...

    def on_press(self, pointer: Pointer) -> bool: ...

    def on_coordinate_entered(self, pointer: Pointer) -> None:
        """Handle `pointer` entering another coordinate during a drag."""

    def on_move(self, pointer: Pointer) -> None:
        """Handle any movement of `pointer` during a drag."""

    def on_release(self, pointer: Pointer) -> None: ...

    def cancel_drag(self) -> None:
        """Cancel the drag and discard its staged changes."""

    def on_secondary_press(self, pointer: Pointer) -> None:
        """Handle Space or the right mouse button during a drag."""

    def on_click(self, pointer: Pointer) -> None: ...

    def on_double_click(self, pointer: Pointer) -> None: ...

    def on_key_press(self, key: int, modifiers: Qt.KeyboardModifier) -> bool:
        """Handle a `key` that is not a command shortcut. Return whether the tool consumed it."""

    def populate_menu(self, menu: QMenu, pointer: Pointer) -> None:
        """Add the tool's items for `pointer` to the context menu `menu`."""

    def paint_overlay(self, painter: QPainter, camera: Camera) -> None:
        """Paint over the map. `canvas.pointer` is the current pointer, or `None` if it is outside the canvas."""
