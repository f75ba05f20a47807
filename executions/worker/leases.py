"""The attempts that this process is running. It renews their leases, and stops those that it no longer holds."""

import math
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from executions.engine.result import lost
from executions.worker.programs.job import Stop
from executions.worker.programs.launch import end_leftovers
from executions.worker.programs.scratch import scratch_path
from executions.worker.programs.unconfined import end_processes
from executions.worker.protocol import Coordinator

JOB_PREFIX = "attempt-"

_extending = threading.Lock()


def job_key(lease_token: str) -> str:
    return JOB_PREFIX + lease_token


@dataclass
class Lease:
    # None while it is held for whichever attempt a result may lead to.
    attempt_id: int | None
    token: str
    stop: Stop
    # The attempts that were told to stop during that time.
    missed_stops: set[int] = field(default_factory=set)

    def extend(self, deadline: float | None) -> None:
        """Move the deadline. An overdue lease is lost for good: others may already have given its attempt up."""
        with _extending:
            # The answer to a slow claim can come after that to a later renewal.
            if deadline and not self.stop.is_overdue and not deadline < self.stop.deadline < math.inf:
                self.stop.deadline = deadline


class Leases:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[str, Lease] = {}
        # Set once the process is shutting down, after which nothing more is claimed.
        self.closing = False
        # Set once the time to drain is over too.
        self.closed = False

    @contextmanager
    def hold(self, attempt_id: int | None, token: str = "") -> Iterator[Lease]:
        """Entered before the claim, so that a cancel which follows the claim at once still finds the attempt."""
        with Stop() as stop:
            lease = Lease(attempt_id, token or secrets.token_hex(16), stop)
            with self._lock:
                self._held[lease.token] = lease
            try:
                yield lease
            finally:
                with self._lock:
                    del self._held[lease.token]

    def held(self) -> list[Lease]:
        with self._lock:
            return list(self._held.values())

    def is_stopped(self, token: str) -> bool:
        return self._held[token].stop.requested

    def stop(self, attempt_id: int) -> None:
        with self._lock:
            for lease in self._held.values():
                if lease.attempt_id is None:
                    lease.missed_stops.add(attempt_id)
                elif lease.attempt_id == attempt_id:
                    lease.stop.request()

    def assign(self, lease: Lease, attempt_id: int) -> None:
        with self._lock:
            lease.attempt_id = attempt_id
            if attempt_id in lease.missed_stops:
                lease.stop.request()

    def close(self) -> None:
        self.closing = self.closed = True
        for lease in self.held():
            lease.stop.request()

    def why_stopped(self, lease: Lease) -> str | None:
        """Return why an attempt was stopped, if the cause lies with this process and not with the step."""
        if lease.stop.is_overdue:
            return lost("its worker could not renew its lease")
        return lost("Sayso was shut down while it ran") if self.closed else None

    def renew(self, coordinator: Coordinator) -> None:
        held, wanted = {lease.token: lease for lease in self.held()}, {}
        for token, lease in held.items():
            if lease.stop.is_overdue:
                lease.stop.request()
            elif lease.attempt_id:
                wanted[token] = lease.attempt_id
        if wanted:
            renewal = coordinator.renew(wanted)
            for token in renewal.renewed:
                held[token].extend(renewal.deadline)
            for token in renewal.revoked:
                held[token].stop.request()

    def end_overdue(self) -> None:
        """A worker that is cut off ends its programs before others may give them up and start them again."""
        overdue = [lease for lease in self.held() if lease.stop.is_overdue]
        for lease in overdue:
            lease.stop.request()
        # The folder is there for as long as a program runs.
        running = [key for lease in overdue if scratch_path(key := job_key(lease.token)).exists()]
        # Plain processes first, as asking a container engine can take seconds.
        for key in running:
            end_processes(key)
        for key in running:
            end_leftovers(key, in_container=True)


leases = Leases()
