"""The persistent state of the mishaps."""

from dataclasses import dataclass

from maps.model.terrain import TerrainKind
from rules.model.company import Count, TravelGroup
from rules.model.slots import StateSlot


@dataclass(frozen=True, slots=True)
class MishapState:
    """The inputs and the result of the day's mishap test."""

    marched_terrain: tuple[tuple[TerrainKind, bool], ...] = ()
    """The terrain kinds marched over, each with whether the move was on a road."""
    adverse_weather: str = ""
    """The name of the first non-mild weather during the day's march, or ""."""
    mishap_tested: bool = False
    mishap_passed: tuple[TravelGroup, Count] | None = None
    """The group and the d12 result of a passed mishap test.

    The result is reused for worse terrain later in the day.
    """


MISHAP_STATE = StateSlot("mishaps", MishapState, is_daily=True)
get_mishap_state = MISHAP_STATE.get_value
