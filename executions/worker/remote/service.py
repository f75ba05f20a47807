"""The threads of `sayso runner`: one waits for work, one renews leases, and the worker's loop runs in the slots."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

from executions.worker.leases import job_key, leases
from executions.worker.loop import Worker
from executions.worker.programs.job import Host
from executions.worker.protocol import Next
from executions.worker.remote.connection import Connection
from executions.worker.remote.coordinator import RemoteCoordinator
from executions.worker.supplies import clear_cache
from sayso_client.errors import RefusedError, SaysoError

logger = logging.getLogger(__name__)

# A cancel reaches a running step with the next renewal.
_MOST_SECONDS_BETWEEN_RENEWALS = 2
_RENEWALS_A_LEASE = 12
_LOOK_SECONDS = 0.1
_TIDYING_SECONDS = 30
# For this long, an attempt that could not be taken is no news.
_PASSED_SECONDS = 2


class Service:
    def __init__(self, connection: Connection, host: Host, slots: int, own_secrets: Mapping[str, str]) -> None:
        self._connection, self._host, self._slots, self._names = connection, host, slots, tuple(own_secrets)
        self._coordinator = RemoteCoordinator(connection, host.data_dir, own_secrets)
        self._threads = ThreadPoolExecutor(slots)
        self._changed = threading.Condition()
        # The attempts that have a slot or wait for one, and when each of the latest was let go.
        self._busy: set[int] = set()
        self._passed: dict[int, float] = {}
        # Why the server gives it no more work.
        self.refusal: str | None = None

    @contextmanager
    def running(self) -> Iterator[None]:
        self._coordinator.recover()
        chores: list[tuple[Callable[[], None], Callable[[], float]]] = [
            (self._renew, lambda: min(self._lease / _RENEWALS_A_LEASE, _MOST_SECONDS_BETWEEN_RENEWALS)),
            (leases.end_overdue, lambda: self._lease / 30),
            (self._tidy, lambda: _TIDYING_SECONDS),
        ]
        for chore in chores:
            threading.Thread(target=_repeat, args=chore, daemon=True).start()
        threading.Thread(target=self._keep_asking, daemon=True).start()
        yield
        with suppress(SaysoError):
            self._connection.server.leave()

    @property
    def _lease(self) -> float:
        return self._coordinator.lease_seconds

    def _keep_asking(self) -> None:
        try:
            while not leases.closing:
                for attempt_id in self._connection.persistently(self._ask, lambda: False):
                    self._start(attempt_id)
        except RefusedError as error:
            self.refusal = str(error)
        except Exception:
            logger.exception("Waiting for work has failed.")
            self.refusal = "The runner can no longer take work. The cause is logged above."

    def _ask(self) -> tuple[int, ...]:
        with self._changed:
            while len(self._busy) >= self._slots or self._coordinator.has_late_results:
                self._changed.wait(_LOOK_SECONDS)
            recent = time.monotonic() - _PASSED_SECONDS
            self._passed = {each: at for each, at in list(self._passed.items())[-1000:] if at > recent}
            free, passed = self._slots - len(self._busy), (*self._busy, *self._passed)
        offered = self._connection.server.offers(self._slots, self._names, free, passed)
        return () if self._coordinator.has_late_results else offered

    def _start(self, attempt_id: int) -> None:
        with self._changed:
            if attempt_id not in self._busy:
                self._busy.add(attempt_id)
                self._threads.submit(self._work_on, attempt_id)

    def _work_on(self, attempt_id: int) -> None:
        _logged(lambda: Worker(self._host).work_on(self._coordinator, Next(attempt_id)))
        with self._changed:
            self._busy.remove(attempt_id)
            self._passed[attempt_id] = time.monotonic()
            self._changed.notify()

    def _renew(self) -> None:
        with suppress(SaysoError):
            self._connection.persistently(partial(leases.renew, self._coordinator), lambda: False)

    def _tidy(self) -> None:
        self._coordinator.folders.tidy()
        clear_cache(self._host.data_dir, lambda: {job_key(lease.token) for lease in leases.held()})


def _repeat(chore: Callable[[], None], seconds: Callable[[], float]) -> None:
    while True:
        time.sleep(seconds())
        _logged(chore)


def _logged(work: Callable[[], None]) -> None:
    try:
        work()
    except Exception:
        logger.exception("A task of the runner has failed.")
