"""The form for the fields of the selected row."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QGridLayout, QWidget

from app.ui.features.tables.text_field import TextField
from app.ui.framework.widgets import create_label, create_spin_box
from rules.tables.model import TableRow
from rules.tables.problems import MAX_ROLL_COUNT

_FIELDS = {
    "text": ("Result", "2d4 wolves (HD 2, bite 1d6) — [[Predator activity]]", 2, (0, 0, 3)),
    "read_aloud": ("Read aloud", "What you tell the players", 2, (1, 0, 3)),
    "notes": ("Notes", "For your eyes only", 2, (2, 0, 3)),
    "sign": ("Sign", "What they find beforehand", 2, (3, 0, 1)),
    "public_name": ("Public name", "What the players' journal calls it", 2, (3, 2, 1)),
}
"""The label, placeholder, line count and (grid row, grid column, column span) of each text field of `TableRow`."""


class RowForm(QWidget):
    def __init__(self, on_row_edited: Callable[[TableRow], object]) -> None:
        super().__init__()
        self._on_row_edited, self._row = on_row_edited, TableRow("")
        self.text_fields: dict[str, TextField] = {}
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for name, (label, placeholder, line_count, (grid_row, grid_column, span)) in _FIELDS.items():
            self.text_fields[name] = TextField(label, placeholder, line_count, partial(self._set_field, name))
            layout.addWidget(create_label(label, "muted"), grid_row, grid_column)
            layout.addWidget(self.text_fields[name], grid_row, grid_column + 1, 1, span)
        self.roll_count_input = create_spin_box(0, 0, MAX_ROLL_COUNT, "×")
        """The input for `TableRow.roll_count`, which the editor places next to the row buttons."""
        self.roll_count_input.setPrefix("Roll again: ")
        self.roll_count_input.setSpecialValueText("Roll again: no")
        self.roll_count_input.setAccessibleName("Roll again")
        self.roll_count_input.setToolTip("Replace this row by further rolls on the same table")
        self.roll_count_input.setKeyboardTracking(False)
        self.roll_count_input.valueChanged.connect(partial(self._set_field, "roll_count"))

    def show_row(self, row: TableRow | None) -> None:
        self._row = row or TableRow("")
        for widget in (self, self.roll_count_input):
            widget.setEnabled(row is not None)
        for name, text_field in self.text_fields.items():
            text_field.show_text(getattr(self._row, name))
        self.roll_count_input.blockSignals(True)
        self.roll_count_input.setValue(self._row.roll_count)
        self.roll_count_input.blockSignals(False)

    def _set_field(self, name: str, value: Any) -> None:
        self._on_row_edited(replace(self._row, **{name: value}))
