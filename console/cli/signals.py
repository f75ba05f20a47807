"""Noting signals, for a loop that must choose its own moment to stop."""

import signal


def collect_signals(*numbers: signal.Signals) -> list[int]:
    """The list grows as they arrive. A handler that took a lock could wait for the code that it interrupted."""
    received: list[int] = []
    for number in numbers:
        signal.signal(number, lambda arrived, _frame: received.append(arrived))
    return received
