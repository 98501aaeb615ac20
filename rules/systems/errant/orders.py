"""The orders that only Errant executes."""

from dataclasses import dataclass
from typing import ClassVar

from maps.model.coordinates import Coordinate
from rules.model.orders import Action, index_order_types


@dataclass(frozen=True)
class Explore(Action):
    id: ClassVar[str] = "explore"
    place: str = ""
    """The key of the place to search for."""


@dataclass(frozen=True)
class Orient(Action):
    id: ClassVar[str] = "orient"


@dataclass(frozen=True)
class Forage(Action):
    id: ClassVar[str] = "forage"


@dataclass(frozen=True)
class Cook(Action):
    """An order to convert a slain monster into rations."""

    id: ClassVar[str] = "cook"
    threat: int
    cook: str = ""
    """The name of the cook. If empty, the member with the highest skill cooks."""
    water: bool = True
    equipment: bool = False
    fire: bool = True
    spices: bool = False
    hurried: bool = False
    """Whether the meal is hurried, in which case it consumes no Turn."""
    rations_each: int = 1
    magical: bool = False
    eat_if_spoiled: bool = False


@dataclass(frozen=True)
class Repair(Action):
    """An order to repair a broken vehicle, or a water-damaged vessel in port.

    An empty `name` selects the first one.
    """

    id: ClassVar[str] = "repair"
    name: str = ""


@dataclass(frozen=True)
class Voyage(Action):
    """An order to resolve a long journey with a single roll."""

    id: ClassVar[str] = "voyage"
    goal: Coordinate
    via: tuple[Coordinate, ...] = ()
    modifier: int = 0


@dataclass(frozen=True)
class Infect(Action):
    """An order to expose a member to infection. It consumes no Turn."""

    id: ClassVar[str] = "infect"
    member: str
    check: bool = True
    """Whether a successful phys Check prevents the infection."""


@dataclass(frozen=True)
class Treat(Action):
    """An order to cure a member's infection. It consumes no Turn."""

    id: ClassVar[str] = "treat"
    member: str


ERRANT_ORDER_TYPES = index_order_types(Explore, Orient, Forage, Cook, Repair, Voyage, Infect, Treat)
