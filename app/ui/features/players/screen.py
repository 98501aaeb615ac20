"""The player window. It has no controls and is shown full screen on a second screen if one is available."""

from PySide6.QtCore import QByteArray, QEvent, Qt, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QScreen
from PySide6.QtWidgets import QStackedLayout, QWidget

from app.service.player_snapshot import Handout
from app.ui.features.players.canvas import PlayerCanvas
from app.ui.features.players.handout_view import HandoutView
from app.ui.framework import preferences, theme

_WINDOWED_SIZE_FRACTION = 0.6
"""The default size in windowed mode, as a fraction of the screen's size."""
_JOIN_CODE_HANDOUT = Handout("Scan to join", "Point your phone's camera at the code.")


def get_window_screen(window: QWidget) -> QScreen:
    # PySide makes the result of QWidget.screen a child of the widget, which invalidates it with the widget.
    return QGuiApplication.screenAt(window.geometry().center()) or QGuiApplication.primaryScreen()


class _BlankPage(QWidget):
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.INPUT_BACKGROUND)


class PlayerWindow(QWidget):
    closed = Signal()
    screen_removed = Signal()
    target_screen: QScreen | None = None
    """The screen last requested for full-screen mode, or `None` in windowed mode."""

    def __init__(self, canvas: PlayerCanvas, main_window: QWidget) -> None:
        super().__init__()
        self.setWindowTitle("Hexwend: the players' map")
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setMinimumSize(320, 240)
        self.canvas, self._main_window = canvas, main_window
        self.handout_view = HandoutView(canvas)
        self._blank_page = _BlankPage()
        self.join_code_view = HandoutView(self._blank_page)
        self._is_blank = False
        self._pages = QStackedLayout(self)
        self._pages.addWidget(canvas)
        self._pages.addWidget(self._blank_page)
        self._removed_screen_name: str | None = None
        """The name of the screen that was disconnected while the window was on it."""
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.screenRemoved.connect(self._on_screen_removed)
        application.screenAdded.connect(self._on_screen_added)

    def set_blank(self, is_blank: bool) -> None:
        self._is_blank = is_blank
        self._pages.setCurrentWidget(self._blank_page if is_blank or self.join_code_view.handout else self.canvas)

    def show_join_code(self, image: bytes) -> None:
        """Show the encoded QR code `image` in place of the map. An empty `image` removes it."""
        self.join_code_view.show_handout(None, b"")
        if image:
            self.join_code_view.show_handout(_JOIN_CODE_HANDOUT, image)
        self.set_blank(self._is_blank)

    def show_on_preferred_screen(self) -> None:
        """Show the window full screen on a screen other than the main window's, preferably the last one used.

        Fall back to windowed mode if there is no other screen or the preferences request windowed mode.
        """
        free_screens = [
            screen for screen in QGuiApplication.screens() if screen is not get_window_screen(self._main_window)
        ]
        free_screens.sort(key=lambda screen: screen.name() != preferences.get_preference("players/screen", ""))
        self.show_on_screen(
            free_screens[0] if free_screens and not preferences.get_preference("players/plain", False) else None
        )

    def show_on_screen(self, screen: QScreen | None) -> None:
        """Show the window full screen on `screen`, or in windowed mode if `screen` is `None`.

        Windowed mode restores the saved geometry. The window is centered instead if no geometry is saved or the
        geometry is on a screen other than the previous `target_screen`.
        """
        if self.isVisible() and not self.isFullScreen():
            preferences.set_preference("players/geometry", self.saveGeometry())
        previous_screen, self.target_screen, self._removed_screen_name = self.target_screen, screen, None
        self.setCursor(Qt.CursorShape.BlankCursor if screen else Qt.CursorShape.ArrowCursor)
        if screen is None or screen is not get_window_screen(self):
            # Window managers do not move a full-screen window.
            self.hide()
            self.setWindowState(Qt.WindowState.WindowNoState)
        if screen:
            self.setScreen(screen)
            self.setGeometry(screen.geometry())
            self.showFullScreen()
            return
        is_restored = self.restoreGeometry(preferences.get_preference("players/geometry", QByteArray()))
        if not is_restored or (previous_screen and previous_screen is not get_window_screen(self)):
            available_rect = (previous_screen or get_window_screen(self._main_window)).availableGeometry()
            self.resize(available_rect.size() * _WINDOWED_SIZE_FRACTION)
            self.move(available_rect.center() - self.rect().center())
        self.show()

    def toggle_full_screen(self) -> None:
        self.show_on_screen(None if self.isFullScreen() else get_window_screen(self))

    def changeEvent(self, event: QEvent) -> None:
        is_on_other_screen = self.target_screen and self.target_screen is not get_window_screen(self._main_window)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow() and is_on_other_screen:
            self._main_window.activateWindow()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.toggle_full_screen()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.isFullScreen():
            self.toggle_full_screen()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.isFullScreen():
            preferences.set_preference("players/geometry", self.saveGeometry())
        self.target_screen, self._removed_screen_name = None, None
        self.hide()
        self.closed.emit()

    def _on_screen_removed(self, screen: QScreen) -> None:
        """Close the window if it is on `screen`; otherwise the system would move it over the Guide's window."""
        if screen is self.target_screen:
            self.close()
            self._removed_screen_name = screen.name()
            self.screen_removed.emit()

    def _on_screen_added(self, screen: QScreen) -> None:
        if self._removed_screen_name == screen.name():
            self.show_on_screen(screen)
