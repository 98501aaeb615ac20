"""The form for the common numbers of a definition."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QAbstractSpinBox, QGridLayout, QScrollArea, QWidget

from app.ui.framework.field_editors import FieldEditor, create_field_editor
from app.ui.framework.widgets import create_column, create_container, create_label
from rules.systems.generic.definition import Definition
from rules.systems.generic.document import KeyPath
from rules.systems.generic.preview import QuickSetting, list_quick_settings

_EDITOR_WIDTH_PX = 96
_DECIMAL_COUNT = 2


class QuickSettingsForm(QScrollArea):
    def __init__(self, on_value_changed: Callable[[KeyPath, object], object]) -> None:
        super().__init__(widgetResizable=True)
        self._on_value_changed = on_value_changed
        self.editors: dict[KeyPath, FieldEditor] = {}

    def show_definition(self, definition: Definition) -> None:
        """Rebuild the form from `definition`, without calling `on_value_changed`."""
        self.editors = {}
        layout = create_column(margin=10)
        for group, settings in groupby(list_quick_settings(definition), lambda setting: setting.spec.group):
            grid = QGridLayout()
            grid.setHorizontalSpacing(12)
            grid.setVerticalSpacing(3)
            grid.setColumnStretch(1, 1)
            for row_index, setting in enumerate(settings):
                # The fallback rows of nested lookups are the usual case, so they need no qualifier.
                label = setting.spec.label.replace("otherwise: ", "")
                grid.addWidget(self._create_editor(setting), row_index, 0)
                grid.addWidget(create_label(label, word_wrap=True), row_index, 1)
            layout.addWidget(create_label(group, "heading"))
            layout.addLayout(grid)
            layout.addSpacing(10)
        layout.addWidget(create_label("Formulas, rules, tables and actions are on the TOML tab.", "muted"))
        layout.addStretch()
        self.setWidget(create_container(layout))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Pass a wheel event over an unfocused editor to the scroll area, so that scrolling changes no value."""
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QAbstractSpinBox) and not watched.hasFocus():
            event.ignore()
            return True
        return super().eventFilter(watched, event)

    def _create_editor(self, setting: QuickSetting) -> QWidget:
        step = 0.05 if setting.spec.value_type is float and 0 < abs(float(setting.value)) < 2 else 1
        decimal_count = max(_DECIMAL_COUNT, len(str(setting.value).partition(".")[2]))
        editor = self.editors[setting.path] = create_field_editor(
            setting.spec._replace(step=step, decimals=decimal_count)
        )
        editor.set_value(setting.value)
        editor.connect_change_handler(partial(self._report_value, setting.path, decimal_count))
        editor.widget.setFixedWidth(_EDITOR_WIDTH_PX)
        editor.widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        editor.widget.installEventFilter(self)
        return editor.widget

    def _report_value(self, key_path: KeyPath, decimal_count: int) -> None:
        value = self.editors[key_path].get_value()
        self._on_value_changed(key_path, round(value, decimal_count) if isinstance(value, float) else value)
