"""The threads that every node has, whether it is alone or one of a cluster."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime

from django.utils import timezone

from executions.actions.bulk.proposals import delete_old_bulk_actions
from executions.actions.bulk.working import work_through
from executions.actions.deletion import RETENTION_SECONDS, delete_expired, finish_deletions
from executions.actions.keyed_events import delete_expired_events
from executions.coordinator import tasks
from executions.coordinator.slots import Slots, execution_ticket
from executions.coordinator.supplies import clear_caches
from executions.coordinator.sweeper import PATIENCE
from executions.files.uploads import clear_incoming
from executions.insights.summaries import SUMMARY_SECONDS, summarise
from executions.runtime import dispatch
from executions.runtime.dispatch import Task, alarm, logged
from executions.triggers.pausing import pause_orphans
from executions.worker.leases import leases
from flows.models import Trigger

# The seconds between its runs, and what it does.
Chore = tuple[float, Callable[[], None]]

_TIDYING = (
    (600, clear_incoming),
    (600, finish_deletions),
    (600, delete_expired_events),
    (600, delete_old_bulk_actions),
    (600, clear_caches),
    (RETENTION_SECONDS, delete_expired),
    (SUMMARY_SECONDS, summarise),
)


class Pool:
    """Runs one task on its own threads. A row that is already queued is not queued again."""

    def __init__(self, task: Callable[[int], None], threads: int) -> None:
        self._task = task
        self._threads = ThreadPoolExecutor(threads)
        self._lock = threading.Lock()
        self._queued: set[int] = set()
        self._open = True

    def submit(self, row_id: int) -> None:
        with self._lock:
            if self._open and row_id not in self._queued:
                self._queued.add(row_id)
                self._threads.submit(self._run, row_id)

    def close(self) -> None:
        with self._lock:
            self._open = False
        self._threads.shutdown(cancel_futures=True)

    def _run(self, row_id: int) -> None:
        with self._lock:
            self._queued.discard(row_id)
        with logged():
            self._task(row_id)


@contextmanager
def sending_to(run_attempt: Pool | Slots, stop_attempt: Pool) -> Iterator[None]:
    """Route tasks to pools. Steps can fill every slot, so other tasks have their own threads in this process."""
    pools: dict[Task, Pool | Slots] = {
        Task.RUN_ATTEMPT: run_attempt,
        Task.STOP_ATTEMPT: stop_attempt,
        Task.SEND_NOTIFICATION: Pool(tasks.send_notification, 4),
        Task.ADMIT_NEXT: Pool(tasks.admit_next, 1),
        Task.MATCH_WAIT: Pool(tasks.match_wait, 1),
        Task.ESCALATE_REQUEST: Pool(tasks.escalate_request, 1),
        Task.FIRE_SCHEDULE: Pool(tasks.fire_schedule, 1),
        Task.RUN_BULK_ACTION: Pool(work_through, 1),
        Task.WAKE_EXECUTION: Slots(lambda ticket: tasks.wake_execution(ticket.row_id), 1, execution_ticket),
    }
    dispatch.senders.append(lambda task, row_id: pools[task].submit(row_id))
    try:
        yield
    finally:
        leases.close()
        for pool in pools.values():
            pool.close()


@contextmanager
def looping(sweep: Callable[[], datetime], chores: Iterable[Chore]) -> Iterator[None]:
    stopping = threading.Event()
    threading.Thread(target=_keep_sweeping, args=[stopping, sweep], daemon=True).start()
    for seconds, chore in (*chores, *_TIDYING):
        threading.Thread(target=_repeat, args=[stopping, seconds, chore], daemon=True).start()
    try:
        yield
    finally:
        stopping.set()


def _keep_sweeping(stopping: threading.Event, sweep: Callable[[], datetime]) -> None:
    with logged():
        # An older release, or a backup of one, may have left triggers running for someone who has gone.
        pause_orphans(Trigger.objects.all())
    while not stopping.is_set():
        alarm.set_by(timezone.now() + PATIENCE)
        with logged():
            alarm.set_by(sweep())
        alarm.wait()


def _repeat(stopping: threading.Event, seconds: float, chore: Callable[[], None]) -> None:
    while not stopping.wait(seconds):
        with logged():
            chore()
