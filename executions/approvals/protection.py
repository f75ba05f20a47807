"""Records and reads what the rule in `flows.protection` needs: the votes, the drives, and who was given a secret."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from functools import partial
from typing import Any

from django.db.models import Min, Q, QuerySet
from django.db.models.functions import Coalesce

from executions.engine.states import ApprovalState, State
from executions.files.drives import locked_drive
from executions.models import ArtifactRole, Attempt, Drive, Execution, Vote
from executions.models.snapshots import steps_of
from executions.worker.programs.job import RefusalError
from flows.base.errors import ConflictError, ForbiddenError, InvalidError
from flows.base.rows import prepared
from flows.base.write import write
from flows.compiled import plan_of
from flows.definitions.pins import (
    Pins,
    can_claim,
    claimants,
    flows_within,
    pinned,
    program_of,
    programs_of,
    secrets_within,
)
from flows.language.names import Approver
from flows.language.plan import AgentStep, ApprovalStep, ProgramStep
from flows.language.program import Program
from flows.language.wording import quoted
from flows.protection.claims import Protection, claims_of, protections, runner_claims, secrets_of
from flows.protection.rule import (
    Claimant,
    History,
    UsedDrive,
    check_prompt_addition,
    first_for_admins,
    mounted_by,
    problem_with_worktree,
    problem_with_writers,
    saved_claimant,
    why_only_admins_read,
    why_withheld,
    written_by,
)
from flows.workspaces import audit
from flows.workspaces.models import Member
from flows.workspaces.roles import Role


def secrets_given(execution: Execution, step: ProgramStep) -> set[str]:
    """The qualified names of the secrets that the step has in this execution."""
    return secrets_of(step, program_of(step, execution.pins), execution.inputs, execution.environment_secrets)


def _claims(execution: Execution, step: ProgramStep, protected: Mapping[str, Protection]) -> set[str]:
    own = claims_of(step, program_of(step, execution.pins), execution.inputs, execution.environment_secrets)
    return own | runner_claims(step.labels(execution.inputs, execution.runners), protected)


def withholding(execution: Execution, step: ProgramStep, protected: Mapping[str, Protection]) -> str | None:
    """Why the step may not have its environment, its runner or one of its secrets, now."""

    def read_history() -> History:
        claimant = _claimant(execution)
        drives = _drives(execution.workspace_id, (program for _, program in claimant.programs()))
        has_worktree = execution.artifacts.filter(role=ArtifactRole.WORKTREE).exists()
        approved_by, givers = _approved_by(execution, step.id), [_claimant(each) for each, _ in _givers(execution)]
        return History(claimant, drives, has_worktree, execution.started_by_id, approved_by, givers)

    return why_withheld(execution.workspace_id, _claims(execution, step, protected), protected, read_history)


def protections_resting_on(execution: Execution, approval: ApprovalStep) -> list[Approver]:
    protected = protections(execution.workspace_id) if can_claim(execution.pins) else {}
    return _claimant(execution).resting_on(approval, protected) if protected else []


def check_feedback(member: Member, execution: Execution, step_id: str, feedback: str) -> None:
    step = plan_of(execution.version_id).by_id[step_id]
    if feedback and isinstance(step, AgentStep):
        check_prompt_addition(member, _claims(execution, step, protections(member.workspace_id)))


def check_worktree(member: Member, pins: Pins) -> None:
    problem = problem_with_worktree(secrets_within(pins), protections(member.workspace_id))
    if problem and not member.has_role(Role.ADMIN):
        raise ForbiddenError(problem)


def check_drives(workspace_id: int, pins: Pins) -> None:
    """At the start, what `enter_drives` or `withholding` would refuse in the middle of the execution."""
    every_program = (program for flow in flows_within(pins) for program in programs_of(flow, pins).values())
    if not (mounted_by(every_program) or any(plan_of(flow).drive for flow in flows_within(pins))):
        return
    if problem := drive_problem(workspace_id, pins, protections(workspace_id)):
        raise InvalidError(problem)


def drive_problem(workspace_id: int, pins: Pins, protected: Mapping[str, Protection]) -> str | None:
    for claimant in claimants(workspace_id, pins):
        programs = [program for _, program in claimant.programs()]
        claims = {claim for step, program in claimant.programs() for claim in claimant.claims(step, program, protected)}
        drives = _drives(workspace_id, programs)
        problem = claimant.problem_with_use(programs, drives, protected)
        if problem := problem or problem_with_writers(claims, drives, protected):
            return f"The flow '{claimant.plan.name}' cannot start. {problem}"
    return None


def enter_drives(execution: Execution, program: Program, secrets: set[str]) -> None:
    """Before a step starts, note what it may do to its named drives. Raises RefusalError if it may not use them."""
    plan, workspace_id = plan_of(execution.version_id), execution.workspace_id
    written, mounted = written_by(plan, [program]), mounted_by([program])
    if not (written or mounted):
        return
    with write(alone=False):
        drives = {name: locked_drive(workspace_id, name) for name in sorted(written | mounted)}
        claimant = _claimant(execution)
        if problem := claimant.problem_with_use([program], _drives(workspace_id, [program]), protections(workspace_id)):
            raise RefusalError(problem)
        if claimant.advice_for_editors():
            # One that holds executions is mounted read-only, whatever the step asks for.
            writable = [name for name in written if name == plan.drive or not drives[name].holds_executions]
            Drive.objects.filter(workspace_id=workspace_id, name__in=writable).update(unvouched_writer=plan.name)
        if plan.drive:
            _note_secrets(drives[plan.drive], secrets.union(*(drives[name].secrets for name in mounted)))


def vouch_for(admin: Member, drive: Drive) -> None:
    """The admin has read what editors' flows left on the drive, so a protected secret may be used with it."""
    with write():
        drive = locked_drive(drive.workspace_id, drive.name)
        for execution, program in _editors_steps_under_way(drive.workspace_id):
            if drive.name in written_by(plan_of(execution.version_id), [program]):
                raise ConflictError(f"A step of {execution.name} can still write the drive. Cancel it, or let it end.")
        drive.unvouched_writer = ""
        drive.save(update_fields=["unvouched_writer"])
        audit.record(admin.workspace, admin.user, "drive.vouch", drive.name)


