"""A list of callbacks that are notified synchronously."""

from collections.abc import Callable
from functools import partial

type Unsubscribe = Callable[[], None]


class ListenerList[**P]:
    def __init__(self) -> None:
        self._listeners: list[Callable[P, object]] = []

    def __bool__(self) -> bool:
        return bool(self._listeners)

    def add_listener(self, listener: Callable[P, object]) -> Unsubscribe:
        """Register `listener`, and return a function that unregisters it."""
        self._listeners.append(listener)
        return partial(self._listeners.remove, listener)

    def notify_listeners(self, *args: P.args, **kwargs: P.kwargs) -> None:
        for listener in list(self._listeners):
            listener(*args, **kwargs)
