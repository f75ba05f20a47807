"""The agents and child flows that a flow names, checked against a workspace."""

from collections.abc import Mapping

from flows.compiled import plan_of
from flows.inputs import check_input_names
from flows.models import Version
from flows.spec.diagnostics import Diagnostic
from flows.spec.documents import Kind, Reading
from flows.spec.plan import MAX_DEPTH, AgentStep, FlowStep
from flows.versions import access_version
from flows.workspaces.errors import InvalidError, NotFoundError
from flows.workspaces.models import Workspace

# The version ids that an execution and its children use, by what their steps name.
Pins = Mapping[str, int]


def diagnose(workspace: Workspace, reading: Reading) -> list[Diagnostic]:
    """The reader's diagnostics, and a warning for each thing named that does not exist yet."""
    found = list(reading.diagnostics)
    defined_here = {(document.kind, document.metadata.get("name")) for document in reading.documents}
    for reference in (reference for document in reading.documents for reference in document.references):
        if (reference.kind, reference.name) in defined_here:
            continue
        try:
            access_version(workspace, reference.kind, reference.name, reference.version)
        except NotFoundError as error:
            message = f"{error} The flow cannot start without it."
            found.append(Diagnostic("warning", f"missing-{reference.kind.lower()}", message, reference.span))
    return sorted(found, key=lambda diagnostic: diagnostic.span)


def pinned(pins: Pins, step: AgentStep | FlowStep) -> int:
    return pins[_key(step)]


def pin_versions(workspace: Workspace, root: Version) -> Pins:
    """Fix every version that `root` can reach, so that what runs after an approval is what existed before it."""
    pins: dict[str, int] = {}
    level = {root.pk: [root.definition.name]}
    while level:
        below: dict[int, list[str]] = {}
        for version_id, chain in level.items():
            plan = plan_of(version_id)
            for agent_step in plan.steps_of(AgentStep):
                _pin(workspace, pins, agent_step, chain)
            for step in plan.steps_of(FlowStep):
                _pin(workspace, pins, step, chain)
                _check_call(step, pinned(pins, step), chain)
                below[pinned(pins, step)] = [*chain, step.flow]
        level = below
    return pins


def _target(step: AgentStep | FlowStep) -> tuple[Kind, str]:
    return ("Agent", step.agent) if isinstance(step, AgentStep) else ("Flow", step.flow)


def _key(step: AgentStep | FlowStep) -> str:
    kind, name = _target(step)
    return f"{kind}/{name}/{step.version or 'current'}"


def _pin(workspace: Workspace, pins: dict[str, int], step: AgentStep | FlowStep, chain: list[str]) -> None:
    if _key(step) not in pins:
        try:
            pins[_key(step)] = access_version(workspace, *_target(step), step.version).pk
        except NotFoundError as error:
            raise _refusal(step, chain, error) from None


def _check_call(step: FlowStep, child_version_id: int, chain: list[str]) -> None:
    if len(chain) == MAX_DEPTH:
        raise InvalidError(f"Flows go at most {MAX_DEPTH} deep, and this is deeper: {' → '.join([*chain, step.flow])}.")
    try:
        check_input_names(plan_of(child_version_id), step.inputs)
    except InvalidError as error:
        raise _refusal(step, chain, error) from None


def _refusal(step: AgentStep | FlowStep, chain: list[str], cause: Exception) -> InvalidError:
    return InvalidError(f"Step '{step.id}' of '{chain[-1]}' cannot run. {cause}")
