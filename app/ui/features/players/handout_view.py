"""The layer of the player window that shows a handout: text on parchment, or a picture."""

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from app.render.fonts import create_serif_font
from app.render.style import apply_opacity, create_pen
from app.service.player_snapshot import Handout
from app.ui.features.players.status_overlay import compute_em_size
from app.ui.framework import theme

_MIN_FONT_SIZE_PX = 8
_MAX_CENTERED_TEXT_LENGTH = 240
_WRAPPED_TEXT = Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap
_CENTERED_TEXT = _WRAPPED_TEXT | Qt.AlignmentFlag.AlignHCenter


class HandoutView(QWidget):
    """Covers `parent` while there is a handout."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        layout = QVBoxLayout(parent)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self)
        self.handout: Handout | None = None
        self._image = QImage()
        self.hide()

    def show_handout(self, handout: Handout | None, image_data: bytes) -> None:
        if handout != self.handout:
            self.handout, self._image = handout, QImage.fromData(image_data)
            self.setAccessibleName(handout.title if handout else "")
            self.setVisible(handout is not None)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.handout:
            return
        em = compute_em_size(self.width(), self.height())
        bounds = QRectF(self.rect()).adjusted(em, em, -em, -em)
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(self.rect(), apply_opacity(theme.INPUT_BACKGROUND, 0.6 if self._image.isNull() else 1))
            if not self._image.isNull():
                has_text = bool(self.handout.title or self.handout.text)
                image_bounds = bounds.adjusted(0, 0, 0, -bounds.height() * 0.35 * has_text)
                target = QRectF()
                target.setSize(
                    QSizeF(self._image.size()).scaled(image_bounds.size(), Qt.AspectRatioMode.KeepAspectRatio)
                )
                target.moveCenter(image_bounds.center())
                painter.drawImage(target, self._image)
                bounds.setTop(image_bounds.bottom() + em / 2)
            if self.handout.title or self.handout.text:
                _draw_text_card(painter, bounds, self.handout, em)


def _measure_text_height(text: str, font: QFont, width: float) -> float:
    return QFontMetricsF(font).boundingRect(QRectF(0, 0, width, 0), _WRAPPED_TEXT, text).height() if text else 0


def _draw_text_card(painter: QPainter, bounds: QRectF, handout: Handout, em: float) -> None:
    """Draw the title and text of `handout` on a parchment card centered in `bounds`.

    The text uses the largest font size that fits, from 1.6 times `em` down to `_MIN_FONT_SIZE_PX`.
    """
    title, text, padding = handout.title.strip(), handout.text.strip(), em * 1.8
    is_short = len(text) <= _MAX_CENTERED_TEXT_LENGTH
    width = min(bounds.width() - 2 * padding, em * (32 if is_short else 44))
    for font_size in range(round(em * 1.6), _MIN_FONT_SIZE_PX - 1, -1):
        title_font, text_font = (
            create_serif_font(font_size * 1.6, bold=True),
            create_serif_font(font_size, italic=is_short),
        )
        title_height, gap = _measure_text_height(title, title_font, width), font_size * bool(title and text)
        height = title_height + gap + _measure_text_height(text, text_font, width)
        if height + 2 * padding <= bounds.height():
            break
    content_rect = QRectF(0, 0, width, min(height, bounds.height() - 2 * padding))
    content_rect.moveCenter(bounds.center())
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme.PARCHMENT))
    painter.drawRoundedRect(content_rect.adjusted(-padding, -padding, padding, padding), em * 0.6, em * 0.6)
    if gap:
        rule_y, center_x = round(content_rect.top() + title_height + gap * 0.4), content_rect.center().x()
        painter.setPen(create_pen(theme.ACCENT, max(em / 12, 1)))
        painter.drawLine(round(center_x - em * 2), rule_y, round(center_x + em * 2), rule_y)
    painter.setPen(QColor(theme.INK))
    painter.setFont(title_font)
    painter.drawText(content_rect, _CENTERED_TEXT, title)
    painter.setFont(text_font)
    painter.drawText(
        content_rect.adjusted(0, title_height + gap, 0, em), _CENTERED_TEXT if is_short else _WRAPPED_TEXT, text
    )
