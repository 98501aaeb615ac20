"""Tests of the list of rule sets that a user can choose."""

import pytest

from app.campaign.rule_set_options import RuleSetOption, get_rule_set_option
from rules.catalog import list_shipped_ids, read_shipped_definition


@pytest.mark.parametrize("rule_set_id", list_shipped_ids())
def test_shipped_option_equals_the_option_of_its_compiled_definition(rule_set_id):
    assert get_rule_set_option(rule_set_id) == RuleSetOption.from_definition(read_shipped_definition(rule_set_id))
