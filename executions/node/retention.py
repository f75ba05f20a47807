"""Deleting the executions that ended more than SAYSO_RETENTION_DAYS ago. Several nodes may do so at once."""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from executions.actions.deletion import delete_family
from executions.engine.states import ENDED
from executions.models import Execution
from flows.workspaces.errors import ConflictError, NotFoundError
from flows.workspaces.models import Workspace

logger = logging.getLogger(__name__)

RETENTION_SECONDS = 30
_BATCH = 500


def delete_expired(most: int = _BATCH) -> None:
    """Each in a transaction of its own, so that other work gets its turn in between."""
    # `sayso run` is there for one execution.
    if settings.RETENTION_DAYS is None or settings.REACHED_FROM == "terminal":
        return
    cutoff = timezone.now() - timedelta(days=settings.RETENTION_DAYS)
    if deleted := sum(_deletes(root_id, cutoff) for root_id in _roots_ended_before(cutoff)[:most]):
        logger.info("Executions deleted, as they were older than SAYSO_RETENTION_DAYS: %d.", deleted)


def _roots_ended_before(cutoff: datetime) -> "QuerySet[Execution, int]":
    # With every column of the index by state given, no execution that is younger or unfinished is read.
    old = Execution.objects.filter(workspace__in=Workspace.objects.all(), state__in=ENDED, created_at__lt=cutoff)
    return old.filter(depth=0, finished_at__lt=cutoff).values_list("pk", flat=True)


def _deletes(root_id: int, cutoff: datetime) -> bool:
    try:
        delete_family(root_id, None, ended_before=cutoff)
    except (NotFoundError, ConflictError):
        # Another node was first, someone has retried it, or a backup is being made.
        return False
    return True
