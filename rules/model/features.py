"""The shared procedures that a rule set may lack. The window omits the controls of a procedure that is not in use."""

from typing import Literal, get_args

RuleFeature = Literal[
    "getting_lost",
    "encounters",
    "weather",
    "wind",
    "weather_tables",
    "sea_tables",
    "reaction_tables",
    "travel_clock",
    "difficulty_values",
    "mishaps",
    "speeds",
    "night_watches",
    "loads",
    "mud",
    "local_effects",
]
"""A feature whose name ends in `_tables` means that the rule set reads that section of the house rules."""
ALL_RULE_FEATURES: frozenset[RuleFeature] = frozenset(get_args(RuleFeature))
