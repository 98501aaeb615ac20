"""The standing orders dialog."""

from app.ui.framework.context import FeatureContext
from app.ui.framework.forms import FieldForm
from app.ui.framework.widgets import create_column, create_label, create_row, show_form_dialog

_FIRST_COLUMN_GROUP_COUNT = 3


def edit_standing_orders(context: FeatureContext) -> None:
    view_model = context.view_model
    rule_set = view_model.rule_set
    field_specs = rule_set.get_standing_order_fields()
    form = FieldForm(field_specs, rule_set.get_standing_orders(view_model.state).__getitem__)
    groups = list(dict.fromkeys(field_spec.group for field_spec in field_specs))
    columns = []
    for column_groups in filter(None, (groups[:_FIRST_COLUMN_GROUP_COUNT], groups[_FIRST_COLUMN_GROUP_COUNT:])):
        columns.append(column := create_column(spacing=8))
        for group in column_groups:
            if group:
                column.addWidget(create_label(group, "heading"))
            column.addLayout(form.create_layout(group))
            column.addSpacing(8)
        column.addStretch()
    caption = create_label(view_model.translate_terms("What the Company does when you give no order."), "muted")
    body = create_column(caption, create_row(*columns, spacing=30), spacing=14)
    if show_form_dialog(context.dialog_parent, "Standing orders", body):
        state = rule_set.update_standing_orders(view_model.state, **form.get_changed_values())
        view_model.set_state("Standing orders", state)
