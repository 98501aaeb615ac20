"""Tests of the field editors and of the dialog form."""

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from app.ui.framework.field_editors import create_field_editor
from app.ui.framework.forms import FieldForm
from app.ui.framework.widgets import create_container
from rules.model.field_specs import FieldSpec


@pytest.mark.parametrize(
    ("field_spec", "values"),
    [
        (FieldSpec("flag", bool), [True, False]),
        (FieldSpec("days", int, minimum=0, maximum=9, is_optional=True), [0, None, 9]),
        (FieldSpec("ratio", float, minimum=-1, maximum=1), [-0.25, 1.0]),
        (FieldSpec("duty", str, ("a", "b"), is_optional=True), ["b", None, "a"]),
        (FieldSpec("seasons", tuple, ("a", "b", "c")), [("a", "c"), ()]),
        (FieldSpec("name", str), ["<b>Salt & iron", ""]),
        (FieldSpec("notes", str, is_multiline=True), ["<b>one\n\ntwo", ""]),
        (FieldSpec("entries", tuple), [("one", "", "two"), ()]),
    ],
)
def test_editor_returns_the_value_that_was_set(qtbot, field_spec, values):
    editor = create_field_editor(field_spec)
    qtbot.addWidget(editor.widget)
    for value in values:
        editor.set_value(value)
        assert editor.get_value() == value


def test_form_reports_only_edited_fields_even_if_others_exceed_their_bounds(qtbot):
    values = {"name": "Ann", "count": 50, "kind": "unlisted", "ratio": 0.125}
    field_specs = [
        FieldSpec("name", str),
        FieldSpec("count", int, maximum=9),
        FieldSpec("kind", str, ("a", "b")),
        FieldSpec("ratio", float, maximum=1),
    ]
    form = FieldForm(field_specs, values.__getitem__)
    qtbot.addWidget(container := create_container(form.create_layout()))
    assert form.get_changed_values() == {}
    QTest.keyClicks(container.findChild(QLineEdit, "name"), "e ")
    assert form.get_changed_values() == {"name": "Anne"}
