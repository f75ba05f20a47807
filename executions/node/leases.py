"""The attempts that this process is running. It renews their leases, and stops those that it no longer holds."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from executions.engine.states import State
from executions.models import Attempt
from executions.runners.stop import Stop
from flows.workspaces.write import write


@dataclass(frozen=True)
class Lease:
    attempt_id: int
    token: str
    stop: Stop


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


class Leases:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[str, Lease] = {}
        # Set once the process is shutting down, after which nothing more is claimed.
        self.closing = False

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
        self.closing = True
        for lease in self.held():
            lease.stop.request()

    def renew(self) -> None:
        held = self.held()
        if not held:
            return
        attempts = Attempt.objects.filter(pk__in=[lease.attempt_id for lease in held])
        with write():
            attempts.filter(lease_token__in=[lease.token for lease in held]).update(lease_until=lease_end())
            standing = {pk: (state, token) for pk, state, token in attempts.values_list("pk", "state", "lease_token")}
        for lease in held:
            # Unclaimed yet, or still ours. Anything else was cancelled, or given up for lost.
            if standing.get(lease.attempt_id) not in ((State.PENDING, ""), (State.RUNNING, lease.token)):
                lease.stop.request()


leases = Leases()