def closure(execution: Execution, before: datetime | None = None) -> str | None:
    """Why only admins may open the execution's files, or the copies that were made of them at some time."""
    holders = [(execution, before), *_givers(execution)]
    return next(filter(None, (_own_closure(*each) for each in holders)), None)


def _givers(execution: Execution) -> Iterator[tuple[Execution, datetime]]:
    """The callers whose files have been handed down to the execution, each with the time when they were."""
    while execution.handed_files and (call := execution.parent_attempt):
        yield call.execution, execution.created_at
        execution = call.execution


def _own_closure(execution: Execution, before: datetime | None) -> str | None:
    programs = programs_of(execution.version_id, execution.pins)
    exposed = [step for step, program in programs.items() if program.mounts or program.secrets()]
    if not exposed:
        return None
    given = {step for step, first in _first_runs(execution.pk, exposed) if before is None or first <= before}
    steps = (step for step in plan_of(execution.version_id).program_steps if step.id in given)
    secrets = {name for step in steps for name in secrets_given(execution, step)}
    drives = _drives(execution.workspace_id, (programs[step_id] for step_id in given))
    if cause := why_only_admins_read(execution.workspace_id, secrets, drives, execution.created_at):
        return f"A step of {execution.name} {cause}, so only admins can open its files."
    return None


@prepared
def _first_runs(execution_id: int, steps: list[str]) -> QuerySet[Attempt, tuple[str, datetime]]:
    # An attempt that was refused ran no program, and so has no confinement.
    ran = Attempt.objects.filter(execution=execution_id, step__in=steps).exclude(confinement="")
    return ran.values_list("step").annotate(first=Min(Coalesce("started_at", "queued_at"))).order_by()


def closure_in_drive(drive: Drive, folder: str) -> str | None:
    """Why only admins may open this folder at the top of the drive."""
    execution = Execution.objects.filter(workspace_id=drive.workspace_id, name=folder).first()
    if execution and plan_of(execution.version_id).drive == drive.name:
        return closure(execution)
    if secret := first_for_admins(drive.workspace_id, drive.secrets):
        return f"This belongs to no execution now, and may hold the protected secret {secret}. Only admins can open it."
    return None


def _claimant(execution: Execution) -> Claimant:
    return saved_claimant(execution.workspace_id, execution.version_id, partial(pinned, execution.pins))


def _drives(workspace_id: int, programs: Iterable[Program]) -> list[UsedDrive]:
    """The drives that these programs mount, in the order of their names."""
    return [UsedDrive(*row) for row in _drives_named(workspace_id, mounted_by(programs))]


@prepared
def _drives_named(workspace_id: int, names: set[str]) -> QuerySet[Drive, Any]:
    return Drive.objects.filter(workspace=workspace_id, name__in=names).order_by("name").values_list(*UsedDrive._fields)


def _note_secrets(drive: Drive, secrets: set[str]) -> None:
    """The step's /flow lies in this drive, where a step that mounted it earlier would see what it writes."""
    if secret := first_for_admins(drive.workspace_id, secrets):
        for execution, program in _editors_steps_under_way(drive.workspace_id):
            if drive.name in mounted_by([program]):
                raise RefusalError(
                    f"A step of {execution.name}, which no admin saved, has the drive {quoted(drive.name)} mounted and "
                    f"could read the protected secret {secret} there. Retry once it has ended."
                )
    if not secrets.issubset(drive.secrets):
        drive.secrets = sorted(secrets.union(drive.secrets))
        drive.save(update_fields=["secrets"])


def _editors_steps_under_way(workspace_id: int) -> Iterator[tuple[Execution, Program]]:
    """The live steps of editors' versions that use a named drive. A queued one may have passed its checks already."""
    live = Attempt.objects.filter(Q(state=State.PENDING) | Q(lease_until__isnull=False))
    for attempt in live.filter(execution__workspace_id=workspace_id).select_related("execution"):
        execution = attempt.execution
        program = programs_of(execution.version_id, execution.pins).get(attempt.step)
        uses_drive = program and (program.mounts or plan_of(execution.version_id).drive)
        if program and uses_drive and _claimant(execution).advice_for_editors():
            yield execution, program


def _approved_by(execution: Execution, step_id: str) -> set[int]:
    """The ids of those whose approval stands before the step. A vote from before a restart or a retry does not."""
    plan, steps = plan_of(execution.version_id), steps_of(execution)
    earlier = (step.id for step in plan.steps_of(ApprovalStep) if step.id in plan.ancestors[step_id])
    standing = {(approval, steps[approval].attempt) for approval in earlier if steps[approval].state is State.SUCCEEDED}
    votes = Vote.objects.filter(
        approval__attempt__execution=execution, approval__state=ApprovalState.APPROVED, decision="approve", lapsed=False
    )
    rows = votes.values_list("user", "approval__attempt__step", "approval__attempt__n")
    own = {user for user, step, attempt in rows if (step, attempt) in standing}
    call = execution.parent_attempt if plan.guarded_by_caller else None
    return own | _approved_by(call.execution, call.step) if call else own
