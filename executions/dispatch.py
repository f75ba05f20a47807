"""The `dispatch` seam: how a task reaches a worker.

A message only says "look at this row". The sweeper sends it again if it is lost, and a repeat does no harm.
"""

from collections.abc import Callable
from enum import StrEnum

from django.db import transaction


class Task(StrEnum):
    FIRE_SCHEDULE = "executions.fire_schedule"
    RUN_ATTEMPT = "executions.run_attempt"
    STOP_ATTEMPT = "executions.stop_attempt"
    SEND_NOTIFICATION = "executions.send_notification"
    ADMIT_NEXT = "executions.admit_next"
    WAKE_EXECUTION = "executions.wake_execution"


Sender = Callable[[Task, int], None]

# Empty in a process that runs no steps, which leaves its messages to a server's sweeper.
senders: list[Sender] = []


def dispatch(task: Task, row_id: int) -> None:
    """Send the message once the current transaction, if any, has committed."""

    def send() -> None:
        for sender in senders:
            sender(task, row_id)

    transaction.on_commit(send, robust=True)
