"""The dialog that lists the built-in and the campaign's own rule sets, with the operations on the selected one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QDialog, QWidget

from app.campaign.rule_set_options import list_rule_set_options
from app.ui.features.rule_sets import library_operations
from app.ui.features.rule_sets.switching import switch_rule_set
from app.ui.framework.context import FeatureContext
from app.ui.framework.rule_set_input import RuleSetList
from app.ui.framework.widgets import create_button, create_column, create_label, create_row
from maps.errors import UserError
from rules.catalog import read_shipped_definition
from rules.model.state import RuleSetId

_Operation = Callable[[FeatureContext, QWidget, RuleSetId], RuleSetId | None]
"""Acts on the selected rule set, and returns the ID to select afterwards, if that is another one."""


def show_library_dialog(context: FeatureContext) -> None:
    context.journey.pause_travel()
    dialog = RuleSetLibraryDialog(context)
    dialog.exec()
    dialog.deleteLater()
    context.canvas.setFocus()


class RuleSetLibraryDialog(QDialog):
    def __init__(self, context: FeatureContext) -> None:
        super().__init__(context.dialog_parent)
        self.setWindowTitle("Rule sets")
        self._context, self._view_model = context, context.view_model
        self.rule_set_list = RuleSetList()
        self.note_label = create_label(role="muted", word_wrap=True)
        self.error_label = create_label(role="secret", word_wrap=True)
        operations: dict[str, _Operation] = {
            "Play by these rules": lambda context, _, rule_set_id: switch_rule_set(context, rule_set_id),
            "Duplicate and edit…": library_operations.duplicate_rule_set,
            "Edit…": library_operations.edit_rule_set,
            "Rename…": library_operations.rename_rule_set,
            "Delete…": library_operations.delete_rule_set,
            "Export…": library_operations.export_rule_set,
            "Update": library_operations.update_rule_set,
            "Import…": lambda context, parent, _: library_operations.import_rule_set(context, parent),
        }
        self._buttons = {
            text: create_button(text, partial(self._run_operation, operation)) for text, operation in operations.items()
        }
        *selection_buttons, import_button = self._buttons.values()
        button_column = create_column(*selection_buttons, None, import_button, create_button("Close", self.reject))
        list_column = create_column(self.rule_set_list, self.note_label, self.error_label)
        self.setLayout(create_row(list_column, button_column, spacing=12, margin=14))
        self.resize(860, 480)
        self.rule_set_list.currentRowChanged.connect(self._update_buttons)
        self._update_list(self._view_model.state.rule_set_id)

    def _run_operation(self, operation: _Operation) -> None:
        selected_id = self.rule_set_list.selected_option.id
        try:
            self._update_list(operation(self._context, self, selected_id) or selected_id)
        except UserError as error:
            self.error_label.setText(str(error))
            self.error_label.show()

    def _update_list(self, selected_id: RuleSetId) -> None:
        options = list_rule_set_options(self._view_model.campaign.definitions)
        self.rule_set_list.set_options(options, selected_id, self._view_model.state.rule_set_id)

    def _update_buttons(self) -> None:
        option = self.rule_set_list.selected_option
        is_in_play, has_definition = option.id == self._view_model.state.rule_set_id, option.definition_text is not None
        is_outdated = (
            option.is_builtin and has_definition and option.definition_text != read_shipped_definition(option.id)
        )
        for text, is_enabled in {
            "Play by these rules": not is_in_play,
            "Duplicate and edit…": has_definition,
            "Edit…": not option.is_builtin,
            "Rename…": not option.is_builtin,
            "Delete…": not (option.is_builtin or is_in_play),
            "Export…": has_definition,
        }.items():
            self._buttons[text].setEnabled(is_enabled)
        self._buttons["Update"].setVisible(is_outdated)
        if not has_definition:
            note = "These rules cannot be duplicated. Change their numbers in Rules > House rules."
        elif is_outdated:
            note = "The campaign's copy differs from the one in this release. Update replaces it and keeps the sheets."
        elif option.is_builtin:
            note = "To change these rules, duplicate them."
        else:
            note = "Your own rule set, stored in this campaign. Export it to use it in another."
        self.note_label.setText(note)
        self.error_label.hide()
