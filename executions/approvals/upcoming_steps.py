"""What runs if a request is approved, with every value filled in that is already known."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from executions.engine.consent import holds_back
from executions.engine.states import ENDED
from executions.models import Approval, ApprovalKind, Attempt, ToolCall
from executions.models.snapshots import load_snapshot
from flows.compiled import agent_of, document_of, plan_of
from flows.definitions.inputs import known_inputs
from flows.definitions.pins import Pins, pinned
from flows.language.agents import ModelAgent
from flows.language.expressions.evaluation import EvaluationError, judge, render_inputs
from flows.language.plan import AgentStep, ApprovalStep, FlowStep, Plan, RunStep, Step
from flows.language.preview import (
    Detail,
    Known,
    Room,
    environment_details,
    fact,
    program_details,
    shortened,
    step_details,
)
from flows.models import Version

_MOST_STEPS, _MOST_CHARACTERS = 200, 4_000_000


@dataclass(frozen=True)
class OwnFiles:
    """The files that were saved with the version of a step's flow."""

    version: int
    count: int
    # Those that the step itself names.
    named: list[str]


@dataclass(frozen=True)
class Consequence:
    flow: str
    step: str
    kind: str
    description: str
    # 0 for the request's own flow, 1 and 2 inside child flows, and negative in the flows that called it.
    level: int
    when: str | None
    # What `when` comes to, where that is known already.
    when_holds: bool | None
    # For a handler: it runs only if a step before it fails, and none has yet.
    only_on_failure: bool
    even_if_denied: bool
    # Other approvals that it waits for, still to be given.
    also_needs: list[str]
    # It is inside a `for_each`, and the counts below are for one item.
    per_item: bool
    most_attempts: int
    most_rounds: int
    details: list[Detail]
    files: OwnFiles | None = None


@dataclass(frozen=True)
class _Knowledge(Known):
    """The values that are already known in an execution, or in a child that does not exist yet."""

    plan: Plan
    pins: Pins
    level: int
    # The step that waits for this decision, itself or through a child.
    asking: Step | None = None
    # The steps that a failure or the deadline has already come before.
    after_failure: frozenset[str] = frozenset()
    per_item: bool = False
    # Whether the call that starts the execution is behind an approval.
    behind_approval: bool = False
    version_id: int = 0
    # The labels of the environments that have a runner.
    runners: Mapping[str, str] = field(default_factory=dict)


def consequences(approval: Approval) -> tuple[list[Consequence], bool]:
    """The steps that would run after the request is approved, as many as can be shown, and whether more follow."""
    if approval.tool_call:
        return [_the_call(approval.attempt, approval.tool_call)], False
    room, shown = Room(_MOST_CHARACTERS), []
    ahead = _after(approval.attempt, room, level=0, runs_again=approval.kind == ApprovalKind.BLOCK)
    for each in ahead:
        shown.append(each)
        if len(shown) == _MOST_STEPS or room.is_full:
            break
    return shown, any(ahead)


def _the_call(attempt: Attempt, call: ToolCall) -> Consequence:
    """Describe a tool call. Only the call hangs on the decision: the agent, and later steps, go on either way."""
    plan = plan_of(attempt.execution.version_id)
    step = plan.by_id[attempt.step]
    return Consequence(
        flow=plan.name,
        step=step.id,
        kind=step.kind,
        description=step.description,
        level=0,
        when=None,
        when_holds=None,
        only_on_failure=False,
        even_if_denied=False,
        also_needs=[],
        per_item=False,
        most_attempts=1,
        most_rounds=1,
        details=[fact("Tool", call.tool), fact("Arguments", call.arguments)],
    )


def _after(attempt: Attempt, room: Room, level: int, *, runs_again: bool = False) -> Iterator[Consequence]:
    execution = attempt.execution
    plan, snapshot = plan_of(execution.version_id), load_snapshot(execution)
    own, *following = plan.segment(attempt.step)
    if attempt.finished_at is None:
        # A retry keeps the steps that had followed an earlier answer.
        # It asks a handler again, so that one's answer covers no step that is cancelled now.
        over = {id for id, step in snapshot.steps.items() if (step.state in ENDED if own.is_handler else step.is_done)}
        following = [step for step in following if step.id not in over]
    ahead = {step.id for step in (own, *following)}
    ended = frozenset(id for id, step in snapshot.steps.items() if step.state in ENDED and id not in ahead)
    after_failure = frozenset(step.id for step in following if snapshot.has_failed_among(plan.ancestors[step.id]))
    values = snapshot.settled_values(ended, plan.json_reads)
    known = _Knowledge(plan, execution.pins, level, own, after_failure, values=values, room=room, ended=ended)
    known = replace(known, behind_approval=execution.behind_approval, variables=execution.variables)
    known = replace(known, version_id=execution.version_id, runners=execution.runners)
    for step in (own, *following) if runs_again else following:
        yield from _describe(step, known, given={own.id})
    if execution.parent_attempt:
        yield from _after(execution.parent_attempt, room, level - 1)


