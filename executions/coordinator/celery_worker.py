"""The Celery worker inside `sayso worker`."""

import asyncio
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from celery.worker import state
from celery.worker.control import control_command
from kombu.transport.redis import Channel

from executions.coordinator import tasks
from executions.coordinator.queue import AGAIN, FIRST, SHARE_COMMAND, STOP_COMMAND, Queue
from executions.coordinator.slots import Ticket, attempt_ticket
from executions.coordinator.workers import Workers
from executions.runtime import broadcast
from executions.runtime.dispatch import Task
from executions.worker.leases import leases

# Celery would otherwise wait for Redis, if that is away.
_SECONDS_TO_LEAVE = 5
# They only hand attempts to the slots, so a full worker still learns of another workspace's step.
_RECEIVING_THREADS = 8


@control_command(name=STOP_COMMAND)
def _stop_attempt(_state: object, attempt_id: int) -> None:
    tasks.stop_attempt(attempt_id)


class Consumer:
    """Celery's consumer, on a thread of its own, which leaves signals to the caller."""

    def __init__(self, queue: Queue, on_ready: Callable[[], None]) -> None:
        self._slots = slots = Workers()

        @queue.app.task(name=Task.RUN_ATTEMPT.value, shared=False)
        def offer_attempt(attempt_id: int) -> None:
            if (ticket := attempt_ticket(attempt_id)) and not slots.offer(ticket):
                queue.share(ticket)

        @control_command(name=SHARE_COMMAND)
        def share_attempt(_state: object, ticket: list[Any]) -> None:
            slots.offer(Ticket(*ticket))

        # Celery's threads look their tasks up in the default app.
        queue.app.set_default()
        # Handing messages back would crash the worker when Redis has gone. The sweeper sends them again anyway.
        Channel.do_restore = False
        self._worker: Any = queue.app.WorkController(
            hostname=f"sayso-{os.getpid()}@{socket.gethostname()}",
            pool_cls="threads",
            concurrency=_RECEIVING_THREADS,
            queues=[FIRST, AGAIN],
            ready_callback=lambda _consumer: on_ready(),
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        )
        self._thread = threading.Thread(target=self._worker.start, daemon=True)
        self._thread.start()

    @property
    def has_ended(self) -> bool:
        return not self._thread.is_alive()

    def take_no_more(self) -> None:
        """Stop taking attempts. Messages that stop a cancelled attempt still arrive."""
        self._slots.take_no_more()
        for name in (FIRST, AGAIN):
            self._worker.consumer.call_soon(self._worker.consumer.cancel_task_queue, name)

    def close(self) -> None:
        leases.close()
        while leases.held():
            time.sleep(0.05)
        state.should_stop = os.EX_OK  # type: ignore[assignment]
        self._thread.join(_SECONDS_TO_LEAVE)


@contextmanager
def consuming(queue: Queue, on_ready: Callable[[], None]) -> Iterator[Consumer]:
    # A worker has no server whose event loop could send its nudges.
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    broadcast.send_on(loop)
    consumer = Consumer(queue, on_ready)
    try:
        yield consumer
    finally:
        consumer.close()
