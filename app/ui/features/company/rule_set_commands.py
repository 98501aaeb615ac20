"""Builds commands and dialogs from the `ActionSpec`s of the active rule set."""

from functools import partial

from PySide6.QtGui import QAction

from app.ui.framework.commands import Command
from app.ui.framework.context import FeatureContext
from app.ui.framework.forms import DataclassForm
from app.ui.framework.rule_queries import create_step_context, has_travel_journey, submit_order_and_show_result
from app.ui.framework.view_model import CampaignViewModel
from app.ui.framework.widgets import escape_mnemonics, show_form_dialog
from maps.errors import UserError
from rules.model.action_specs import ActionSpec
from rules.model.orders import Peregrinate


def get_action_specs(view_model: CampaignViewModel) -> dict[str, ActionSpec]:
    """Return the actions of the active rule set, by command ID."""
    step_context = create_step_context(view_model.campaign)
    rule_set = step_context.rule_set
    return {f"{rule_set.id}.{action_spec.id}": action_spec for action_spec in rule_set.list_actions(step_context)}


def submit_action(context: FeatureContext, action_spec: ActionSpec) -> None:
    """Submit the order of `action_spec`, first prompting for the values of `action_spec.fields` if it has any.

    Raise `UserError` if the action is unavailable, and `LookupError` if it has no order.
    """
    if action_spec.unavailable_reason:
        raise UserError(action_spec.unavailable_reason)
    title, order = action_spec.title.removesuffix("…"), action_spec.order
    if order is None:
        raise LookupError(f"Action {action_spec.id!r} has neither an order nor a command handler.")
    if not action_spec.fields:
        submit_order_and_show_result(context, title, order)
        return
    form = DataclassForm(order, action_spec.fields)
    if show_form_dialog(context.dialog_parent, title, form.create_layout(), action_spec.accept_title):
        submit_order_and_show_result(context, title, form.build_record())


class RuleSetCommands:
    """Synchronizes the Party menu with the actions of the active rule set.

    A command is registered when the rule set first lists its action, and is hidden and disabled while the action is not
    listed.
    """

    def __init__(self, context: FeatureContext) -> None:
        self._context = context
        self.action_specs: dict[str, ActionSpec] = {}
        """The current actions, by command ID."""
        self._actions: dict[str, QAction] = {}
        self._rule_set = context.view_model.rule_set
        self._submenu = context.commands.add_menu("party.other_actions", "Other actions")
        context.view_model.committed.connect(self._update_commands)
        self._update_commands()

    def _update_commands(self) -> None:
        previous_ids, self.action_specs = self.action_specs.keys(), get_action_specs(self._context.view_model)
        if self.action_specs.keys() != previous_ids:
            for command_id, action_spec in self.action_specs.items():
                if command_id not in self._actions:
                    self._actions[command_id] = self._register_command(command_id, action_spec)
            for command_id, action in self._actions.items():
                action.setVisible(command_id in self.action_specs)
            self._context.commands.update_actions()
        if self._rule_set is not self._context.view_model.rule_set:
            # An edited definition keeps its action IDs, but may change their texts.
            self._rule_set = self._context.view_model.rule_set
            for command_id, action_spec in self.action_specs.items():
                self._actions[command_id].setText(escape_mnemonics(action_spec.title))
        self._submenu.menuAction().setVisible(any(not spec.button_title for spec in self.action_specs.values()))

    def _register_command(self, command_id: str, action_spec: ActionSpec) -> QAction:
        commands = self._context.commands
        command = Command(
            command_id,
            escape_mnemonics(action_spec.title),
            partial(self._submit_current_action, command_id),
            [action_spec.shortcut] if action_spec.shortcut else [],
            tooltip=action_spec.hint,
            is_enabled=lambda: command_id in self.action_specs,
            has_user_text=True,
        )
        menu_id = "party" if action_spec.button_title else "party.other_actions"
        (action,) = commands.add_commands(menu_id, [command], with_separator=False)
        if action_spec.button_title:
            commands.get_menu(menu_id).insertAction(self._submenu.menuAction(), action)
        return action

    def _submit_current_action(self, command_id: str) -> None:
        view_model, action_spec = self._context.view_model, self.action_specs[command_id]
        if action_spec.order == Peregrinate() and view_model.is_party_on_map and not has_travel_journey(view_model):
            action_spec = action_spec._replace(order=Peregrinate(view_model.selection))
        submit_action(self._context, action_spec)
