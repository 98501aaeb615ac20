"""Test driver for the tools and panels of the map editor."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QListWidget, QWidget

from maps.model.coordinates import Coordinate
from tests.ui.window_driver import LEFT, NO_MODIFIERS, WindowDriver

SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


class EditorDriver(WindowDriver):
    @property
    def game_map(self):
        return self.view_model.map

    @property
    def player_map(self):
        return self.campaign.get_player_map(self.game_map.key).map

    def get_screen_point(self, location):
        """Return the canvas position of `location`.

        In addition to a hex number, accept "0101~0102" for the midpoint of two hexes and "@x,y" for map units.
        """
        if location.startswith("@"):
            return self.canvas.camera.to_screen(*map(float, location[1:].split(","))).toPoint()
        if "~" in location:
            first_point, second_point = map(super().get_screen_point, location.split("~"))
            return (first_point + second_point) / 2
        return super().get_screen_point(location)

    def select_tool(self, tool_name, palette_item=None):
        self.click_button(tool_name, self.window.tools.toolbar_layout.parentWidget())
        if palette_item:
            self.click_palette_item(palette_item)

    def click_palette_item(self, name):
        """Click the item called `name` in the visible palette. Raise `LookupError` if there is none."""
        QApplication.processEvents()
        for palette in filter(QWidget.isVisible, self.window.panels.tool_panel.findChildren(QListWidget)):
            for item in map(palette.item, range(palette.count())):
                if name == (item.data(Qt.ItemDataRole.AccessibleTextRole) or item.text()):
                    palette.scrollToItem(item)
                    QTest.mouseClick(palette.viewport(), LEFT, pos=palette.visualItemRect(item).center())
                    return
        raise LookupError(name)

    def find_field(self, name):
        QApplication.processEvents()
        return next(filter(QWidget.isVisible, self.window.panels.tool_panel.findChildren(QWidget, name)))

    def type_text(self, text, field=None):
        """Type `text` into the focused widget, or replace the contents of `field`, a widget or an object name."""
        if field is not None:
            (self.find_field(field) if isinstance(field, str) else field).setFocus()
            self.press_keys("Ctrl+A")
        for index, line in enumerate(text.split("\n")):
            if index:
                self.press_keys("Return")
            for character in line:
                QTest.keyClick(QApplication.focusWidget(), character)

    def click_checkbox(self, text, parent=None):
        QApplication.processEvents()
        checkboxes = (parent or self.window).findChildren(QCheckBox)
        checkbox = next(
            checkbox for checkbox in checkboxes if checkbox.isVisible() and checkbox.text().startswith(text)
        )
        QTest.mouseClick(
            checkbox, LEFT, NO_MODIFIERS, checkbox.rect().adjusted(0, 0, 16 - checkbox.width(), 0).center()
        )

    def select_combo_item(self, combo_box, text):
        """Select the first item of `combo_box` that starts with `text`."""
        combo_box = self.find_field(combo_box) if isinstance(combo_box, str) else combo_box
        combo_box.showPopup()
        list_view = combo_box.view()
        list_view.setCurrentIndex(combo_box.model().index(combo_box.findText(text, Qt.MatchFlag.MatchStartsWith), 0))
        QTest.keyClick(list_view, Qt.Key.Key_Return)
        self.restore_focus()

    def restore_focus(self):
        """Activate the modal dialog or the main window, as a window manager does after a dialog or menu closes."""
        active_window = QApplication.activeModalWidget() or self.window
        active_window.activateWindow()
        self.qtbot.waitUntil(active_window.isActiveWindow)

    def press_undo(self):
        self.canvas.setFocus()
        self.press_keys("Ctrl+Z")

    def find_terrain_hexes(self, terrain_name):
        q, r = self.game_map.terrain.find_nonzero_coordinates()
        coordinates = map(Coordinate, q.tolist(), r.tolist())
        return {
            self.game_map.format_coordinate(coordinate)
            for coordinate in coordinates
            if self.game_map.get_terrain(coordinate).name == terrain_name
        }

    def list_ways(self):
        return sorted(
            f"{segment.kind} {self.game_map.format_coordinate(segment.start)} "
            f"{self.game_map.format_coordinate(segment.end)}"
            for segment in self.game_map.ways.values()
        )
