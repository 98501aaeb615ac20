"""The scale of each map, with the rule set's default for a map that has none."""

from dataclasses import replace

from maps.model.changes import WORLD_SCOPE, RecordChange
from maps.model.records import MapInfo
from maps.model.world import World
from rules.engine.context import ResolvedRules
from rules.model.map_scale import MapScale
from rules.model.state import RuleSetId


def get_scale(rules: ResolvedRules, rule_set_id: RuleSetId, info: MapInfo) -> MapScale:
    """Return the scale stored in `info`, or the default of `rule_set_id` if `info.scale` is `None`."""
    if info.scale is not None:
        return MapScale(info.scale, info.unit)
    return rules.get_rule_set(rule_set_id).get_default_scale(rules)


def list_scale_changes(world: World, rules: ResolvedRules, rule_set_id: RuleSetId) -> list[RecordChange]:
    """Return the changes that store the default scale of `rule_set_id` in each map of `world` that has no scale."""
    changes = []
    for key, game_map in world.maps.items():
        if game_map.info.scale is None:
            size, unit = get_scale(rules, rule_set_id, game_map.info)
            changes.append(RecordChange(WORLD_SCOPE, "maps", key, replace(game_map.info, scale=float(size), unit=unit)))
    return changes


def store_default_scales(new_world: World, rules: ResolvedRules, rule_set_id: RuleSetId) -> None:
    """Store the default scale of `rule_set_id` in each map of `new_world` that has none.

    The world is modified directly, so it must not belong to a campaign yet.
    """
    new_world.apply_changes(list_scale_changes(new_world, rules, rule_set_id))
