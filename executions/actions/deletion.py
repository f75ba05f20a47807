"""Deleting executions, by hand or when their retention ends: the rows first, then the files."""

import logging
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from executions.actions.access import access_execution
from executions.actions.control import check_is_root
from executions.content.folders import remove_tree
from executions.engine.states import ENDED
from executions.files.backup_lock import unless_backing_up
from executions.files.paths import deletion_mark, deletion_marks, folder_marked_by, workspace_id_of
from executions.insights.summaries import mark_deleted
from executions.models import Attempt, Execution
from executions.runtime.broadcast import broadcast
from executions.store.transition import begin_transition
from flows.base.disk import make_room
from flows.base.errors import ConflictError, NotFoundError
from flows.base.fault_points import fault_point
from flows.base.write import write
from flows.workspaces import audit
from flows.workspaces.models import Member, User, Workspace
from flows.workspaces.secrets import erase_past_values

logger = logging.getLogger(__name__)

RETENTION_SECONDS = 30
_BATCH = 500


def delete_execution(member: Member, name: str) -> None:
    delete_family(access_execution(member, name).pk, member.user)


def delete_family(root_id: int, actor: User | None, ended_before: datetime | None = None) -> None:
    """Delete an ended execution with its children and their own files."""
    with unless_backing_up(), write():
        # The lock is held until the outer block ends, so no retry can reopen it meanwhile.
        with begin_transition(root_id, actor) as transition:
            check_is_root(transition.execution, "Delete that one")
        root, family = transition.execution, _with_descendants(transition.execution)
        still_running = Attempt.objects.filter(execution__in=family, lease_until__isnull=False)
        # It can be a child, which runs its handlers after its caller has ended.
        if unfinished := next((each for each in family if each.state not in ENDED), None):
            raise ConflictError(f"{unfinished.name} is still under way. Cancel it, or let it end.")
        if still_running.exists():
            raise ConflictError(f"{root.name} is still under way. Delete it once its programs have stopped.")
        if ended_before and not (root.finished_at and root.finished_at < ended_before):
            raise ConflictError(f"{root.name} has run again since.")
        make_room(settings.DATA_DIR, at_any_cost=True)
        Execution.objects.filter(pk=root.pk).delete()
        mark_deleted(family)
        starts = root.workspace.executions.order_by("created_at").values_list("created_at", flat=True)
        erase_past_values(root.workspace_id, starts.first() or timezone.now())
        # Its journal goes with it, so the audit log is where sockets learn of this last change.
        audit.record(root.workspace, actor, "execution.delete", root.name, {"seq": root.seq + 1})
        broadcast(root.workspace_id, root.pk, ended=True)
        marks = [_mark_for_deletion(each) for each in family]
    fault_point("deletion: before files")
    for mark in marks:
        _delete_marked(mark)


def finish_deletions() -> None:
    """Delete the files of executions whose deletion a crash cut off after the rows."""
    for mark in deletion_marks():
        # After any deletion that is still to be committed, or that never was.
        with write():
            if Execution.objects.filter(workspace_id=workspace_id_of(mark), name=mark.name).exists():
                mark.unlink(missing_ok=True)
                continue
        _delete_marked(mark)


def _mark_for_deletion(execution: Execution) -> Path:
    mark = deletion_mark(execution)
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.touch()
    return mark


def _delete_marked(mark: Path) -> None:
    try:
        remove_tree(folder_marked_by(mark))
        mark.unlink(missing_ok=True)
    except OSError as error:
        # Another thread or node may be at the same folder. In any case the mark stays, and the other folders are tried.
        logger.warning("The files of %s could not all be deleted, which will be tried again: %s", mark.name, error)


def _with_descendants(root: Execution) -> list[Execution]:
    family, generation = [], [root]
    while generation:
        family += generation
        generation = list(Execution.objects.filter(parent_attempt__execution__in=generation))
    return family


def delete_expired(most: int = _BATCH) -> None:
    """Delete the executions that ended more than SAYSO_RETENTION_DAYS ago. Several nodes may do so at once.

    Each has a transaction of its own, so that other writes can run in between.
    """
    # `sayso run` is there for one execution.
    if settings.RETENTION_DAYS is None or settings.REACHED_FROM == "terminal":
        return
    cutoff = timezone.now() - timedelta(days=settings.RETENTION_DAYS)
    batch = list(_roots_ended_before(cutoff)[:most])
    fault_point("retention: batch chosen")
    if deleted := sum(_deletes(root_id, cutoff) for root_id in batch):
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
