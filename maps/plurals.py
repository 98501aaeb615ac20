"""Formatting of counts with their nouns."""


def format_count(count: float, singular: str, plural: str = "") -> str:
    """Format `count` with the correctly inflected noun.

    `plural` defaults to `singular` plus "s".

    >>> format_count(1, "day"), format_count(2.5, "day"), format_count(1_200_000, "hex", "hexes")
    ('1 day', '2.5 days', '1,200,000 hexes')
    """
    number = f"{count:,}" if isinstance(count, int) else f"{count:,g}"
    return f"{number} {singular if count == 1 else plural or singular + 's'}"
