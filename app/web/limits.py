"""The limits that docs/browser-protocol.md states, and the error of a rejected request."""

import time
from typing import Literal

from maps.errors import UserError

DEFAULT_PORT = 8646
MAX_MESSAGE_BYTES = 8192
MAX_CONNECTIONS = 64
MAX_DEVICE_CONNECTIONS = 4
MAX_DEVICES = 200
MAX_NAME_LENGTH = 40
MAX_NOTE_LENGTH = 500
MAX_DEVICE_NOTES = 100
MAX_CAMPAIGN_NOTES = 1000
MAX_VIEW_TILES = 120
MAX_ROUTE_STOPS = 10
MAX_CONSECUTIVE_ERRORS = 100
SEND_TIMEOUT_SECONDS = 20.0
MESSAGE_RATE = (20.0, 60)
"""The messages per second and the burst size for one device. The other rates have the same form."""
ACTION_RATE = (2.0, 10)
JOIN_RATE = (1.0, 60)

type ErrorCode = Literal["invalid", "forbidden", "name_required", "rate_limit", "limit", "unavailable"]


class RequestError(UserError):
    """A request was refused. The message is shown to the player, so it must contain no secret."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class TokenBucket:
    def __init__(self, rate_per_second: float, capacity: int) -> None:
        self._rate_per_second, self._capacity = rate_per_second, capacity
        self._token_count, self._refill_time = float(capacity), time.monotonic()

    def consume_token(self) -> None:
        """Consume one token, or raise `RequestError` if there is none."""
        current_time = time.monotonic()
        refill_count = (current_time - self._refill_time) * self._rate_per_second
        self._token_count, self._refill_time = min(self._token_count + refill_count, self._capacity), current_time
        if self._token_count < 1:
            raise RequestError("rate_limit", "That was too much at once. Wait a moment, and try again.")
        self._token_count -= 1
