"""A form of settings that marks each one that differs from its default."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QVBoxLayout, QWidget

from app.campaign.house_rules import Setting, SettingValues, get_setting_value, set_setting_value
from app.ui.features.house_rules.editors import create_column_heading, create_setting_editor
from app.ui.framework.widgets import (
    create_button,
    create_column,
    create_container,
    create_label,
    create_row,
    create_title_label,
)

MODIFIED_MARKER = "●"
_FULL_WIDTH_TYPES = ("lines", "choices", "rows")
_MAX_COLUMNS = 6
_LABEL_WIDTH_PX = 330


def partition_section(section: Setting) -> tuple[list[Setting], list[Setting]]:
    """Partition the children of `section` into inline settings and subsections with their own page.

    Sibling subsections with identical grid columns count as inline settings, because they are shown as rows of one
    grid.
    """
    shape_counts = Counter(map(_get_grid_column_names, section.children))
    inline_settings = [
        child
        for child in section.children
        if child.value_type != "section"
        or (_get_grid_column_names(child) and shape_counts[_get_grid_column_names(child)] > 1)
    ]
    return inline_settings, [child for child in section.children if child not in inline_settings]


def _get_grid_column_names(setting: Setting) -> tuple[str, ...]:
    is_small = setting.value_type == "section" and len(setting.children) <= _MAX_COLUMNS
    is_flat = is_small and all(child.value_type not in ("section", *_FULL_WIDTH_TYPES) for child in setting.children)
    return tuple(child.name for child in setting.children) if is_flat else ()


def is_setting_modified(setting: Setting, values: SettingValues) -> bool:
    return bool(get_setting_value(values, setting.key) != setting.default)


class SettingsPage(QWidget):
    setting_changed = Signal()
    reset_requested = Signal(Setting)

    def __init__(self, values: SettingValues) -> None:
        super().__init__()
        self._values = values
        self._setting_widgets: list[tuple[Setting, QLabel, QWidget]] = []
        self._content_layout = QVBoxLayout()
        self._content_layout.setSpacing(10)
        self.setLayout(create_column(self._content_layout, None, margin=12))

    def add_note(self, text: str) -> None:
        if text:
            self._content_layout.addWidget(create_label(text, "muted", word_wrap=True))

    def add_section(self, heading: str, note: str, settings: Sequence[Setting]) -> None:
        self._content_layout.addWidget(create_title_label(heading))
        self.add_note(note)
        grid, column_names = QGridLayout(), None
        for setting in settings:
            if setting.value_type in _FULL_WIDTH_TYPES:
                self._add_full_width_row(setting)
                column_names = None
                continue
            if column_names != (column_names := _get_grid_column_names(setting)):
                grid = self._add_grid(setting.children)
            self._add_grid_row(grid, setting)
        self._content_layout.addSpacing(8)
        self._update_modified_markers()

    def _add_grid(self, columns: Sequence[Setting]) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(7)
        grid.setColumnMinimumWidth(0, 220 if columns else _LABEL_WIDTH_PX)
        grid.setColumnStretch(max(len(columns), 1) + 2, 1)
        for column_index, child in enumerate(columns, 1):
            grid.addWidget(create_column_heading(child), 0, column_index)
        self._content_layout.addLayout(grid)
        return grid

    def _add_grid_row(self, grid: QGridLayout, setting: Setting) -> None:
        name_label, reset_button = self._create_label_and_reset_button(setting)
        name_label.setFixedWidth(grid.columnMinimumWidth(0))
        row_index, cells = grid.rowCount(), setting.children or (setting,)
        grid.addWidget(name_label, row_index, 0)
        for column_index, cell in enumerate(cells, 1):
            grid.addWidget(self._create_editor(cell), row_index, column_index, Qt.AlignmentFlag.AlignLeft)
        grid.addWidget(reset_button, row_index, len(cells) + 1, Qt.AlignmentFlag.AlignLeft)

    def _add_full_width_row(self, setting: Setting) -> None:
        name_label, reset_button = self._create_label_and_reset_button(setting)
        header_row = create_row(name_label, reset_button)
        header_row.setStretch(0, 1)
        self._content_layout.addLayout(create_column(header_row, self._create_editor(setting), spacing=4))

    def _create_label_and_reset_button(self, setting: Setting) -> tuple[QWidget, QWidget]:
        """Return a widget with the title and description of `setting`, and the button that resets it."""
        name_label = create_label(word_wrap=True)
        description_labels = [create_label(setting.description, "muted", word_wrap=True)] if setting.description else []
        reset_button = create_button(
            f"Reset{_format_reset_suffix(setting)}", partial(self.reset_requested.emit, setting)
        )
        reset_button.setObjectName(f"reset {'.'.join(setting.key)}")
        reset_button.setStyleSheet("padding: 2px 8px")
        policy = reset_button.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        reset_button.setSizePolicy(policy)
        self._setting_widgets.append((setting, name_label, reset_button))
        return create_container(create_column(name_label, *description_labels, spacing=0)), reset_button

    def _create_editor(self, setting: Setting) -> QWidget:
        value = get_setting_value(self._values, setting.key)
        if setting.value_type == "choice" and value not in setting.options:
            # An option is omitted only if it is equivalent to the default under the active rule set.
            value = setting.default
        return create_setting_editor(setting, value, partial(self._set_setting_value, setting))

    def _set_setting_value(self, setting: Setting, value: Any) -> None:
        set_setting_value(self._values, setting.key, value)
        self._update_modified_markers()
        self.setting_changed.emit()

    def _update_modified_markers(self) -> None:
        for setting, name_label, reset_button in self._setting_widgets:
            is_changed, font = is_setting_modified(setting, self._values), name_label.font()
            font.setBold(is_changed)
            name_label.setFont(font)
            name_label.setText(f"{setting.title}  {MODIFIED_MARKER}" if is_changed else setting.title)
            reset_button.setVisible(is_changed)


def _format_reset_suffix(setting: Setting) -> str:
    if setting.value_type in ("text", *_FULL_WIDTH_TYPES) or setting.option_titles:
        return ""
    defaults = [leaf.default for leaf in setting.iter_leaves()]
    return " to " + ", ".join(
        "on" if default is True else "off" if default is False else str(default) for default in defaults
    )
