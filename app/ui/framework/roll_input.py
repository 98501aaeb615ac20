"""The input widget for the result of a roll."""

from contextlib import suppress

from PySide6.QtWidgets import QLineEdit

from rules.model.events import Roll

_WIDTH_PX = 70


class RollInput(QLineEdit):
    """A line edit for the result of a roll, which validates the complete text instead of each keystroke.

    A `QSpinBox` ignores each keystroke that would exceed its range, so it would read 23 on a d20 as 2.
    """

    def __init__(self, roll: Roll, text: str = "") -> None:
        super().__init__(text, placeholderText=f"{roll.minimum}–{roll.maximum}")
        self.setAccessibleName(roll.label)
        self.setFixedWidth(_WIDTH_PX)
        self._roll = roll

    def parse_result(self) -> int | None:
        """Return the entered result, or `None` unless it is an integer within the roll's range."""
        with suppress(ValueError):
            if self._roll.minimum <= (result := int(self.text())) <= self._roll.maximum:
                return result
        return None

    def format_error(self) -> str:
        """Return the message for text that `parse_result` rejects."""
        return f"{self._roll.label}: enter a whole number from {self._roll.minimum} to {self._roll.maximum}."
