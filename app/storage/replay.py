"""The order and answers of a step, stored with its history entry so that the Guide can overrule it."""

import json
from typing import Any, NamedTuple

from app.storage.codec import get_adapter, translate_validation_errors
from rules.model.orders import Order
from rules.registry import get_order_type

_StoredReplay = tuple[str, Any, dict[str, int | str]]


class Replay(NamedTuple):
    order: Order
    answers: dict[str, int | str]

    def to_json(self) -> str:
        order_type: type = type(self.order)
        with translate_validation_errors(f"the order {order_type.__name__}", self.order):
            text = json.dumps(
                [self.order.id, get_adapter(order_type).dump_python(self.order, mode="json"), self.answers]
            )
            _, order, _ = get_adapter(_StoredReplay).validate_json(text)
            get_adapter(order_type).validate_python(order, extra="forbid")
        return text

    @classmethod
    def from_json(cls, text: str) -> Replay:
        order_id, order_data, answers = get_adapter(_StoredReplay).validate_json(text)
        order_type: type = get_order_type(order_id)
        return cls(get_adapter(order_type).validate_python(order_data, extra="forbid"), answers)
