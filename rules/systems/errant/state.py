"""The persistent state of Errant."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Interval

from maps.model.records import Climate
from rules.model.company import Count, Score, Slots
from rules.model.slots import SheetSlot, StateSlot

Attribute = Literal["phys", "skill", "mind", "pres"]


@dataclass(frozen=True, slots=True)
class ErrantSheet:
    phys: Score = 10
    skill: Score = 10
    mind: Score = 10
    pres: Score = 10
    hp: Count = 10
    max_hp: Count = 10
    damage_die: Annotated[int, Interval(ge=2, le=20)] = 6
    gear: Slots = 1
    """Item Slots filled by all but food and Exhaustion."""
    exhaustion: Count = 0
    rations: Count = 1
    supply: Count = 4
    water: Count = 2
    """Drinks in the waterskin, which count only in waterless country."""
    healer_kits: Count = 0
    armour_kits: Count = 0
    blocks: Count = 0
    max_blocks: Count = 0
    outfit: Climate = "temperate"
    starving: bool = False
    hunger_minutes: Count = 0
    """While `starving`, the time since the hunger began or last gave its daily point of Exhaustion."""
    infected: bool = False
    phys_lost: Score = 0
    """The phys lost to the current infection."""


@dataclass(frozen=True, slots=True)
class ErrantStandingOrders:
    march_at_night: bool = False
    march_in_severe_weather: bool = False
    watchers: Annotated[int, Interval(ge=0, le=2)] = 2
    forage_below: Count = 2
    """The foraging threshold, in uses of food per member."""
    on_fatigue: Literal["by exhaustion", "rest", "push on", "ask"] = "by exhaustion"
    rest_at_exhaustion: Count = 2
    recovery_margin: Count = 2
    """The Company camps while a member is at most this many points of Exhaustion from a halt; 0 disables it."""
    poor_campsite: Literal["open", "uncomfortable", "ask"] = "open"
    orient_when_lost: bool = True
    navigate_by: Attribute = "skill"
    use_kits: bool = True
    repair_vehicles: bool = True
    restock_rations: Count = 1
    restock_supply: Count = 4
    restock_feed: Count = 4


@dataclass(frozen=True, slots=True)
class ErrantState:
    is_oriented: bool = False
    has_fatigue_penalty: bool = False
    """Whether a forced rest has left a negative Event Die for the next Turn."""


ERRANT_SHEET = SheetSlot("errant", ErrantSheet)
ERRANT_STATE = StateSlot("errant", ErrantState)
ERRANT_ORDERS = StateSlot("errant.standing_orders", ErrantStandingOrders)
get_errant_state = ERRANT_STATE.get_value
get_errant_orders = ERRANT_ORDERS.get_value
get_errant_sheet = ERRANT_SHEET.get_sheet
