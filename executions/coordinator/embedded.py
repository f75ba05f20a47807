"""The engine in embedded mode, where one process does everything."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from executions.coordinator import tasks
from executions.coordinator.attempts import renew_leases
from executions.coordinator.lost import give_up_lapsed
from executions.coordinator.sweeper import recover, sweep
from executions.coordinator.threads import Pool, looping, sending_to
from executions.coordinator.workers import Workers
from executions.runtime.tracing import exporting
from executions.store.transition import takers


@contextmanager
def running_engine() -> Iterator[None]:
    """Recover, then run executions until the block ends. The caller holds the data folder's lock."""
    with exporting(), sending_to(workers := Workers(), Pool(tasks.stop_attempt, 1)):
        recover()
        takers.append(workers.take_from)
        chores = [(settings.LEASE_SECONDS / 3, renew_leases), (settings.LEASE_SECONDS / 6, give_up_lapsed)]
        with looping(sweep, chores):
            yield
