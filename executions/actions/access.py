"""Finding executions, their parts and their approval requests, always through a member of the workspace."""

from datetime import datetime
from pathlib import Path, PurePosixPath

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from executions.approvals.eligibility import is_askers_token
from executions.approvals.masking import Mask
from executions.approvals.protection import closure, closure_in_drive
from executions.approvals.voters import COLUMNS, Voter, free_seat, seat_of, voter_of, who_has_voted
from executions.files.paths import drive_folder
from executions.models import Approval, Artifact, Attempt, Drive, Execution, InboxEntry, Receipt, Vote
from executions.store.receipts import for_contents
from flows.base.errors import ForbiddenError, NotFoundError
from flows.base.rows import prepared
from flows.compiled import plan_of
from flows.language.plan import ApprovalStep
from flows.language.text import storable
from flows.workspaces.models import Member
from flows.workspaces.roles import Role, Scope
from flows.workspaces.tokens import ONLY_ASKS

_LARGEST_BATCH = 2000


def executions_of(member: Member) -> QuerySet[Execution]:
    return Execution.objects.filter(workspace=member.workspace, is_ask=False)


def executions_of_flow(member: Member, name: str) -> QuerySet[Execution]:
    flow = member.workspace.definitions.filter(kind="Flow", name=name).first()
    return flow.executions.all() if flow else Execution.objects.none()


def access_execution(member: Member, name: str) -> Execution:
    execution = _named.first(member.workspace_id, name)
    if execution is None:
        raise NotFoundError(f"There is no execution '{name}' in this workspace.")
    return execution


@prepared
def _named(workspace_id: int, name: str) -> QuerySet[Execution]:
    return Execution.objects.filter(workspace=workspace_id, name=name, is_ask=False)


def check_step(execution: Execution, step: str) -> None:
    steps = plan_of(execution.version_id).by_id
    if step not in steps:
        raise NotFoundError(f"{execution.name} has no step '{step}'. Its steps are: {', '.join(steps)}.")


def access_attempt(member: Member, name: str, step: str, number: int | None, item: int | None = None) -> Attempt | None:
    """The step's last attempt unless a number is given, or the one that ran an item of it. None before there is one."""
    execution = access_execution(member, name)
    check_step(execution, step)
    attempts = execution.attempts.filter(item=0, step=step).order_by("-n")
    attempt = (attempts.filter(n=number) if number else attempts).first()
    if number and not attempt:
        raise NotFoundError(f"Step '{step}' has no attempt {number}.")
    if not (attempt and item):
        return attempt
    if found := attempt.items.filter(n=item).select_related("run__execution").first():
        return found.run
    raise NotFoundError(f"Attempt {attempt.n} of step '{step}' has no item {item}.")


def access_files(member: Member, name: str) -> Execution:
    """Return the execution, if this member may open its folder and its artifacts."""
    execution = access_execution(member, name)
    _check_open(member, closure(execution))
    return execution


def access_drive(member: Member, name: str) -> Drive:
    drive = member.workspace.drives.filter(name=name).first()
    if drive is None:
        raise NotFoundError(f"There is no drive '{name}' in this workspace.")
    return drive


def access_drive_folder(member: Member, name: str, path: str) -> Path:
    """Return the drive's top folder, if this member may open `path` in it."""
    drive, parts = access_drive(member, name), PurePosixPath(path).parts
    if parts and drive.holds_executions:
        _check_open(member, closure_in_drive(drive, storable(parts[0])))
    return drive_folder(member.workspace_id, name)


def access_artifact(member: Member, artifact_id: int) -> Artifact:
    artifacts = Artifact.objects.filter(execution__workspace=member.workspace).select_related("execution")
    artifact = artifacts.filter(pk=artifact_id).first()
    if artifact is None:
        raise NotFoundError(f"There is no artifact {artifact_id} in this workspace.")
    # What it was given at the start comes from no step, and running it again needs that.
    if artifact.attempt_id:
        _check_open(member, closure(artifact.execution))
    return artifact


def access_receipt(member: Member, run: str) -> Receipt:
    receipts = for_contents(Receipt.objects.all())
    receipt = receipts.filter(run=run, attempt__execution__workspace=member.workspace).first()
    if receipt is None:
        raise NotFoundError(f"There is no receipt for '{run}' in this workspace.")
    return receipt


def _check_open(member: Member, reason: str | None) -> None:
    if reason and not member.has_role(Role.ADMIN):
        raise ForbiddenError(reason)


def approvals_of(member: Member) -> QuerySet[Approval]:
    return Approval.objects.filter(workspace=member.workspace)


