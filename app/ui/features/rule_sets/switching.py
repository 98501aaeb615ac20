"""The change of the rule set in play."""

from app.ui.framework.context import FeatureContext
from rules.model.orders import ChangeRules
from rules.model.state import RuleSetId


def switch_rule_set(context: FeatureContext, rule_set_id: RuleSetId) -> None:
    view_model = context.view_model
    if rule_set_id == view_model.state.rule_set_id:
        return
    context.journey.submit_order("Change the rule set", ChangeRules(rule_set_id))
    if rule_set_id == view_model.state.rule_set_id:
        view_model.show_message(f"The rules are now {view_model.rule_set.title}. Everyone keeps a sheet for each set.")
