"""Lengths of time, as messages write them: in the largest unit that fits exactly."""

_UNITS = ((86400, "day", "d"), (3600, "hour", "h"), (60, "minute", "min"), (1, "second", "s"))


def in_words(seconds: int) -> str:
    """7200 is "2 hours", and 90 is "90 seconds"."""
    count, unit, _ = _measured(seconds)
    return f"{count} {unit}" if count == 1 else f"{count} {unit}s"


def in_short(seconds: int) -> str:
    """7200 is "2 h"."""
    count, _, symbol = _measured(seconds)
    return f"{count} {symbol}"


def _measured(seconds: int) -> tuple[int, str, str]:
    return next((seconds // size, unit, symbol) for size, unit, symbol in _UNITS if seconds % size == 0)
