"""Giving up the attempts whose worker has gone, once what they left running is ended."""

import logging
import socket
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils import timezone

from executions.content.folders import remove_tree
from executions.coordinator.claims import release, runner_lease_end
from executions.coordinator.jobs import jobs_of
from executions.engine.events import AttemptEnded
from executions.engine.result import Failure, lost
from executions.engine.states import State
from executions.files.paths import handover_folder, parcel_file
from executions.models import Attempt
from executions.store.transition import begin_transition
from executions.worker.leases import leases
from executions.worker.programs.container import not_removed
from executions.worker.programs.launch import end_leftovers
from flows.base.errors import NotFoundError
from flows.base.write import UNAVAILABLE, release_connection, write

logger = logging.getLogger(__name__)


def give_up_lapsed(has_lapsed: Callable[[datetime], Q] = lambda now: Q(lease_until__lt=now)) -> None:
    """Give up the attempts whose lease has lapsed. A container engine can hang, so this runs apart from the sweeper."""
    lapsed = Attempt.objects.filter(has_lapsed(timezone.now()))
    # This process knows that its own attempts are alive, even if it was suspended past their leases.
    _give_up(lapsed.exclude(lease_token__in=[each.token for each in leases.held()]), lost("its worker went silent"))


def give_up_all() -> None:
    """But for those on runners, which could not renew their leases while the server was away."""
    leased = Attempt.objects.filter(lease_until__isnull=False)
    with write():
        leased.exclude(runner="").update(lease_until=runner_lease_end())
    _give_up(leased.filter(runner=""), lost("the server stopped while it ran"))


def give_up_revoked(workspace_id: int, runner: str) -> None:
    """Fail its attempts now. Their leases run on, and hold back a retry: the runner may not have heard yet."""
    running = Attempt.objects.filter(lease_until__isnull=False, runner=runner, state=State.RUNNING)
    failure = Failure(lost(f"its runner '{runner}' was revoked"))
    # Given the workspace, SQLite would go through its whole history.
    for attempt in running.select_related("execution"):
        if attempt.execution.workspace_id == workspace_id:
            with suppress(NotFoundError), begin_transition(attempt.execution_id) as transition:
                if running.filter(pk=attempt.pk).exists():
                    transition.apply(transition.report(attempt, AttemptEnded(attempt.step, attempt.n, failure)))


def _give_up(attempts: QuerySet[Attempt], reason: str) -> None:
    for attempt in attempts:
        try:
            _give_up_one(attempt, attempts, reason)
        except UNAVAILABLE:
            raise
        except Exception:
            # It would be met first every time, and hold up the lost attempts of every workspace.
            logger.exception("%s could not be given up, which will be tried again.", attempt.name)


def _give_up_one(attempt: Attempt, lapsed: QuerySet[Attempt], reason: str) -> None:
    jobs = {} if attempt.runner else jobs_of(attempt)
    reason = lost(f"its runner '{attempt.runner}' went silent") if attempt.runner else reason
    release_connection()
    stuck = [key for key, in_container in jobs.items() if not end_leftovers(key, in_container=in_container)]
    # What runs on another host is out of reach in any case.
    is_stuck_here = stuck and attempt.node == socket.gethostname()
    failure = Failure(f"{reason} {not_removed(stuck[0])}", retryable=False) if is_stuck_here else Failure(reason)
    with suppress(OSError):
        remove_tree(parcel_file(attempt) if attempt.runner else handover_folder(attempt))
    with begin_transition(attempt.execution_id) as transition:
        # Unless its worker renewed the lease in the meantime.
        if lapsed.filter(pk=attempt.pk, lease_token=attempt.lease_token).select_for_update(no_key=True).exists():
            release(transition, attempt, attempt.lease_token, failure)
