"""The definition editor: a form and a TOML editor over the same text, with a live preview."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QLineEdit, QTabWidget, QWidget

from app.campaign.definition_text import find_error_line, set_definition_values
from app.campaign.rule_set_options import RuleSetOption
from app.ui.features.rule_sets.preview_table import PreviewTable
from app.ui.features.rule_sets.quick_form import QuickSettingsForm
from app.ui.features.rule_sets.toml_view import TomlView
from app.ui.framework.widgets import create_button, create_column, create_label, create_row, show_message_box
from maps.errors import UserError
from rules.catalog import compile_rule_set
from rules.systems.generic.document import DefinitionError, KeyPath

MAX_TITLE_LENGTH = 60
_DEBOUNCE_MS = 200
_PREVIEW_CAPTION = "A new party on foot, in fair weather. The odds are for one check, off the road."


class DefinitionEditor(QDialog):
    """The TOML text is the only state. A form edit rewrites it, and an edit of the text refills the form."""

    def __init__(
        self, parent: QWidget, option: RuleSetOption, accept_text: str, save_option: Callable[[RuleSetOption], object]
    ) -> None:
        """Create an editor for the definition of `option`.

        `save_option` is called on acceptance; if it raises `UserError`, the dialog stays open.
        """
        super().__init__(parent)
        self.setWindowTitle("Edit the rule set")
        self._rule_set_id, self._save_option = option.id, save_option
        self._pending_values: dict[KeyPath, object] = {}
        self._form_text: str | None = None
        """The text that the form displays."""
        self.title_field = QLineEdit(maxLength=MAX_TITLE_LENGTH)
        self.summary_field = QLineEdit()
        self.title_field.setAccessibleName("Name")
        self.summary_field.setAccessibleName("Description")
        self.form, self.preview_table = QuickSettingsForm(self._queue_value), PreviewTable()
        self.toml_view = TomlView(option.definition_text or "")
        self._initial_text = self.toml_view.get_text()
        self.tabs = QTabWidget()
        self.tabs.addTab(self.form, "Common numbers")
        self.tabs.addTab(self.toml_view, "TOML")
        self.error_label = create_label(role="secret", word_wrap=True)
        self._show_error_button = create_button("Show the line", self._show_error_line)
        self._update_timer = QTimer(self, singleShot=True, interval=_DEBOUNCE_MS)
        self._update_timer.timeout.connect(self._apply_edits)
        self._build_layout(accept_text)
        self.title_field.textEdited.connect(lambda text: self._queue_value(("title",), text.strip()))
        self.summary_field.textEdited.connect(lambda text: self._queue_value(("summary",), text.strip()))
        self.toml_view.textChanged.connect(self._update_timer.start)
        self.tabs.currentChanged.connect(self._apply_edits)
        self._apply_edits()
        self.title_field.selectAll()
        self.title_field.setFocus()

    def run_modal(self) -> bool:
        """Show the dialog, and return whether the definition was saved."""
        is_saved = bool(self.exec())
        self.deleteLater()
        return is_saved

    def accept(self) -> None:
        if option := self._apply_edits():
            try:
                self._save_option(option)
            except UserError as error:
                self.error_label.setText(str(error))
            else:
                super().accept()

    def reject(self) -> None:
        self._apply_edits()
        if self.toml_view.get_text() == self._initial_text or show_message_box(
            self,
            "Discard your changes to this rule set?",
            "Discard",
            cancel_text="Keep editing",
            is_reject_default=True,
        ):
            super().reject()

    def _build_layout(self, accept_text: str) -> None:
        header = create_row(create_label("Name"), self.title_field, create_label("Description"), self.summary_field)
        header.setStretch(1, 1)
        header.setStretch(3, 3)
        body = create_row(
            self.tabs,
            create_column(
                create_label("Preview", "heading"),
                create_label(_PREVIEW_CAPTION, "muted", word_wrap=True),
                self.preview_table,
            ),
            spacing=14,
        )
        body.setStretch(0, 3)
        body.setStretch(1, 2)
        footer = create_row(
            self.error_label,
            self._show_error_button,
            create_button(accept_text, self.accept, "primary"),
            create_button("Cancel", self.reject),
        )
        footer.setStretch(0, 1)
        layout = create_column(header, body, footer, spacing=10, margin=14)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        screen_rect = self.screen().availableGeometry()
        self.resize(min(1240, screen_rect.width() - 40), min(820, screen_rect.height() - 70))

    def _queue_value(self, key_path: KeyPath, value: object) -> None:
        self._pending_values[key_path] = value
        self._update_timer.start()

    def _apply_edits(self) -> RuleSetOption | None:
        """Apply the pending form values to the TOML text, and return its `RuleSetOption`, or `None` if invalid."""
        is_form_edit = bool(self._pending_values)
        text = self.toml_view.get_text()
        try:
            if is_form_edit:
                values, self._pending_values = self._pending_values, {}
                self.toml_view.replace_text(text := set_definition_values(text, values))
                self._form_text = text
            rule_set = compile_rule_set(text)
            if rule_set.id != self._rule_set_id:
                raise DefinitionError(("id",), rule_set.id, f'"{self._rule_set_id}", under which the sheets are stored')
        except UserError as error:
            self._show_error(text, error)
            return None
        finally:
            self._update_timer.stop()
        self._show_error(text, None)
        self.preview_table.show_definition(rule_set.definition)
        if text != self._form_text:
            self._form_text = text
            self.title_field.setText(rule_set.title)
            self.summary_field.setText(rule_set.summary)
            self.summary_field.setCursorPosition(0)
            self.form.show_definition(rule_set.definition)
        return RuleSetOption.from_definition(text)

    def _show_error(self, text: str, error: UserError | None) -> None:
        line_index = find_error_line(text, error) if error else None
        self.toml_view.mark_error_line(line_index)
        prefix = "" if line_index is None else f"Line {line_index + 1}. "
        self.error_label.setText(f"{prefix}{error}" if error else "")
        self._show_error_button.setVisible(line_index is not None)
        self.preview_table.setEnabled(not error)
        # An error that the form caused can be corrected there. After any other, the form does not match the text.
        for widget in (self.form, self.title_field, self.summary_field):
            widget.setEnabled(not error or text == self._form_text)

    def _show_error_line(self) -> None:
        self.tabs.setCurrentWidget(self.toml_view)
        self.toml_view.go_to_error_line()
