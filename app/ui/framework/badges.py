"""Text badges that are drawn over the map."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from app.render.style import CREAM, create_pen

_BADGE_HEIGHT_PX = 19


def paint_badge(painter: QPainter, center: QPointF, text: str, color: str, is_filled: bool = False) -> None:
    """Draw `text` on a rounded badge centered at `center`.

    If `is_filled`, the badge is larger and filled with `color`. Otherwise its outline and text have that color.
    """
    font = _create_bold_font(painter, 11 + is_filled)
    height = _BADGE_HEIGHT_PX + 4 * is_filled
    rect = QRectF(0, 0, max(height, QFontMetricsF(font).horizontalAdvance(text) + 12), height)
    rect.moveCenter(center)
    painter.setFont(font)
    painter.setBrush(QColor(color if is_filled else CREAM))
    painter.setPen(create_pen(CREAM if is_filled else color, 2 if is_filled else 1.2))
    painter.drawRoundedRect(rect, height / 2, height / 2)
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)


def paint_centered_text(painter: QPainter, center: QPointF, text: str, color: str) -> None:
    painter.setFont(_create_bold_font(painter, 11))
    painter.setPen(QColor(color))
    painter.drawText(QRectF(center.x() - 30, center.y() - 10, 60, 20), Qt.AlignmentFlag.AlignCenter, text)


def _create_bold_font(painter: QPainter, size_px: int) -> QFont:
    font = QFont(painter.font())
    font.setBold(True)
    font.setPixelSize(size_px)
    return font
