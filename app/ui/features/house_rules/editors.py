"""Adapts the field editors to settings. An editor calls its callback only when the user changes the value."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QComboBox,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from app.campaign.house_rules import Setting
from app.ui.framework.field_editors import create_field_editor
from app.ui.framework.widgets import (
    clear_layout,
    create_button,
    create_column,
    create_icon_button,
    create_label,
    create_row,
    format_tooltip,
)
from rules.model.field_specs import FieldSpec

ChangeCallback = Callable[[Any], object]
_VALUE_TYPES: dict[str, type] = {
    "switch": bool,
    "number": int,
    "fraction": float,
    "choice": str,
    "text": str,
    "lines": tuple,
    "choices": tuple,
}


def create_setting_editor(setting: Setting, value: Any, on_change: ChangeCallback) -> QWidget:
    create_widget = _TableEditor if setting.value_type == "rows" else _create_value_editor
    widget = create_widget(setting, value, on_change)
    widget.setObjectName(".".join(setting.key))
    widget.setAccessibleName(setting.title)
    return widget


class _WheelEventFilter(QObject):
    """Event filter that blocks wheel events on an unfocused field, so that scrolling the page changes no setting."""

    def __init__(self, field: QWidget) -> None:
        super().__init__(field)
        field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        field.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget) and not watched.hasFocus():
            event.ignore()
            return True
        return False


def _build_field_spec(setting: Setting) -> FieldSpec:
    return FieldSpec(
        setting.name,
        _VALUE_TYPES[setting.value_type],
        setting.options,
        setting.minimum,
        setting.maximum,
        title=setting.title,
        choice_titles=setting.option_titles or setting.options,
        step=0.25 if setting.value_type == "fraction" else 1,
    )


def _create_value_editor(setting: Setting, value: Any, on_change: ChangeCallback) -> QWidget:
    editor = create_field_editor(_build_field_spec(setting))
    editor.set_value(value)
    widget = editor.widget

    def get_setting_value() -> Any:
        edited_value = editor.get_value()
        if setting.value_type == "lines":
            return [line.strip() for line in edited_value if line.strip()]
        if setting.value_type == "choices":
            # Order is irrelevant, so reuse an equal list to avoid reporting the same set as modified.
            equal_lists = (candidate for candidate in (setting.default, value) if set(candidate) == set(edited_value))
            return next(equal_lists, list(edited_value))
        return edited_value

    editor.connect_change_handler(lambda: on_change(get_setting_value()))
    if isinstance(widget, QAbstractSpinBox | QComboBox):
        _WheelEventFilter(widget)
    if isinstance(widget, QSpinBox):
        widget.setMinimumWidth(64)
    elif isinstance(widget, QLineEdit):
        widget.setMinimumWidth(150)
        widget.setCursorPosition(0)
    elif isinstance(widget, QPlainTextEdit):
        widget.setFixedHeight(widget.fontMetrics().lineSpacing() * min(max(len(value) + 1, 5), 13) + 14)
    return widget


class _TableEditor(QWidget):
    def __init__(self, setting: Setting, value: list[dict[str, Any]], on_change: ChangeCallback) -> None:
        super().__init__()
        self._setting, self._rows, self._on_change = setting, value, on_change
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(3)
        self._add_button = create_button("Add a row", self._add_row)
        self.setLayout(create_column(create_row(self._grid, None), create_row(self._add_button, None)))
        self._rebuild_grid()

    def _rebuild_grid(self) -> None:
        clear_layout(self._grid)
        columns = self._setting.children
        for column_index, column_setting in enumerate(columns):
            self._grid.addWidget(create_column_heading(column_setting), 0, column_index)
        for index, cells in enumerate(self._rows):
            for column_index, column_setting in enumerate(columns):
                cell = create_setting_editor(
                    column_setting, cells[column_setting.name], partial(self._set_cell, index, column_setting.name)
                )
                self._grid.addWidget(cell, index + 1, column_index)
            remove_button = create_icon_button("close", "Remove this row", partial(self._remove_row, index))
            remove_button.setEnabled(len(self._rows) > max(self._setting.minimum, 1))
            self._grid.addWidget(remove_button, index + 1, len(columns))
        self._add_button.setEnabled(len(self._rows) < self._setting.maximum)

    def _set_rows(self, rows: list[dict[str, Any]]) -> None:
        self._rows = rows
        # New rows are appended in the editor, but the setting must be sorted by `up_to`.
        self._on_change(sorted(rows, key=lambda cells: cells.get("up_to", 0)))

    def _set_cell(self, index: int, name: str, value: Any) -> None:
        self._set_rows(
            [{**cells, name: value} if row_index == index else cells for row_index, cells in enumerate(self._rows)]
        )

    def _add_row(self) -> None:
        new_row = dict((self._rows or self._setting.default)[-1])
        for column_setting in self._setting.children:
            if column_setting.name == "up_to":
                new_row[column_setting.name] = min(new_row[column_setting.name] + 1, column_setting.maximum)
        self._set_rows([*self._rows, new_row])
        self._rebuild_grid()

    def _remove_row(self, index: int) -> None:
        self._set_rows(self._rows[:index] + self._rows[index + 1 :])
        self._rebuild_grid()


def create_column_heading(setting: Setting) -> QWidget:
    heading = create_label(setting.title, "muted")
    heading.setToolTip(format_tooltip(setting.description))
    return heading
