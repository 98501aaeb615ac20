"""The orders that only the mishap add-on executes."""

from dataclasses import dataclass
from typing import ClassVar

from rules.model.orders import Action, index_order_types


@dataclass(frozen=True)
class BringOnMishap(Action):
    """An order to trigger a mishap. Empty fields are rolled. It consumes no Turn."""

    id: ClassVar[str] = "bring_on_mishap"
    group: str = ""
    entry: str = ""
    target: str = ""


@dataclass(frozen=True)
class TreatCondition(Action):
    """An order to apply a remedy from `list_treatments`. It consumes no Turn."""

    id: ClassVar[str] = "treat_condition"
    target: str
    condition: str
    remedy: str = "cure"


MISHAP_ORDER_TYPES = index_order_types(BringOnMishap, TreatCondition)