def _describe(step: Step, known: _Knowledge, given: set[str]) -> Iterator[Consequence]:
    known = known.seen_by(step)
    waits_for = known.plan.ancestors[step.id].difference(known.ended, given)
    yield Consequence(
        flow=known.plan.name,
        step=step.id,
        kind=step.kind,
        description=step.description,
        level=known.level,
        when=step.when.source if step.when else None,
        when_holds=_when_holds(step, known),
        only_on_failure=step.run_on == "failure" and step.id not in known.after_failure,
        even_if_denied=known.asking is not None and not holds_back(known.asking, step),
        also_needs=[
            each.id for each in known.plan.steps_of(ApprovalStep) if each.id in waits_for and holds_back(each, step)
        ],
        per_item=known.per_item or bool(step.for_each and not isinstance(step, FlowStep)),
        most_attempts=known.plan.most_retries(step, known.behind_approval) + 1,
        most_rounds=step.repeat.max if step.repeat else 1,
        details=list(_details(step, known)),
        files=_own_files(step, known),
    )
    if isinstance(step, FlowStep):
        inside = _inside(step, known)
        for each in inside.plan.in_order:
            yield from _describe(each, inside, given=set())


def _own_files(step: Step, known: _Knowledge) -> OwnFiles | None:
    if not known.plan.files:
        return None
    document = document_of(known.version_id)
    named = dict.fromkeys(use.path for use in document.file_uses if use.step == step.id)
    if not (named or isinstance(step, RunStep | AgentStep)):
        return None
    return OwnFiles(
        _number_of(known.version_id), len(document.files), [path for path in named if path in document.files]
    )


def _when_holds(step: Step, known: _Knowledge) -> bool | None:
    if not (step.when and known.knows(step.when.expression)):
        return None
    verdict = judge(step.when, known.values)
    return None if verdict.error or (verdict.doubt and isinstance(step, ApprovalStep)) else verdict.holds


def _inside(call: FlowStep, known: _Knowledge) -> _Knowledge:
    plan = plan_of(pinned(known.pins, call))
    settled = {
        name: template
        for name, template in call.inputs.items()
        if all(known.knows(part) for part in template.parts if not isinstance(part, str))
    }
    try:
        values = known_inputs(plan, render_inputs(settled, known.values), call.inputs.keys() - settled.keys())
    except EvaluationError:
        values = known_inputs(plan, {}, call.inputs)
    inputs = {f"inputs.{name}": value for name, value in values.items()}
    per_item = known.per_item or bool(call.for_each)
    inside = _Knowledge(plan, known.pins, known.level + 1, per_item=per_item, values=inputs, room=known.room)
    inside = replace(inside, runners=known.runners)
    is_behind = known.behind_approval or call.id in known.plan.behind_approval
    return replace(inside, behind_approval=is_behind, variables=known.variables, version_id=pinned(known.pins, call))


def _details(step: Step, known: _Knowledge) -> Iterator[Detail]:
    yield from _place_details(step, known)
    yield from environment_details(step, known)
    match step:
        case AgentStep():
            yield fact("Agent", f"{step.agent}, version {_pinned_number(step, known)}")
        case FlowStep():
            yield fact("Flow", f"{step.flow}, version {_pinned_number(step, known)}")
    yield from step_details(step, known)
    if isinstance(step, AgentStep):
        agent = agent_of(pinned(known.pins, step))
        yield from _model_details(agent) if isinstance(agent, ModelAgent) else ()
        yield from program_details(agent.program, known)


def _place_details(step: Step, known: _Knowledge) -> Iterator[Detail]:
    chosen = known.environment_of(step)
    environments = step.environment.names if step.environment and chosen is None else [chosen or ""]
    labels = dict.fromkeys(known.runners.get(each) or step.runner for each in environments)
    if any(labels):
        places = (f"a runner with the label {label}" if label else "the server" for label in labels)
        yield fact("Runs on", " or ".join(places))


def _model_details(agent: ModelAgent) -> Iterator[Detail]:
    budget = agent.budget
    limits = (
        f"{budget.requests:,} requests",
        budget.tokens and f"{budget.tokens:,} tokens",
        budget.usd and f"${budget.usd:g}",
    )
    facts = {
        "Model": agent.full_model,
        "Instructions": shortened(agent.instructions),
        "Tools": ", ".join(agent.tools),
        "MCP servers": ", ".join(agent.mcp_servers),
        "Asks before": ", ".join(agent.approve_tools) or "no call",
        "Budget": ", ".join(str(limit) for limit in limits if limit),
    }
    return (fact(label, text) for label, text in facts.items() if text)


def _pinned_number(step: AgentStep | FlowStep, known: _Knowledge) -> int:
    return _number_of(pinned(known.pins, step))


def _number_of(version_id: int) -> int:
    return Version.objects.values_list("number", flat=True).get(pk=version_id)
