"""Finding an execution and its parts, always through a member of its workspace."""

from pathlib import Path, PurePosixPath

from django.db.models import QuerySet

from executions.approvals.releases import closure, closure_in_drive
from executions.models import Artifact, Attempt, Drive, Execution, Receipt
from executions.paths import drive_folder
from executions.store.receipts import for_contents
from flows.compiled import plan_of
from flows.spec.storable import storable
from flows.workspaces.errors import ForbiddenError, NotFoundError
from flows.workspaces.models import Member
from flows.workspaces.prepared import prepared
from flows.workspaces.roles import Role


def executions_of(member: Member) -> QuerySet[Execution]:
    return Execution.objects.filter(workspace=member.workspace)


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
    return Execution.objects.filter(workspace=workspace_id, name=name)


def check_step(execution: Execution, step: str) -> None:
    steps = plan_of(execution.version_id).by_id
    if step not in steps:
        raise NotFoundError(f"{execution.name} has no step '{step}'. Its steps are: {', '.join(steps)}.")


def access_attempt(member: Member, name: str, step: str, number: int | None) -> Attempt | None:
    """The step's last attempt unless a number is given; None if it has made none."""
    execution = access_execution(member, name)
    check_step(execution, step)
    attempts = execution.attempts.filter(step=step).order_by("-n")
    if number is None:
        return attempts.first()
    if attempt := attempts.filter(n=number).first():
        return attempt
    raise NotFoundError(f"Step '{step}' has no attempt {number}.")


def access_files(member: Member, name: str) -> Execution:
    """The execution, for an editor who wants its folder or its artifacts."""
    execution = access_execution(member, name)
    _check_open(member, closure(execution))
    return execution


def access_drive(member: Member, name: str) -> Drive:
    drive = member.workspace.drives.filter(name=name).first()
    if drive is None:
        raise NotFoundError(f"There is no drive '{name}' in this workspace.")
    return drive


def access_drive_folder(member: Member, name: str, path: str) -> Path:
    """The drive's top, in which `path` may be opened."""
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
