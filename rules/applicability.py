"""Which house rules take effect under a rule set, and the rule set's own terms in the window's fixed texts."""

import re

from rules.engine.context import Addon, RuleSet
from rules.model.features import RuleFeature
from rules.registry import list_registered_hooks

_FEATURES_BY_SECTION: dict[str, RuleFeature] = {
    "lost_style": "getting_lost",
    "encounter_frequency": "encounters",
    "weather": "weather_tables",
    "sea": "sea_tables",
    "encounters": "reaction_tables",
}
_TERM_PATTERN = re.compile(r"\b(Guide|Company|Turn)(?=s?\b)")


def is_setting_applicable(rule_set: RuleSet, key: tuple[str, ...]) -> bool:
    """Return whether the house rule or section at `key`, or any of its descendants, takes effect under `rule_set`."""
    match key:
        case ("stops", reason):
            return reason in rule_set.stop_reasons
        case ("real_dice", kind):
            return kind in rule_set.roll_kinds
        case ("real_dice",):
            return bool(rule_set.roll_kinds)
        case ("sight", *_):
            return rule_set.has_sight_rules
        case (section, *_) if section in _FEATURES_BY_SECTION:
            return _FEATURES_BY_SECTION[section] in rule_set.features
    owners = [
        hooks
        for hooks in list_registered_hooks()
        if (hooks.settings_type and (hooks.settings_type.section_key,) == key[:1])
        or any(toggle.key[:1] == key[:1] for toggle in hooks.setting_toggles)
    ]
    if toggle_owners := [hooks for hooks in owners if any(toggle.key == key for toggle in hooks.setting_toggles)]:
        owners = toggle_owners
    return not owners or any(
        hooks.supports_rule_set(rule_set) if isinstance(hooks, Addon) else type(hooks) is type(rule_set)
        for hooks in owners
    )


def translate_terms(rule_set: RuleSet, text: str) -> str:
    """Return `text` with "Guide", "Company" and "Turn" replaced by the terms of `rule_set`.

    `text` must not contain user input, which would be translated too.
    """
    terms = {"Guide": rule_set.guide_term, "Company": rule_set.party_term, "Turn": rule_set.turn_term}

    def get_term(match: re.Match[str]) -> str:
        term = terms[match[0]]
        return term if match.start() else term[:1].upper() + term[1:]

    return _TERM_PATTERN.sub(get_term, text)
