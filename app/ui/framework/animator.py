"""The timeline of a Turn's animation. The canvases that share an animator stay synchronized."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QVariantAnimation, Signal

from app.ui.framework import preferences
from rules.model.events import MOVE_EVENT_KINDS, Event

ANIMATION_SPEEDS_MS = {"Slow": 1300, "Normal": 700, "Fast": 250, "Instant": 0}
"""The duration of a one-hex move in milliseconds, by speed name."""
_STATIONARY_DURATION_FACTOR = 0.45
"""The duration of a Turn without a move, relative to a one-hex move."""
_MAX_DURATION_FACTOR = 3
"""The maximum duration of a Turn, relative to a one-hex move."""
_SLIDE_DURATION_FACTOR = 2.5
"""The minimum relative duration of a Turn in which the party finds its bearings and the player map is corrected."""


class TurnAnimator(QObject):
    """The animation timeline of a Turn.

    Its duration depends only on public events, so timing does not reveal a drift to players.
    """

    frame_changed = Signal()
    started = Signal()
    finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.hex_duration_ms: int = preferences.get_preference("hex_ms", ANIMATION_SPEEDS_MS["Normal"])
        self.moves: list[Event] = []
        """The move events of the most recent Turn."""
        self._timeline = QVariantAnimation(self)
        self._timeline.setStartValue(0.0)
        self._timeline.setEndValue(1.0)
        self._timeline.valueChanged.connect(self.frame_changed)
        self._timeline.finished.connect(self.frame_changed)
        self._timeline.finished.connect(self.finished)

    @property
    def is_playing(self) -> bool:
        return self._timeline.state() == QVariantAnimation.State.Running

    @property
    def duration_ms(self) -> int:
        """The duration of the most recent Turn's animation."""
        return self._timeline.duration()

    @property
    def elapsed_fraction(self) -> float:
        """The elapsed fraction of the running animation, or 1 if none is running."""
        return min(float(self._timeline.currentValue()), 1 - 1e-6) if self.is_playing else 1

    @property
    def unplayed_moves(self) -> list[Event]:
        """The moves of the running animation that are less than half complete."""
        return self.moves[round(self.elapsed_fraction * len(self.moves)) :]

    def set_hex_duration(self, hex_duration_ms: int) -> None:
        self.hex_duration_ms = hex_duration_ms
        preferences.set_preference("hex_ms", hex_duration_ms)

    def start_animation(self, events: Sequence[Event]) -> None:
        """Start animating the move events in `events`.

        Emit `started` immediately and `finished` when the animation ends.
        """
        self._timeline.stop()
        self.moves = [event for event in events if event.kind in MOVE_EVENT_KINDS]
        has_slide = any(event.kind == "bearings" for event in events)
        duration_factor = max(
            min(len(self.moves), _MAX_DURATION_FACTOR),
            _SLIDE_DURATION_FACTOR if has_slide else _STATIONARY_DURATION_FACTOR,
        )
        self._timeline.setDuration(round(self.hex_duration_ms * duration_factor))
        self.started.emit()
        self._timeline.start()

    def cancel_animation(self) -> None:
        """Stop the animation without emitting `finished`."""
        self._timeline.stop()
        self.moves = []
        self.frame_changed.emit()
