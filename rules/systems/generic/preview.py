"""The common numbers of a definition, and their results by terrain, for the form that edits a rule set."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from maps.model.terrain import TerrainKind
from rules.model.field_specs import FieldSpec, format_display_name
from rules.systems.generic.definition import Definition, create_preview_scope
from rules.systems.generic.document import KeyPath, Node, format_key_path
from rules.systems.generic.encounters import get_check_count
from rules.systems.generic.loader import LAND_KINDS
from rules.systems.generic.navigation import compute_lost_probability

_FRACTION_PATTERN = re.compile(r"[\d. ]+/[\d. ]+")
_SETTING_TITLES: dict[KeyPath, tuple[str, str]] = {
    ("day", "travel_hours"): ("Travel", "Hours of travel a day"),
    ("travel", "per_day"): ("Travel", "Distance a day"),
    ("travel", "per_hour"): ("Travel", "Distance an hour"),
    ("travel", "hex_cost"): ("Travel", "Cost of a hex"),
    ("travel", "daily_budget"): ("Travel", "Budget a day"),
    ("travel", "road"): ("Travel", "Road multiplier"),
    ("travel", "terrain"): ("Terrain", "Multiplier"),
    ("lost", "chance"): ("Getting lost", "Chance"),
    ("lost", "at_least"): ("Getting lost", "Target"),
    ("lost", "at_most"): ("Getting lost", "Target"),
    ("encounters", "chance"): ("Encounters", "Chance"),
    ("encounters", "at_least"): ("Encounters", "Lowest roll"),
    ("encounters", "at_most"): ("Encounters", "Highest roll"),
    ("encounters", "surprise"): ("Encounters", "Surprise, in 6"),
}
"""The group and title of the settings under each key path."""


class QuickSetting(NamedTuple):
    path: KeyPath
    """The keys and list indices that lead to the value in the TOML document."""
    spec: FieldSpec
    """Its `value_type` is `str` for a fraction such as "2/3"."""
    value: int | float | str


class PreviewRow(NamedTuple):
    """The figures of a new party on foot. Distances are in `Definition.scale.unit`, and 0 if impassable."""

    terrain: TerrainKind
    daily_distance: float
    road_daily_distance: float
    lost_probability: float
    """The probability of failing one check, off roads."""
    encounter_probability: float | None
    """The probability of an encounter at one daytime check, or `None` if the definition has no such check."""


def list_quick_settings(definition: Definition) -> list[QuickSetting]:
    """Return a `QuickSetting` for each directly editable numeric literal in `definition`, grouped by topic."""
    root = Node(definition.document)
    sources = [
        (root.get_child(str(table)).get_child(str(key)), *titles) for (table, key), titles in _SETTING_TITLES.items()
    ]
    for name, node in root.get_child("values").iter_children():
        title = format_display_name(name)
        sources.append((node, title, "") if isinstance(node.value, dict) else (node, "Values", title))
    for name, node in root.get_child("supply").iter_children():
        title = definition.counters[name].title
        sources.append((node.get_child("start"), "Supplies", f"{title} at the start"))
        sources.append((node.get_child("per_day"), "Supplies", f"{title} a day"))
    settings = [setting for node, group, title in sources for setting in _iter_settings(node, group, title)]
    groups = list(dict.fromkeys(setting.spec.group for setting in settings))
    return sorted(settings, key=lambda setting: groups.index(setting.spec.group))


def _iter_settings(node: Node, group: str, title: str) -> Iterator[QuickSetting]:
    value = node.value
    if isinstance(value, dict):
        for key, child in node.iter_children():
            if key not in ("by", "if"):
                row_title = {"else": "otherwise", "then": f"if {value.get('if')}"}.get(key, key.replace("_", " "))
                yield from _iter_settings(child, group, f"{title}: {row_title}" if title else row_title)
    elif type(value) in (int, float) or (isinstance(value, str) and _FRACTION_PATTERN.fullmatch(value)):
        is_whole = type(value) is int and group in ("Getting lost", "Encounters", "Supplies")
        value_type = str if isinstance(value, str) else int if is_whole else float
        minimum, maximum = (0, 9999) if isinstance(value, str) else (min(0, value), max(9999, value))
        name, title = format_key_path(node.path), format_display_name(title)
        yield QuickSetting(
            node.path, FieldSpec(name, value_type, (), minimum, maximum, title=title, group=group), value
        )


def build_preview(definition: Definition) -> list[PreviewRow]:
    """Return the daily distances and the lost and encounter probabilities of `definition` per land terrain."""
    rows = []
    for kind in LAND_KINDS:
        scope, check = create_preview_scope(definition, terrain=kind), definition.encounters.check
        rates = [
            definition.land_speed.compute_rate(way_scope, definition.march_minutes)
            for way_scope in (scope, create_preview_scope(definition, terrain=kind, way="road"))
        ]
        distance, road_distance = (float(rate.hexes_per_day) * definition.scale.size if rate else 0.0 for rate in rates)
        encounter_probability = 1 - (1 - check.compute_probability(scope)) ** get_check_count(scope) if check else None
        rows.append(PreviewRow(kind, distance, road_distance, compute_lost_probability(scope), encounter_probability))
    return rows
