"""The strip item that draws each clock as a small dial with its name and value."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.ui.framework import theme
from app.ui.framework.animator import TurnAnimator
from app.ui.framework.widgets import format_tooltip
from rules.model.summaries import ClockDisplay

_COLORS_BY_ROLE = {"time": theme.GOLD, "progress": theme.GOLD, "threat": "#cb5747", "custom": "#8fb573"}
_DIAMETER_PX, _TEXT_GAP_PX, _CELL_GAP_PX = 18, 6, 12
_MIN_NAME_WIDTH_PX = 36


class ClockDials(QWidget):
    """If the clocks do not fit, their names are elided, then omitted, and then their values are omitted too."""

    def __init__(self, animator: TurnAnimator) -> None:
        super().__init__()
        self._animator = animator
        self.clocks: Sequence[ClockDisplay] = ()
        self._previous_fill: dict[str, float] = {}
        self._fill_animation = QVariantAnimation(self)
        self._fill_animation.setStartValue(0.0)
        self._fill_animation.setEndValue(1.0)
        self._fill_animation.valueChanged.connect(lambda: self.update())

    def set_clocks(self, clocks: Sequence[ClockDisplay]) -> None:
        if clocks != self.clocks:
            self._previous_fill, self.clocks = {clock.name: clock.filled for clock in self.clocks}, clocks
            lines = [f"{clock.name}: {clock.caption}" for clock in clocks]
            self.setAccessibleName("; ".join(lines))
            self.setToolTip(format_tooltip("\n".join(lines)))
            self._fill_animation.stop()
            self._fill_animation.setDuration(self._animator.hex_duration_ms // 2)
            self._fill_animation.start()
            self.update()

    def compute_cell_rects(self) -> list[QRectF]:
        """Return the bounding rectangle of each clock, laid out in a right-aligned row.

        If the row exceeds the widget's width, the widest rectangles shrink first.
        """
        widths: list[float] = [
            _DIAMETER_PX
            + _TEXT_GAP_PX
            + _CELL_GAP_PX
            + self.fontMetrics().horizontalAdvance(f"{_format_short_clock_name(clock)} ")
            + self._measure_caption_width(clock)
            for clock in self.clocks
        ]
        remaining_width: float = self.width()
        for rank, index in enumerate(sorted(range(len(widths)), key=widths.__getitem__)):
            widths[index] = min(widths[index], remaining_width / (len(widths) - rank))
            remaining_width -= widths[index]
        return [
            QRectF(remaining_width + sum(widths[:index]), 0, width, self.height()) for index, width in enumerate(widths)
        ]

    def _measure_caption_width(self, clock: ClockDisplay) -> int:
        """Return the width reserved for the caption of `clock`, in pixels, including its leading space."""
        captions = f" {clock.segments}/{clock.segments}", f" {clock.caption}"
        return max(map(self.fontMetrics().horizontalAdvance, captions))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for clock, cell in zip(self.clocks, self.compute_cell_rects(), strict=True):
                gap_px = min(_CELL_GAP_PX, cell.width() / 8)
                self._paint_clock(painter, clock, cell.adjusted(gap_px, 0, 0, 0))

    def _paint_clock(self, painter: QPainter, clock: ClockDisplay, cell: QRectF) -> None:
        diameter = min(_DIAMETER_PX, cell.width())
        dial_rect = QRectF(cell.left(), cell.center().y() - diameter / 2, diameter, diameter)
        previous_fill = min(self._previous_fill.get(clock.name, clock.filled), clock.filled)
        current_fill = previous_fill + (clock.filled - previous_fill) * self._fill_animation.currentValue()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.HOVER))
        painter.drawEllipse(dial_rect)
        painter.setBrush(QColor(_COLORS_BY_ROLE[clock.role]))
        # Qt measures arcs in sixteenths of a degree, anticlockwise from three o'clock.
        painter.drawPie(dial_rect, 90 * 16, round(-360 * 16 * current_fill / clock.segments))
        text_rect, metrics = cell.adjusted(diameter + _TEXT_GAP_PX, 0, 0, 0), self.fontMetrics()
        name_width = int(text_rect.width()) - self._measure_caption_width(clock)
        if name_width >= 0:
            name = metrics.elidedText(_format_short_clock_name(clock), Qt.TextElideMode.ElideRight, name_width)
            text = f"{name} {clock.caption}" if name_width >= _MIN_NAME_WIDTH_PX else clock.caption
            painter.setPen(QColor(theme.TEXT))
            painter.drawText(text_rect, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


def _format_short_clock_name(clock: ClockDisplay) -> str:
    return clock.name if clock.role == "custom" else clock.name.removesuffix(" Clock")
