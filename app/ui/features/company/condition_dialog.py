"""The dialog that adds a condition to a member, a mount or a vehicle."""

from app.ui.framework.context import FeatureContext
from app.ui.framework.forms import DataclassForm
from app.ui.framework.widgets import (
    show_form_dialog,
)
from maps.errors import UserError
from rules import roster
from rules.model.company import Condition, Member, Mount, Vehicle
from rules.model.field_specs import list_field_specs


def show_add_condition_dialog(context: FeatureContext, entity: Member | Mount | Vehicle) -> None:
    labels = {
        "name": "Condition",
        "days": "Days that it lasts",
        "dv": "Added to their DVs",
        "slowness": "Times slower on land",
        "stops_healing": "It stops healing",
        "needs_rest": "Only days of rest count",
        "holds_up": "The Company waits for it to pass",
        "disables": "The Company cannot march with it",
        "secret": "They have yet to notice it",
    }
    rule_set = context.view_model.rule_set
    field_specs = [
        field_spec._replace(title=context.view_model.translate_terms(field_spec.title))
        for field_spec in list_field_specs(Condition, labels)
        if field_spec.name != "dv" or "difficulty_values" in rule_set.features
    ]
    form = DataclassForm(Condition(""), field_specs)
    if show_form_dialog(context.dialog_parent, f"A condition for {entity.name}", form.create_layout(), "Add"):
        if not form.build_record().name:
            raise UserError("A condition needs a name.")
        conditions = (*entity.conditions, form.build_record())
        context.view_model.set_state(
            "Add a condition", roster.update_entity(context.view_model.state, entity, conditions=conditions)
        )
