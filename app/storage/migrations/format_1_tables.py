"""Conversion of format 1's lists of lines, in regions and house rules, to the JSON of tables and assignments.

The line syntax is frozen here, so that a converted table keeps its probabilities.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import count, pairwise
from typing import Any

JsonObject = dict[str, Any]

REGION_TABLE_FIELDS = {
    "encounters": ("encounters", "encounter", "any"),
    "night_encounters": ("by night", "encounter", "night"),
    "local_effects": ("local effects", "local_effect", "any"),
}
"""The name suffix, the purpose and the time for each list of a region."""
_HOUSE_RULE_FIELDS = {
    ("encounters", "tables"): {
        "day": ("by day", "encounter", "day"),
        "night": ("by night", "encounter", "night"),
        "local_effects": ("local effects", "local_effect", "any"),
    },
    ("clocks", "terrain"): {
        "enemies": ("enemies", "enemy", "any"),
        "feature": ("features", "feature", "any"),
        "resource": ("resources", "resource", "any"),
    },
}
_KIND_TITLES = {
    **{kind: kind.capitalize() for kind in ("plains", "forest", "jungle", "hills", "mountains")},
    **{kind: kind.capitalize() for kind in ("swamp", "desert", "arctic", "shallows", "ocean")},
    "deep-forest": "Deep forest",
    "broken": "Broken land",
}
_MAX_REGION_NAME_LENGTH = 150

_DICE_PATTERN = re.compile(
    r"(?<![\w.])(\d*)d(\d+|%)(?:\s?([-+−])\s?(\d{1,6})(?![\dd]))?(?:\s?[x×*]\s?(\d{1,6}))?(?!\w)", re.IGNORECASE
)
_NUMBERED_LINE_PATTERN = re.compile(r"\(?(\d{1,4})(?:\s*[-–—]\s*(\d{1,4}))?(\s*[.):|\t]\s*|\s+[-–—]\s+|\s+)(\S.*)")
_BULLET_PATTERN = re.compile(r"^(?:[-*•–—+]\s+|[•|]\s*)")
_HEADING_PATTERN = re.compile(r"(?:\d*d[\d%]+|roll|encounter)\b.*|.*\b\d*d[\d%]+\)?:?|.*:", re.IGNORECASE)
_SIGN_PATTERN = re.compile(r"\(sign:([^()]*)\)", re.IGNORECASE)


class TableConverter:
    """Collects the converted tables and assignments, by record key."""

    def __init__(self) -> None:
        self.tables: dict[str, JsonObject] = {}
        self.assignments: dict[str, JsonObject] = {}

    def extract_house_rule_tables(self, house_rules: Mapping[str, Any]) -> JsonObject:
        """Extract the per-terrain lists in `house_rules` into `self.tables`, and return a copy of the remaining rules.

        Raise `ValueError` for an unknown terrain kind or a malformed section.
        """
        remaining_rules = deepcopy(dict(house_rules))
        for (section_key, group_key), fields in _HOUSE_RULE_FIELDS.items():
            section = remaining_rules.get(section_key)
            if not isinstance(section, dict) or not isinstance(group := section.get(group_key), dict):
                continue
            for kind, values in list(group.items()):
                location = f"{section_key}.{group_key}.{kind[:40]}"
                if kind not in _KIND_TITLES or not isinstance(values, dict):
                    raise ValueError(f"{location}: expected a section for one of {', '.join(_KIND_TITLES)}.")
                for field in filter(values.__contains__, fields):
                    self._add_terrain_lines(kind, values.pop(field), f"{location}.{field}", *fields[field])
                if values and group_key == "tables":
                    raise ValueError(f"{location}.{min(values)[:40]}: expected one of {', '.join(fields)}.")
                if not values:
                    del group[kind]
            if not group:
                del section[group_key]
            if not section:
                del remaining_rules[section_key]
        return remaining_rules

    def add_region_tables(self, map_key: str, key: str, region: JsonObject) -> None:
        target = {"kind": "region", "key": key, "map": map_key}
        region_name = " ".join(re.sub(r"[\[\]]", "", region["name"]).split())[:_MAX_REGION_NAME_LENGTH] or "Region"
        for field, (suffix, purpose, time) in REGION_TABLE_FIELDS.items():
            if name := self._add_table(f"{region_name}: {suffix}", region.get(field, ())):
                self._add_assignment(name, target, purpose, time)
                if purpose == "encounter":
                    # In format 1, a region's encounters did not replace the terrain's enemies.
                    self._add_assignment("", target, "enemy", "any")

    def _add_terrain_lines(self, kind: str, lines: Any, location: str, suffix: str, purpose: str, time: str) -> None:
        if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
            raise ValueError(f"{location}: expected a list of lines of text.")
        target = {"kind": "terrain_kind", "key": kind, "map": ""}
        self._add_assignment(
            self._add_table(f"House rules: {_KIND_TITLES[kind]} {suffix}", lines), target, purpose, time
        )
        if purpose == "encounter":
            # The terrain keeps its built-in enemies, unless a later list replaces them.
            self._add_assignment(f"{_KIND_TITLES[kind]} enemies", target, "enemy", "any")

    def _add_table(self, base_name: str, lines: Sequence[str]) -> str:
        """Convert `lines` to a table, store it under a unique name derived from `base_name`, and return that name.

        Return "" and store nothing if `lines` are blank.
        """
        if not (table := convert_lines(lines)):
            return ""
        name = next(name for name in _iter_numbered_names(base_name) if name.casefold() not in self.tables)
        self.tables[name.casefold()] = {"name": name, **table}
        return name

    def _add_assignment(self, table_name: str, target: JsonObject, purpose: str, time: str) -> None:
        key = f"{target['kind']}/{target['map']}/{target['key']}/{purpose}/{time}/any"
        self.assignments[key] = {"table_name": table_name, "target": target, "purpose": purpose, "time": time}


def _iter_numbered_names(base_name: str) -> Iterator[str]:
    yield base_name
    yield from (f"{base_name} {number}" for number in count(2))


def split_sign(line: str) -> tuple[str, str]:
    """Split `line` into the text without its `(sign: ...)` annotation and the sign text, which is "" if absent."""
    match = _SIGN_PATTERN.search(line)
    return (_SIGN_PATTERN.sub("", line).strip(), match[1].strip()) if match else (line, "")


def convert_lines(lines: Sequence[str]) -> JsonObject | None:
    """Return the text `lines` as a random table in JSON form, or `None` if they have no content.

    Lines numbered over the range of a dice roll give a table with `dice` and `rows`. Other lines give a table of
    weighted `rows`.
    """
    texts = [_BULLET_PATTERN.sub("", line.strip()).strip("| ") for line in lines if any(map(str.isalnum, line))]
    if not texts:
        return None
    if len(texts) > 1 and _HEADING_PATTERN.fullmatch(texts[0]) and (table := _convert_numbered_lines(texts[1:])):
        return table
    return _convert_numbered_lines(texts) or {"rows": list(map(_convert_weighted_line, texts))}


def _parse_range(match: re.Match[str]) -> tuple[int, int]:
    return int(match[1]) or 100, int(match[2] or match[1]) or 100


def _build_row(line: str, **fields: Any) -> JsonObject:
    text, sign = split_sign(line)
    return {"text": text, "sign": sign, **fields}


def _convert_numbered_lines(texts: list[str]) -> JsonObject | None:
    """Convert the numbered lines `texts` to a table with `dice` and `rows`.

    Return `None` unless every line is numbered and the numbers form a contiguous dice range, such as 2 to 12.
    """
    matches = [match for text in texts if (match := _NUMBERED_LINE_PATTERN.fullmatch(text))]
    if len(matches) < len(texts):
        return None
    ranges = list(map(_parse_range, matches))
    lowest, highest = ranges[0][0], ranges[-1][1]
    is_contiguous = all(low <= high for low, high in ranges) and all(
        previous[1] + 1 == following[0] for previous, following in pairwise(ranges)
    )
    is_dice_range = highest > 1 if lowest == 1 else len(ranges) > 1 and highest % lowest == 0 and highest >= 4 * lowest
    if not (is_contiguous and is_dice_range):
        return None
    rows = [_build_row(match[4], ranges=[list(_parse_range(match))]) for match in matches]
    return {"dice": f"{lowest}d{highest // lowest}", "rows": rows}


def _convert_weighted_line(text: str) -> JsonObject:
    """Return a table row for `text`.

    If `text` starts with a roll range, remove it and use its size as the row's weight. A number that is not marked as a
    range, as in "3 wolves", stays in the text.
    """
    match = _NUMBERED_LINE_PATTERN.fullmatch(text)
    if not (match and (match[3].strip(" ") or (match[2] and _DICE_PATTERN.match(match[4])))):
        return _build_row(text)
    low, high = _parse_range(match)
    return _build_row(match[4], weight=abs(high - low) + 1)