def approvals_in(execution_id: int) -> QuerySet[Approval]:
    """The requests of an execution that the caller has already found through a member."""
    return Approval.objects.filter(attempt__execution_id=execution_id)


def access_approval(member: Member, name: str) -> Approval:
    approval = _named_approval.first(member.workspace_id, name)
    if member.token and member.token.scope == Scope.ASK and not (approval and approval.token_id == member.token.pk):
        raise ForbiddenError(ONLY_ASKS)
    if approval is None:
        raise NotFoundError(f"There is no approval '{name}' in this workspace.")
    return approval


@prepared
def _named_approval(workspace_id: int, name: str) -> QuerySet[Approval]:
    named = Approval.objects.filter(workspace=workspace_id, name=name)
    return named.select_related("attempt__execution__started_by", "attempt__execution__flow")


def why_files_are_closed(member: Member, approval: Approval, mask: Mask, voter: Voter | None = None) -> str | None:
    """Why this member may not open a request's files. Its approvers may read the `files` that its step chose to show.

    Masking is not enough by itself, since it misses a secret that was encoded.
    """
    if member.has_role(Role.ADMIN):
        return None
    execution, is_editor = approval.attempt.execution, member.has_role(Role.EDITOR)
    step = plan_of(execution.version_id).by_id[approval.attempt.step]
    if not is_editor and isinstance(step, ApprovalStep) and step.shows_work:
        return "Only editors and admins can open a checkpoint's files, since they are all of the work."
    is_approver = seat_of(voter or voter_of(member), approval) is not None
    if (mask.values.lost or not is_approver) and (reason := closure(execution, before=approval.created_at)):
        return reason
    if mask.values.lost and not is_editor:
        return (
            f"An earlier value of the secret {min(mask.values.lost)} is no longer known, so it cannot be masked. "
            "Only editors and admins can open these files."
        )
    return None


def waiting_for(
    member: Member,
    limit: int,
    after: tuple[datetime, int] | None = None,
    among: QuerySet[Approval] | None = None,
    voter: Voter | None = None,
) -> list[int]:
    """The ids of the open requests that this member can approve, soonest deadline first."""
    voter = voter or voter_of(member)
    entries = _entries_for(member, voter)
    if among is not None:
        entries = entries.filter(Exists(among.filter(pk=OuterRef("approval_id"))))
    in_order = entries.order_by("expires_at", "approval_id").values_list("expires_at", "approval_id")
    found: list[int] = []
    size = limit + limit // 4
    while True:
        later = Q(Q(expires_at__gt=after[0]) | Q(approval_id__gt=after[1]), expires_at__gte=after[0]) if after else Q()
        batch = list(in_order.filter(later)[:size])
        found += _open_to(member, voter, [approval_id for _, approval_id in batch])
        if len(found) >= limit or len(batch) < size:
            return found[:limit]
        after, size = batch[-1], min(size * 4, _LARGEST_BATCH)


def _entries_for(member: Member, voter: Voter) -> QuerySet[InboxEntry]:
    """The entries that name the member, less the many that they could have voted on or started.

    With no join, SQLite walks its index for each name only as far as a page needs.
    """
    own = Q(barred=member.user_id) | Q(barred_author=member.user_id)
    if member.token:
        own |= Q(attempt__execution__is_ask=True, attempt__execution__started_by=member.user_id)
    return InboxEntry.objects.filter(
        ~Exists(Vote.objects.filter(approval_id=OuterRef("approval_id"), user=member.user_id, lapsed=False)),
        ~Exists(Approval.objects.filter(own, pk=OuterRef("approval_id"))),
        workspace=member.workspace_id,
        approver__in=voter.names,
    )


def _open_to(member: Member, voter: Voter, ids: list[int]) -> list[int]:
    """Those of the requests in which the voter has a free seat, in the same order."""
    requests = Approval.objects.filter(pk__in=ids).only(*COLUMNS)
    if not (voter.covered or voter.person.delegate_id):
        free = {each.pk for each in requests if free_seat(voter, each)}
    else:
        whole = requests.only(*COLUMNS, "details", "attempt__execution__started_by").select_related(
            "attempt__execution"
        )
        with_votes = whole.prefetch_related(Prefetch("votes", to_attr="listed_votes"))
        seats = ((each, free_seat(voter, each, who_has_voted(each))) for each in with_votes)
        free = {each.pk for each, seat in seats if seat and not is_askers_token(member, each, seat.user_id)}
    return [each for each in dict.fromkeys(ids) if each in free]
