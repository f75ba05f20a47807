"""The attempts that this process is running. It renews their leases, and stops those that it no longer holds."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from executions.engine.result import lost
from executions.engine.states import State
from executions.models import Attempt
from executions.worker.runners.job import Stop
from flows.base.write import write


@dataclass(frozen=True)
class Lease:
    attempt_id: int
    token: str
    stop: Stop

    def count_from(self, asked_at: float) -> None:
        """In a cluster, others give the attempt up once its lease lapses. Its holder does so a little earlier."""
        if settings.CLUSTER and not self.stop.is_overdue:
            self.stop.deadline = asked_at + settings.LEASE_SECONDS * 0.9


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


class Leases:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[str, Lease] = {}
        # Set once the process is shutting down, after which nothing more is claimed.
        self.closing = False
        # Set once the time to drain is over too.
        self.closed = False

    @contextmanager
    def hold(self, attempt_id: int) -> Iterator[Lease]:
        """Entered before the claim, so that a cancel which follows the claim at once still finds the attempt."""
        with Stop() as stop:
            lease = Lease(attempt_id, secrets.token_hex(16), stop)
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

    def stop(self, attempt_id: int) -> None:
        for lease in self.held():
            if lease.attempt_id == attempt_id:
                lease.stop.request()

    def close(self) -> None:
        self.closing = self.closed = True
        for lease in self.held():
            lease.stop.request()

    def why_stopped(self, lease: Lease) -> str | None:
        """If the cause lies with this process, and not with the step."""
        if lease.stop.is_overdue:
            return lost("its worker could not renew its lease")
        return lost("Sayso was shut down while it ran") if self.closed else None

    def renew(self) -> None:
        held = self.held()
        if not held:
            return
        attempts = Attempt.objects.filter(pk__in=[lease.attempt_id for lease in held])
        asked_at = time.time()
        with write(alone=False):
            # Waiting for one row would put every lease at risk, and could deadlock with a cancel.
            ours = attempts.filter(lease_token__in=[lease.token for lease in held if not lease.stop.is_overdue])
            free = dict(ours.select_for_update(skip_locked=True, no_key=True).values_list("pk", "lease_token"))
            Attempt.objects.filter(pk__in=list(free)).update(lease_until=lease_end())
            standing = {pk: (state, token) for pk, state, token in attempts.values_list("pk", "state", "lease_token")}
        for lease in held:
            if free.get(lease.attempt_id) == lease.token:
                lease.count_from(asked_at)
            # Unclaimed yet, or still ours. Anything else was cancelled, or given up for lost.
            if standing.get(lease.attempt_id) not in ((State.PENDING, ""), (State.RUNNING, lease.token)):
                lease.stop.request()


leases = Leases()
