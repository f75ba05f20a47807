"""The engine on one node of a cluster. Every node sweeps; attempts go through the queue, to any worker."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial

from django.conf import settings
from django.db import connection
from django.db.models import Q

from executions.coordinator.attempts import renew_leases
from executions.coordinator.lost import give_up_lapsed
from executions.coordinator.queue import Queue
from executions.coordinator.sweeper import PATIENCE, sweep
from executions.coordinator.threads import Chore, Pool, looping, sending_to
from executions.runtime.tracing import exporting
from executions.worker.leases import leases


@contextmanager
def running_node() -> Iterator[Queue]:
    assert settings.CLUSTER
    queue = Queue(settings.CLUSTER.redis_url)
    chores: list[Chore] = [
        (settings.LEASE_SECONDS / 6, renew_leases),
        (settings.LEASE_SECONDS / 6, partial(give_up_lapsed, _has_lapsed)),
        (settings.LEASE_SECONDS / 20, leases.end_overdue),
    ]
    with (
        exporting(),
        sending_to(Pool(queue.send, 1), Pool(queue.stop, 1)),
        looping(partial(sweep, queue.resend), chores),
    ):
        yield queue


def _has_lapsed(now: datetime) -> Q:
    with connection.cursor() as cursor:
        cursor.execute("SELECT now() - pg_postmaster_start_time()")
        [uptime] = cursor.fetchone()
    # No worker could renew a lease, or hand in a result, while the database was away.
    if uptime < timedelta(seconds=settings.LEASE_SECONDS):
        return Q(pk__in=[])
    # A node on the same host goes first, since only it can end what a dead worker left running.
    is_ours = Q(node=socket.gethostname()) | ~Q(runner="")
    return Q(lease_until__lt=now) & (is_ours | Q(lease_until__lt=now - 2 * PATIENCE))
