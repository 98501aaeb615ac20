"""The Rules menu's choice of rule set, and the commands that manage the campaign's own rule sets."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from app.campaign.rule_set_options import list_rule_set_options
from app.ui.features.rule_sets.switching import switch_rule_set
from app.ui.framework.commands import Command
from app.ui.framework.context import FeatureContext
from app.ui.framework.menus import MenuItem, add_menu_items, populate_on_show
from rules.registry import list_builtin_ids
lazy from app.ui.features.rule_sets.library_dialog import show_library_dialog
lazy from app.ui.features.rule_sets.library_operations import duplicate_rule_set, edit_rule_set

_MAX_SUMMARY_WIDTH_PX = 560


def register_feature(context: FeatureContext) -> None:
    view_model, commands = context.view_model, context.commands
    populate_on_show(commands.add_menu("rules.rule_set", "Rule set"), partial(_populate_rule_set_menu, context))
    commands.add_commands(
        "rules",
        [
            Command(
                "rules.edit_rule_set",
                "Edit this rule set…",
                lambda: edit_rule_set(context, context.dialog_parent, view_model.state.rule_set_id),
                is_visible=lambda: view_model.state.rule_set_id not in list_builtin_ids(),
            ),
            Command(
                "rules.duplicate_rule_set",
                "Duplicate and edit…",
                lambda: duplicate_rule_set(context, context.dialog_parent, view_model.state.rule_set_id),
                tooltip="Make a rule set of your own from the one in play",
                is_visible=lambda: view_model.state.rule_set_id in view_model.campaign.definitions,
            ),
            Command(
                "rules.manage_rule_sets",
                "Manage rule sets…",
                lambda: show_library_dialog(context),
                tooltip="Duplicate, edit, import, export, rename or delete a rule set",
            ),
        ],
        with_separator=False,
    )


def _populate_rule_set_menu(context: FeatureContext, menu: QMenu) -> None:
    view_model, metrics = context.view_model, menu.fontMetrics()
    items = (
        MenuItem(
            f"{option.title}\t{metrics.elidedText(option.summary, Qt.TextElideMode.ElideRight, _MAX_SUMMARY_WIDTH_PX)}",
            partial(switch_rule_set, context, option.id),
            option.id == view_model.state.rule_set_id,
        )
        for option in list_rule_set_options(view_model.campaign.definitions)
    )
    add_menu_items(menu, view_model, items)
