"""Deleting an execution: its rows first, then its files."""

import logging
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from executions.actions.access import access_execution
from executions.actions.control import check_is_root
from executions.backup_lock import unless_backing_up
from executions.broadcast import broadcast
from executions.engine.states import ENDED
from executions.models import Attempt, Execution
from executions.paths import deletion_mark, deletion_marks, folder_marked_by, workspace_id_of
from executions.runners.folders import remove_tree
from executions.store.transition import transition
from flows.workspaces import audit
from flows.workspaces.disk import make_room
from flows.workspaces.errors import ConflictError
from flows.workspaces.models import Member, User
from flows.workspaces.secrets import erase_past_values
from flows.workspaces.write import write

logger = logging.getLogger(__name__)


def delete_execution(member: Member, name: str) -> None:
    delete_family(access_execution(member, name).pk, member.user)


def delete_family(root_id: int, actor: User | None, ended_before: datetime | None = None) -> None:
    """Delete an ended execution with its children and their own files."""
    with unless_backing_up(), write():
        # The lock is held until the outer block ends, so no retry can reopen it meanwhile.
        with transition(root_id, actor) as door:
            check_is_root(door.execution, "Delete that one")
        root, family = door.execution, _with_descendants(door.execution)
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
        starts = root.workspace.executions.order_by("created_at").values_list("created_at", flat=True)
        erase_past_values(root.workspace_id, starts.first() or timezone.now())
        # Its journal goes with it, so the audit log is where sockets learn of this last change.
        audit.record(root.workspace, actor, "execution.delete", root.name, {"seq": root.seq + 1})
        broadcast(root.workspace_id, root.pk, ended=True)
        marks = [_mark_for_deletion(each) for each in family]
    for mark in marks:
        _delete_marked(mark)


def finish_deletions() -> None:
    """Those that a crash cut off between the rows and the files."""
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
        # Another thread or node may be at the same folder. In any case the mark stays, and the others have their turn.
        logger.warning("The files of %s could not all be deleted, which will be tried again: %s", mark.name, error)


def _with_descendants(root: Execution) -> list[Execution]:
    family, generation = [], [root]
    while generation:
        family += generation
        generation = list(Execution.objects.filter(parent_attempt__execution__in=generation))
    return family
