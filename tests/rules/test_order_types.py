"""Tests that every order class can be looked up by its stored ID."""

import pytest

from rules.model.orders import Action, Order
from rules.registry import get_order_type, list_registered_hooks


def is_stored_order(order_type):
    return order_type.__module__.startswith("rules.") and "id" in vars(order_type)


def test_every_order_class_is_registered_under_a_unique_id():
    assert list_registered_hooks()
    subclasses = {*Order.__subclasses__(), *Action.__subclasses__()} - {Action}
    order_types = [order_type for order_type in subclasses if is_stored_order(order_type)]
    assert len(order_types) >= 37
    assert [get_order_type(order_type.id) for order_type in order_types] == order_types


def test_an_unknown_order_id_is_rejected():
    with pytest.raises(KeyError):
        get_order_type("unknown")
