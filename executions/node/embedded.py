"""The engine's threads in embedded mode, where one process does everything."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.conf import settings
from django.utils import timezone

from executions import dispatch, tasks
from executions.alarm import alarm
from executions.artifacts.uploads import clear_incoming
from executions.dispatch import Task
from executions.node.leases import leases
from executions.node.sweeper import PATIENCE, recover, sweep

logger = logging.getLogger(__name__)

_TIDYING_SECONDS = 600


class _Pool:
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
        with _logged():
            self._task(row_id)


@contextmanager
def running_engine() -> Iterator[None]:
    """Recover, then run executions until the block ends. The caller holds the data folder's lock."""
    # Steps can fill every slot, so nothing else waits for one.
    pools = {
        Task.RUN_ATTEMPT: _Pool(tasks.run_attempt.run, settings.SLOTS),
        Task.STOP_ATTEMPT: _Pool(tasks.stop_attempt.run, 1),
        Task.SEND_NOTIFICATION: _Pool(tasks.send_notification.run, 4),
        Task.FIRE_SCHEDULE: _Pool(tasks.fire_schedule.run, 1),
        Task.WAKE_EXECUTION: _Pool(tasks.wake_execution.run, 1),
    }
    dispatch.senders.append(lambda task, row_id: pools[task].submit(row_id))
    stopping = threading.Event()
    try:
        recover()
        for loop in (_keep_sweeping, _keep_renewing, _keep_tidying):
            threading.Thread(target=loop, args=[stopping], daemon=True).start()
        yield
    finally:
        stopping.set()
        leases.close()
        for pool in pools.values():
            pool.close()


def _keep_sweeping(stopping: threading.Event) -> None:
    while not stopping.is_set():
        alarm.set_by(timezone.now() + PATIENCE)
        with _logged():
            alarm.set_by(sweep())
        alarm.wait()


def _keep_renewing(stopping: threading.Event) -> None:
    while not stopping.wait(settings.LEASE_SECONDS / 3):
        with _logged():
            leases.renew()


def _keep_tidying(stopping: threading.Event) -> None:
    while not stopping.wait(_TIDYING_SECONDS):
        with _logged():
            clear_incoming()


@contextmanager
def _logged() -> Iterator[None]:
    """A fault ends no thread. The row that it concerns is still there, and the sweeper comes back to it."""
    try:
        yield
    except Exception:
        logger.exception("A background task failed, and will be tried again.")
