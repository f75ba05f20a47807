"""Starting a flow."""

from collections.abc import Mapping

from executions.actions.access import executions_of
from executions.models import Execution
from executions.store.creation import create_execution
from executions.store.transition import transition
from flows.compiled import plan_of
from flows.inputs import complete_inputs
from flows.models import Version
from flows.references import Pins, pin_versions
from flows.versions import access_version
from flows.workspaces import audit
from flows.workspaces.errors import ConflictError
from flows.workspaces.models import Member
from flows.workspaces.write import write


def start_execution(
    member: Member, flow: str, inputs: Mapping[str, str], version: int | None = None, idempotency_key: str = ""
) -> Execution:
    """Start the flow, or return the execution that this key already started."""
    with write():
        if idempotency_key and (earlier := executions_of(member).filter(idempotency_key=idempotency_key).first()):
            _check_same_request(earlier, flow, inputs, version)
            return earlier
        root = access_version(member.workspace, "Flow", flow, version)
        return start_version(member, root, pin_versions(member.workspace, root), inputs, idempotency_key)


def start_version(
    member: Member, root: Version, pins: Pins, inputs: Mapping[str, str], idempotency_key: str = ""
) -> Execution:
    """Inside the `write()` that chose the pins."""
    execution = Execution(
        workspace=member.workspace,
        flow=root.definition,
        version=root,
        started_by=member.user,
        idempotency_key=idempotency_key or None,
        pins=pins,
    )
    create_execution(execution, inputs)
    with transition(execution.pk, member.user) as door:
        door.tell()
    audit.record(member.workspace, member.user, "execution.start", execution.name, {"version": root.number})
    return door.execution


def _check_same_request(earlier: Execution, flow: str, inputs: Mapping[str, str], version: int | None) -> None:
    plan = plan_of(earlier.version_id)
    same_flow = plan.name == flow and version in (None, earlier.version.number)
    if not same_flow or complete_inputs(plan, inputs) != earlier.inputs:
        raise ConflictError(f"This Idempotency-Key already started {earlier.name}, from a different request.")
