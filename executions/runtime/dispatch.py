"""The `dispatch` seam: how a task reaches a worker, and how the sweeper is woken.

A message only says "look at this row". The sweeper sends it again if it is lost, and a repeat does no harm.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from enum import StrEnum

from django.utils import timezone

from flows.base.write import UNAVAILABLE, on_commit, release_connection

logger = logging.getLogger(__name__)


class Task(StrEnum):
    FIRE_SCHEDULE = "executions.fire_schedule"
    RUN_ATTEMPT = "executions.run_attempt"
    STOP_ATTEMPT = "executions.stop_attempt"
    SEND_NOTIFICATION = "executions.send_notification"
    MATCH_WAIT = "executions.match_wait"
    ESCALATE_REQUEST = "executions.escalate_request"
    ADMIT_NEXT = "executions.admit_next"
    RUN_BULK_ACTION = "executions.run_bulk_action"
    WAKE_EXECUTION = "executions.wake_execution"


Sender = Callable[[Task, int], None]

# Empty in a process that runs no steps, which leaves its messages to a server's sweeper.
senders: list[Sender] = []


def dispatch(task: Task, row_id: int) -> None:
    """Send the message once the current transaction, if any, has committed."""

    def send() -> None:
        try:
            for sender in senders:
                sender(task, row_id)
        except UNAVAILABLE as error:
            logger.error("A message could not be sent, which will be made up for: %s", error)

    on_commit(send)


class Alarm:
    """Wakes this process's sweeper when something is due."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._at: datetime | None = None

    def set_by(self, at: datetime) -> None:
        """Ring at this time, unless it is set to ring earlier."""
        with self._changed:
            if self._at is None or at < self._at:
                self._at = at
                self._changed.notify()

    def wait(self) -> None:
        with self._changed:
            while self._at is None or self._at > timezone.now():
                self._changed.wait((self._at - timezone.now()).total_seconds() if self._at else None)
            self._at = None


alarm = Alarm()


@contextmanager
def logged() -> Iterator[None]:
    """Log a fault in background work, so that it ends no thread. The sweeper comes back to the row that it concerns."""
    try:
        yield
    except UNAVAILABLE as error:
        logger.error("A background task could not use the database, and will be tried again: %s", error)
    except Exception:
        logger.exception("A background task failed, and will be tried again.")
    finally:
        release_connection()
