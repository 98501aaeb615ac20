"""The draggable button for a member on the duty board. Dragging it or using its menu assigns another duty."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QLabel, QPushButton, QSizePolicy

from app.ui.framework.widgets import escape_mnemonics


class MemberChip(QPushButton):
    dragged = Signal(QPoint)
    """Emitted with the pointer's global position during a drag."""
    dropped = Signal(QPoint)

    def __init__(self, member_name: str) -> None:
        super().__init__(autoDefault=False)
        self.member_name = member_name
        self.can_move = True
        self._name, self._suffix = member_name, ""
        self._press_position: QPoint | None = None
        self._drag_preview: QLabel | None = None
        self.setProperty("role", "chip")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_caption(self, name: str, suffix: str) -> None:
        """Display `name` followed by `suffix`, eliding `name` if both do not fit."""
        self._name, self._suffix = name, suffix
        self.setAccessibleName(f"{name} {suffix}")
        self.resizeEvent(None)

    def resizeEvent(self, event: object) -> None:
        metrics, suffix = self.fontMetrics(), f"  {self._suffix}".rstrip()
        available_width = self.width() - 14 - metrics.horizontalAdvance(suffix)
        self.setText(
            escape_mnemonics(metrics.elidedText(self._name, Qt.TextElideMode.ElideRight, available_width) + suffix)
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        can_drag = event.button() == Qt.MouseButton.LeftButton and self.can_move
        self._press_position = event.position().toPoint() if can_drag else None
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        if self._press_position is None:
            return
        if (
            self._drag_preview is None
            and (position - self._press_position).manhattanLength() >= QApplication.startDragDistance()
        ):
            self.setDown(False)
            self._drag_preview = QLabel(self.window(), pixmap=self.grab())
            self._drag_preview.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            self._drag_preview.resize(self.size())
            self._drag_preview.show()
        if self._drag_preview:
            self._drag_preview.move(self.mapTo(self.window(), position - self._press_position))
            self.dragged.emit(self.mapToGlobal(position))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag_preview, self._drag_preview, self._press_position = self._drag_preview, None, None
        super().mouseReleaseEvent(event)
        if drag_preview:
            drag_preview.deleteLater()
            self.dropped.emit(self.mapToGlobal(event.position().toPoint()))
