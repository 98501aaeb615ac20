"""The exception type for errors that are reported to the user."""


class UserError(Exception):
    """An operation was rejected and nothing was changed. The message states the cause in one line."""
