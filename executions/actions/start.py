"""Starting a flow, at once or held until someone releases it."""

from collections.abc import Mapping

from executions.actions.access import executions_of
from executions.approvals.protection import check_drives, check_worktree
from executions.engine.states import State
from executions.files.staging import Stage, staged
from executions.files.uploads import InputFile, from_text
from executions.models import Execution
from executions.store.creation import create_execution
from executions.store.transition import begin_transition
from flows.base.errors import ConflictError, InvalidError
from flows.base.write import check_disk_is_not_full, write
from flows.compiled import plan_of
from flows.definitions.inputs import check_assets, complete_inputs
from flows.definitions.pins import Pins, pin_versions, read_ahead
from flows.definitions.versions import access_version
from flows.language.plan import Plan
from flows.models import Version
from flows.workspaces import audit
from flows.workspaces.models import Member, User


def start_execution(
    member: Member,
    flow: str,
    inputs: Mapping[str, str | InputFile],
    version: int | None = None,
    idempotency_key: str = "",
    *,
    worktree: InputFile | None = None,
    name: str = "",
) -> Execution:
    """Start the flow, or return the execution that this Idempotency-Key started. Raises AlreadyStartedError."""
    root = access_version(member.workspace, "Flow", flow, version)
    read_ahead(root.pk)
    texts = {key: value for key, value in inputs.items() if isinstance(value, str)}
    with staged(root, _assets(plan_of(root.pk), inputs), worktree) as stage, write():
        if idempotency_key and (earlier := executions_of(member).filter(idempotency_key=idempotency_key).first()):
            _check_same_request(earlier, flow, texts, version, stage)
            return earlier
        pins = pin_versions(member.workspace, root)
        if worktree:
            check_worktree(member, pins)
        execution = start_version(member, root, pins, texts, idempotency_key, name)
        stage.hand_to(execution)
    return execution


def start_version(
    member: Member, root: Version, pins: Pins, inputs: Mapping[str, str], idempotency_key: str = "", name: str = ""
) -> Execution:
    """Start a version whose pins are chosen. Call it inside the `write()` that chose them."""
    execution = Execution(
        workspace=member.workspace,
        name=name,
        flow=root.definition,
        version=root,
        started_by=member.user,
        idempotency_key=idempotency_key or None,
        pins=pins,
    )
    return begin(execution, inputs, by=member.user)


def begin(execution: Execution, inputs: Mapping[str, str], *, by: User | None) -> Execution:
    """Save a root execution and start it. An execution that a trigger starts has no acting person."""
    check_disk_is_not_full()
    check_drives(execution.workspace_id, execution.pins)
    create_execution(execution, inputs)
    with begin_transition(execution.pk, by) as transition:
        transition.apply()
    trigger = {execution.trigger_kind: execution.trigger_name} if execution.trigger_kind else {}
    detail = {"version": execution.version.number, **trigger}
    audit.record(execution.workspace, by, "execution.start", execution.name, detail)
    return transition.execution


def _assets(plan: Plan, inputs: Mapping[str, str | InputFile]) -> dict[str, InputFile]:
    """Check the flow's assets, so that all that can be refused before any file is copied is refused here."""
    if plan.refusals:
        raise InvalidError(" ".join(plan.refusals))
    if not plan.assets:
        if files := [key for key, value in inputs.items() if isinstance(value, InputFile)]:
            raise InvalidError(f"The flow '{plan.name}' takes no files, and {files[0][:64]!r} is one.")
        return {}
    assets = {key: from_text(value) if isinstance(value, str) else value for key, value in inputs.items()}
    check_assets(plan, {key: asset.kind for key, asset in assets.items()})
    return assets


def _check_same_request(
    earlier: Execution, flow: str, inputs: Mapping[str, str], version: int | None, stage: Stage
) -> None:
    plan = plan_of(earlier.version_id)
    same_flow = plan.name == flow and version in (None, earlier.version.number)
    if not same_flow or complete_inputs(plan, inputs) != earlier.inputs or not stage.matches(earlier):
        raise ConflictError(f"This Idempotency-Key already started {earlier.name}, from a different request.")


def begin_held(execution: Execution, inputs: Mapping[str, str], reason: str, *, by: User | None) -> Execution:
    """Like `begin`, but the execution stays `Pending`, with no deadline and no queue entry. Call it in a `write()`.

    The engine first changes it when it is released or cancelled, so that is where a backtest begins.
    """
    execution.held, execution.reason = True, reason
    with begin_transition(begin(execution, inputs, by=by).pk, by) as transition:
        transition.journal.add("execution", State.PENDING, reason)
    return transition.execution


def release(member: Member, execution: Execution, starter: User) -> None:
    """Let a held execution begin, or join its flow's queue. Call it inside the `write()` that found it held."""
    Execution.objects.filter(pk=execution.pk).update(held=False, started_by=starter, starter=starter.username)
    with begin_transition(execution.pk, member.user) as transition:
        transition.apply()
    audit.record(member.workspace, member.user, "execution.release", execution.name)
