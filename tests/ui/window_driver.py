"""Test driver that sends real mouse and key events, addressing targets by hex number or by visible text."""

import re

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCursor, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
NO_MODIFIERS = Qt.KeyboardModifier.NoModifier


class WindowDriver:
    def __init__(self, window, qtbot):
        self.window, self.qtbot, self.view_model, self.canvas = window, qtbot, window.view_model, window.canvas

    @property
    def campaign(self):
        return self.view_model.campaign

    @property
    def party_location(self):
        """The hex number or point number of the party's true position."""
        return self.view_model.map.format_coordinate(self.view_model.state.position.coordinate)

    @property
    def toast_text(self):
        """The text of the visible toast, or an empty string if it is hidden."""
        return self.window.toast.text_label.text() if self.window.toast.isVisible() else ""

    def get_screen_point(self, location):
        """Return the canvas position of the center of `location`, a hex number or a place name."""
        game_map = self.view_model.map
        return self.canvas.camera.to_screen(
            *game_map.get_center(game_map.parse_coordinate(location) or game_map.find_coordinate(location))
        ).toPoint()

    def press_mouse(self, location, button=LEFT, modifiers=NO_MODIFIERS):
        self.move_mouse(location)
        QTest.mousePress(self.canvas, button, modifiers, self.get_screen_point(location))

    def move_mouse(self, location):
        QTest.mouseMove(self.canvas, self.get_screen_point(location))

    def release_mouse(self, location, button=LEFT, modifiers=NO_MODIFIERS):
        self.move_mouse(location)
        QTest.mouseRelease(self.canvas, button, modifiers, self.get_screen_point(location))

    def click_map(self, location, button=LEFT, modifiers=NO_MODIFIERS):
        self.press_mouse(location, button, modifiers)
        self.release_mouse(location, button, modifiers)

    def drag_mouse(self, locations, modifiers=NO_MODIFIERS):
        """Drag with the left button through the space-separated `locations`."""
        start, *waypoints, end = locations.split()
        self.press_mouse(start, modifiers=modifiers)
        for location in waypoints:
            self.move_mouse(location)
        self.release_mouse(end, modifiers=modifiers)

    def press_keys(self, key_sequence):
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key_sequence))

    def click_button(self, text, parent=None):
        """Click the first visible button in `parent` (default: the window) whose label starts with `text`."""
        QApplication.processEvents()
        buttons = (parent or self.window).findChildren(QAbstractButton)
        QTest.mouseClick(
            next(button for button in buttons if button.isVisible() and button.text().startswith(text)), LEFT
        )

    def click_menu_item(self, menu_path):
        """Click each item of the slash-separated `menu_path`, such as "File/Snapshot/Copy the Guide's view"."""
        menu = self.window.menuBar()
        # QMenu discards a click within the drag distance of the cursor position at which it opened. `QTest.mouseClick`
        # does not move the cursor, which otherwise stays where an earlier test left it.
        QCursor.setPos(menu.mapToGlobal(menu.rect().topRight()))
        for text in menu_path.split("/"):
            action = next(action for action in menu.actions() if re.sub("&(?=\\w)", "", action.text()).startswith(text))
            submenu = action.menu()
            QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
            if menu := submenu:
                self.qtbot.waitUntil(menu.isVisible)

    def get_tab_titles(self):
        """Return the titles of the panel tabs, as one list for each tab bar, from top to bottom."""
        QApplication.processEvents()
        tab_bars = sorted(self.window.panels.workspace.list_tab_bars(), key=lambda tab_bar: tab_bar.y())
        return [[tab_bar.tabText(index) for index in range(tab_bar.count())] for tab_bar in tab_bars]

    def find_panel_tab(self, title):
        """Return the tab bar that has the tab `title`, and the center of that tab."""
        QApplication.processEvents()
        return next(
            (tab_bar, tab_bar.tabRect(index).center())
            for tab_bar in self.window.panels.workspace.list_tab_bars()
            for index in range(tab_bar.count())
            if tab_bar.tabText(index) == title
        )

    def click_panel_tab(self, title):
        tab_bar, position = self.find_panel_tab(title)
        QTest.mouseClick(tab_bar, LEFT, pos=position)
        QApplication.processEvents()

    def open_strip_menu(self, button_text):
        """Click the strip button whose text starts with `button_text`, and return its menu."""
        QTest.mouseMove(self.canvas, self.canvas.rect().bottomRight())
        self.click_button(button_text, self.window.strip)
        return QApplication.activePopupWidget()

    def click_strip_menu_item(self, button_text, item_text):
        self.open_strip_menu(button_text)
        self.click_popup_item(item_text)
        self.activate_window()

    def list_strip_menu_items(self, button_text):
        menu = self.open_strip_menu(button_text)
        texts = [action.text() for action in menu.actions() if action.isVisible()]
        menu.close()
        self.activate_window()
        return texts

    def activate_window(self):
        """Activate the main window and wait until it is active.

        The offscreen platform does not reactivate the window when a popup closes.
        """
        QApplication.processEvents()
        self.window.activateWindow()
        self.qtbot.waitUntil(lambda: QApplication.activeWindow() is self.window)

    def click_popup_item(self, text):
        menu = QApplication.activePopupWidget()
        action = next(action for action in menu.actions() if action.text().startswith(text))
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())

    def handle_next_dialog(self, handler):
        """Schedule `handler(dialog)` for the next modal dialog.

        `handler` must close the dialog. If `handler` raises an exception, the dialog is rejected.
        """

        def poll_for_dialog():
            dialog = QApplication.activeModalWidget()
            if dialog is None:
                QTimer.singleShot(5, self.window, poll_for_dialog)
                return
            try:
                handler(dialog)
            except BaseException:
                dialog.reject()
                raise

        QTimer.singleShot(0, self.window, poll_for_dialog)

    def wait_for_journey_stop(self):
        self.qtbot.waitUntil(lambda: not self.window.journey.is_running, timeout=30_000)

    def grab_canvas(self, canvas=None):
        canvas = canvas or self.canvas
        self.qtbot.waitUntil(lambda: canvas.is_fully_rendered)
        return canvas.grab().toImage()
