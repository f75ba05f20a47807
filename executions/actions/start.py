"""Starting a flow, at once or held until someone releases it."""

from collections.abc import Mapping

from executions.actions.access import executions_of
from executions.approvals.protection import check_drives, check_worktree
from executions.engine.states import State
from executions.files.staging import Stage, staged
from executions.files.uploads import InputFile, from_text
from executions.models import Execution
from executions.models.executions import Hold
from executions.store.creation import create_execution, hold_for_flow
from executions.store.transition import begin_transition, first_transition
from flows.base import rows
from flows.base.errors import ConflictError, InvalidError
from flows.base.write import check_disk_is_not_full, write
from flows.compiled import plan_of
from flows.definitions.inputs import check_assets, complete_inputs
from flows.definitions.pins import Pins, pin_versions, read_ahead
from flows.definitions.triggers import written
from flows.definitions.versions import access_version, check_not_archived
from flows.language.expressions.evaluation import Scope, render_inputs
from flows.language.plan import Plan
from flows.models import Trigger, Version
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
    traceparent: str = "",
) -> Execution:
    """Start the flow, or return the execution that this Idempotency-Key started. Raises AlreadyStartedError."""
    root = access_version(member.workspace, "Flow", flow, version)
    read_ahead(root.pk)
    texts = {key: value for key, value in inputs.items() if isinstance(value, str)}
    with staged(root, _assets(plan_of(root.pk), inputs), worktree) as stage, write(member.workspace_id):
        if idempotency_key and (earlier := executions_of(member).filter(idempotency_key=idempotency_key).first()):
            _check_same_request(earlier, flow, texts, version, stage)
            return earlier
        pins = pin_versions(member.workspace, root)
        if worktree:
            check_worktree(member, pins)
        execution = start_version(member, root, pins, texts, idempotency_key, name, traceparent)
        stage.hand_to(execution)
    return execution


def start_version(
    member: Member,
    root: Version,
    pins: Pins,
    inputs: Mapping[str, str],
    idempotency_key: str = "",
    name: str = "",
    traceparent: str = "",
) -> Execution:
    """Start a version whose pins are chosen. Call it inside the `write()` that chose them."""
    execution = rows.new(
        Execution,
        workspace=member.workspace,
        name=name,
        flow=root.definition,
        version=root,
        started_by=member.user,
        idempotency_key=idempotency_key or None,
        pins=pins,
        traceparent=traceparent,
    )
    return begin(execution, inputs, by=member.user)


def begin(execution: Execution, inputs: Mapping[str, str], *, by: User | None) -> Execution:
    """Save a root execution and start it. An execution that a trigger starts has no acting person."""
    check_disk_is_not_full()
    check_drives(execution.workspace_id, execution.pins)
    create_execution(execution, inputs)
    with first_transition(execution, by) as transition:
        # The engine first changes a held one when it is released or cancelled, so that is where a backtest begins.
        if execution.held:
            transition.journal.add("execution", State.PENDING, execution.reason)
        transition.apply()
    trigger = {execution.trigger_kind: execution.trigger_name} if execution.trigger_kind else {}
    detail = {"version": execution.version.number, **trigger}
    audit.record(execution.workspace, by, "execution.start", execution.name, detail)
    return execution


def inputs_from(trigger: Trigger, scope: Scope) -> dict[str, str]:
    templates = written(trigger).inputs
    inputs = render_inputs(templates, scope)
    for each in plan_of(trigger.version_id).inputs:
        if each.required and each.default is None and each.name in templates.keys() - inputs.keys():
            source = templates[each.name].source.strip()
            raise InvalidError(f"The input '{each.name}' is required, and the delivery has nothing for `{source}`.")
    return inputs


def execution_for(trigger: Trigger, idempotency_key: str | None = None) -> Execution:
    root = Version.objects.select_related("definition__workspace").defer("source").get(pk=trigger.version_id)
    return Execution(
        workspace=root.definition.workspace,
        flow=root.definition,
        version=root,
        # So `self_approval: false` cannot be got round by adding a trigger.
        started_by_id=trigger.starter_id,
        trigger_kind=trigger.kind,
        trigger_name=trigger.name,
        idempotency_key=idempotency_key,
        pins=pin_versions(root.definition.workspace, root),
    )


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
    same_flow = earlier.flow.name == flow and version in (None, earlier.version.number)
    if not same_flow or complete_inputs(plan, inputs) != earlier.inputs or not stage.matches(earlier):
        raise ConflictError(f"This Idempotency-Key already started {earlier.name}, from a different request.")


def release(member: Member, execution: Execution, starter: User) -> None:
    """Let a held execution begin, or join its flow's queue. Call it inside the `write()` that found it held.

    One that its webhook held goes on being held if its flow is paused.
    """
    check_not_archived(execution.flow)
    with begin_transition(execution.pk, member.user) as transition:
        released = transition.execution
        # A child may turn out to have been cancelled with its caller.
        if released.state != State.PENDING:
            return
        was_held_by, released.held, released.reason = released.held, "", ""
        released.started_by, released.starter = starter, starter.username
        if was_held_by == Hold.WEBHOOK and hold_for_flow(released):
            transition.journal.add("execution", State.PENDING, released.reason)
        released.save(update_fields=["held", "reason", "started_by", "starter"])
        transition.apply()
    audit.record(member.workspace, member.user, "execution.release", execution.name)
