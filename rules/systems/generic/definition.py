"""The compiled form of a rule-set definition."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, cast

from rules.model.map_scale import MapScale
from rules.model.state import Weather
from rules.systems.generic.checks import Check, Who
from rules.systems.generic.lookups import Getter
from rules.systems.generic.names import Formula, Option
from rules.systems.generic.scope import PreviewScope, Scope, Watch
from rules.systems.generic.speed import Speed
from rules.systems.generic.state import Counter

type Effect = Callable[[RuleScope], object]
Trigger = Literal["dawn", "set out", "travel", "enter", "extra hour", "watch", "camp", "day end"]


class Supply(NamedTuple):
    stock: Counter
    shortage_days: Counter
    get_daily_need: Formula
    mount_need: int
    get_full_amount: Formula
    is_refilled: Formula


class ActionDefinition(NamedTuple):
    id: str
    title: str
    hint: str
    duration: Literal["watch", "day"] | int
    """The rest of the watch, the whole day's travel, or a number of minutes."""
    is_allowed: Formula
    requirement_text: str
    is_automatic: Formula | None
    has_dice: bool
    effect: Effect


class LostRules(NamedTuple):
    check: Check
    who: Who
    mode: Literal["drift", "delay", "off"]
    frequency: Literal["day", "watch", "hex"]
    applies: Formula
    get_delay_hours: Formula
    on_paths: bool
    along_rivers: bool
    along_coasts: bool


class EncounterRules(NamedTuple):
    check: Check | None
    frequency: Literal["day", "night", "day and night", "watch", "hex"]
    applies: Formula
    get_check_count: Formula
    get_surprise_chance: Formula
    get_distance: Formula | None
    distance_unit: str
    get_note: Getter[str]
    reactions: list[tuple[int, int, str]]


@dataclass(frozen=True, eq=False)
class Definition:
    """A validated definition. It is compared, hashed and pickled as `text`."""

    parse_text: Callable[[str], Definition]
    """The function that compiled `text`."""
    text: str
    document: Mapping[str, Any]
    """The parsed TOML. It must not be modified."""
    id: str
    title: str
    summary: str
    guide_term: str
    source: str
    license: str
    notice: str
    rulings: tuple[str, ...]
    scale: MapScale
    has_sight_rules: bool
    watches: tuple[Watch, ...]
    march_minutes: int
    """The total length of the daytime watches."""
    max_extra_hours: int
    land_speed: Speed
    water_speed: Speed
    sails_at_night: Formula
    counters: Mapping[str, Counter]
    exhaustion: Counter | None
    options: Mapping[str, Option]
    supplies: tuple[Supply, ...]
    weathers: Mapping[str, Weather]
    lost: LostRules | None
    encounters: EncounterRules
    rules: Mapping[Trigger, list[Effect]]
    actions: Mapping[str, ActionDefinition]
    get_pace_text: Getter[str]

    def find_watch(self, minutes_since_dawn: int) -> Watch:
        for watch in self.watches:
            if minutes_since_dawn < watch.end_minute:
                break
        return watch

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Definition) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"<Definition {self.id}>"

    def __reduce__(self) -> tuple[Callable[[str], Definition], tuple[str]]:
        # Closures cannot be pickled, so `text` is compiled again.
        return self.parse_text, (self.text,)


class RuleScope(Scope):
    """A scope with the whole definition, in which rules run."""

    definition: Definition


def create_preview_scope(definition: Definition, **facts: object) -> RuleScope:
    """Return a scope for evaluating dice-free formulas against a default party, with `facts` as variable overrides."""
    return cast(RuleScope, PreviewScope(definition, facts))
