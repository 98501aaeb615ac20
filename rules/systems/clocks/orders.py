"""The orders that only Clocks & Duties executes."""

from dataclasses import dataclass
from typing import ClassVar

from maps.model.coordinates import Coordinate
from rules.model.orders import Action, index_order_types
from rules.systems.clocks.state import Purchase


@dataclass(frozen=True)
class RollDuties(Action):
    """An order to make only the day's duty rolls."""

    id: ClassVar[str] = "roll_duties"


@dataclass(frozen=True)
class ForceMarch(Action):
    """An order to march one additional hour at the cost of Exertion."""

    id: ClassVar[str] = "force_march"


@dataclass(frozen=True)
class Spend(Action):
    """An order to spend duty points. It consumes no time."""

    id: ClassVar[str] = "spend"
    purchase: Purchase
    target: str = ""
    """A member's name, a duty, or a marker's key."""
    coordinates: tuple[Coordinate, ...] = ()
    """The true coordinate to reveal, or the two endpoints of a Path."""
    times: int = 1


@dataclass(frozen=True)
class SetDanger(Action):
    """An order to set the Danger Clock.

    Each added tick extends the enemy pool, and a full clock triggers the encounter.
    """

    id: ClassVar[str] = "set_danger"
    filled: int


@dataclass(frozen=True)
class Infiltrate(Action):
    """An order to roll an enemy's infiltration of the camp against the day's Scouting roll."""

    id: ClassVar[str] = "infiltrate"
    bonus: int


CLOCKS_ORDER_TYPES = index_order_types(RollDuties, ForceMarch, Spend, SetDanger, Infiltrate)
