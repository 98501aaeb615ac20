"""The intermediate states of an attended step, which let a display show the moment of one event."""

from typing import NamedTuple

from maps.model.changes import Change
from rules.model.state import ScopedState


class Checkpoint(NamedTuple):
    """The party's state and the step's cumulative changes, just after one event."""

    state: ScopedState
    changes: tuple[Change, ...] = ()
    """The map and knowledge changes since the start of the step. Those of a move include the fog that it lifts."""
