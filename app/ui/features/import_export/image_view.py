"""Preview widget of the export dialog. It shows an image or an animation and supports rectangle selection."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.render.style import apply_opacity, create_pen
from app.ui.framework import theme
from maps.model.layout import Box

_FRAME_DURATION_MS = 140
_END_PAUSE_FRAMES = 8
_MIN_SELECTION_PX = 6


class ImagePreview(QWidget):
    area_selected = Signal(object)
    """Emitted with the dragged `Box`, in map units."""

    def __init__(self) -> None:
        super().__init__()
        self.frames: Sequence[QImage] = ()
        self._frame_index, self._placeholder_text = 0, ""
        self._selectable_box: Box | None = None
        self._drag_points: tuple[QPointF, QPointF] | None = None
        self._frame_timer = QTimer(self, interval=_FRAME_DURATION_MS)
        self._frame_timer.timeout.connect(self._advance_frame)

    def show_frames(
        self, frames: Sequence[QImage], selectable_box: Box | None = None, placeholder_text: str = ""
    ) -> None:
        """Display `frames`, or `placeholder_text` if there are none.

        To enable rectangle selection, pass the map area that the image covers as `selectable_box`.
        """
        self.frames, self._selectable_box, self._placeholder_text, self._frame_index = (
            frames,
            selectable_box,
            placeholder_text,
            0,
        )
        self.setCursor(Qt.CursorShape.CrossCursor if selectable_box else Qt.CursorShape.ArrowCursor)
        self._frame_timer.stop()
        if len(frames) > 1:
            self._frame_timer.start()
        self.update()

    def get_image_rect(self) -> QRectF:
        size, available_rect = QSizeF(self.frames[0].size()), QRectF(self.rect()).adjusted(8, 8, -8, -8)
        image_rect = QRectF(
            QPointF(), size.scaled(available_rect.size().boundedTo(size * 2), Qt.AspectRatioMode.KeepAspectRatio)
        )
        image_rect.moveCenter(available_rect.center())
        return image_rect

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.INPUT_BACKGROUND))
            if not self.frames:
                painter.setPen(QColor(theme.MUTED))
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._placeholder_text
                )
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.get_image_rect(), self.frames[min(self._frame_index, len(self.frames) - 1)])
            if self._drag_points:
                painter.setPen(create_pen(theme.ROUTE, 2))
                painter.setBrush(apply_opacity(theme.ROUTE, 0.2))
                painter.drawRect(self._get_selection_rect(*self._drag_points))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._selectable_box and event.button() == Qt.MouseButton.LeftButton:
            self._drag_points = event.position(), event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag_points:
            self._drag_points = self._drag_points[0], event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag_points, box, self._drag_points = self._drag_points, self._selectable_box, None
        self.update()
        if drag_points and box:
            selection, image_rect = self._get_selection_rect(drag_points[0], event.position()), self.get_image_rect()
            if min(selection.width(), selection.height()) >= _MIN_SELECTION_PX:
                xs = (
                    box.left + (x - image_rect.left()) / image_rect.width() * box.width
                    for x in (selection.left(), selection.right())
                )
                ys = (
                    box.top + (y - image_rect.top()) / image_rect.height() * box.height
                    for y in (selection.top(), selection.bottom())
                )
                (left, right), (top, bottom) = xs, ys
                self.area_selected.emit(Box(left, top, right, bottom))

    def _get_selection_rect(self, start: QPointF, end: QPointF) -> QRectF:
        return QRectF(start, end).normalized() & self.get_image_rect()

    def _advance_frame(self) -> None:
        self._frame_index = (self._frame_index + 1) % (len(self.frames) + _END_PAUSE_FRAMES)
        self.update()
