"""Starting and stopping a server, a worker or a runner: its announcements, and draining after a signal."""

import signal
import time
from collections.abc import Callable, Iterator

from console.cli.terminal import collect_signals, say, show

_POLL_SECONDS = 0.05


def announce(text: str, colour: str | None = None) -> None:
    """Print a line, to standard error if it has a colour. Where the log is JSON, the line is JSON too."""
    import logging

    from console import settings

    if settings.LOG_FORMAT == "json":
        logging.getLogger(__name__).info(text.strip())
    elif colour:
        say(text, colour)
    else:
        show(text)


def drain(is_cut_short: Callable[[], bool] = lambda: False) -> Iterator[float]:
    """Start no more attempts, give the running ones their time, which another signal cuts short, and stop the rest.

    It yields how long to pause, so that a server can go on serving meanwhile.
    """
    from console import settings
    from executions.worker.leases import leases

    leases.closing = True
    signals = collect_signals(signal.SIGINT, signal.SIGTERM)
    deadline = time.monotonic() + settings.DRAIN_SECONDS
    if settings.DRAIN_SECONDS and not is_cut_short() and (running := len(leases.held())):
        steps = "1 running step" if running == 1 else f"{running} running steps"
        announce(f"Waiting up to {settings.DRAIN_SECONDS} s for {steps}. Press Ctrl-C to stop now.", "yellow")
    while leases.held() and not (signals or is_cut_short()) and time.monotonic() < deadline:
        yield _POLL_SECONDS
    leases.close()
    while leases.held():
        yield _POLL_SECONDS
