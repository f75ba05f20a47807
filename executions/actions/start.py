"""Starting a flow."""

from collections.abc import Mapping

from executions.actions.access import executions_of
from executions.approvals.releases import check_drives, check_worktree
from executions.artifacts.staging import Stage, staged
from executions.artifacts.supplies import Supply, from_text
from executions.models import Execution
from executions.store.creation import create_execution
from executions.store.transition import transition
from flows.compiled import plan_of
from flows.inputs import check_assets, complete_inputs
from flows.models import Version
from flows.pins import Pins, pin_versions, read_ahead
from flows.spec.plan import Plan
from flows.versions import access_version
from flows.workspaces import audit
from flows.workspaces.errors import ConflictError, InvalidError
from flows.workspaces.models import Member, User
from flows.workspaces.write import check_disk_is_not_full, write


def start_execution(
    member: Member,
    flow: str,
    inputs: Mapping[str, str | Supply],
    version: int | None = None,
    idempotency_key: str = "",
    *,
    worktree: Supply | None = None,
    name: str = "",
) -> Execution:
    """Start the flow, or return the execution that this key already started."""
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
    """Inside the `write()` that chose the pins."""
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
    """Save a root execution and set it going. No one does that for a trigger."""
    check_disk_is_not_full()
    check_drives(execution.workspace_id, execution.pins)
    create_execution(execution, inputs)
    with transition(execution.pk, by) as door:
        door.tell()
    trigger = {execution.trigger_kind: execution.trigger_name} if execution.trigger_kind else {}
    detail = {"version": execution.version.number, **trigger}
    audit.record(execution.workspace, by, "execution.start", execution.name, detail)
    return door.execution


def _assets(plan: Plan, inputs: Mapping[str, str | Supply]) -> dict[str, Supply]:
    """All that can be refused before any file is copied is refused here."""
    if plan.refusals:
        raise InvalidError(" ".join(plan.refusals))
    if not plan.assets:
        if files := [key for key, value in inputs.items() if isinstance(value, Supply)]:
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
