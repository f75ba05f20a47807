"""What a case can set for each step of a flow. The cases file and the editor's form both follow this."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import assert_never

from flows.language.contract import OUTCOME
from flows.language.expressions.tree import names_within
from flows.language.plan import (
    TIMED_OUT,
    AgentStep,
    ApprovalStep,
    FlowStep,
    GateStep,
    HttpStep,
    Input,
    Plan,
    RunStep,
    SleepStep,
    Step,
    WaitEventStep,
)
from flows.language.requests import STATUS
from flows.language.yaml_format.name_rules import gives_json

_RESULTS_OF_WORK = ("succeed", "fail", "timeout")
USUAL_STATUS = "200"


@dataclass(frozen=True, kw_only=True)
class Control:
    step: str
    # The first result is what happens unless the case says otherwise.
    results: tuple[str, ...]
    # Only the outputs that the flow reads, since any other would be a slip that changes nothing.
    outputs: tuple[Input, ...] = ()
    fields: tuple[Input, ...] = ()
    # Whether the flow reads the step's JSON.
    takes_json: bool = False
    calls_flow: bool = False
    # Whether the step has a `for_each`, and whether that reads its list from a file.
    fans_out: bool = False
    reads_list: bool = False
    # None if a restart can run the step again.
    most_attempts: int | None = None


def controls_of(plan: Plan) -> dict[str, Control]:
    """Return what a case can set for each step. Sleeps and gates have no controls: the engine decides them."""
    read = defaultdict[str, dict[str, None]](dict)
    for name in names_within((plan.steps, plan.outputs)):
        match name.path.split("."):
            case ["steps", step_id, "outputs", key]:
                read[step_id][key] = None
    controls = (_control(step, tuple(Input(name=key) for key in read[step.id])) for step in plan.steps)
    targets = {step.restart_from for step in plan.steps if step.restart_from}
    restarted = {step.id for target in targets for step in plan.segment(target)}
    limits = {step.id: plan.most_attempts(step) for step in plan.steps if step.id not in restarted}
    return {
        each.step: replace(each, most_attempts=limits.get(each.step), takes_json=_takes_json(plan, each))
        for each in controls
        if each
    }


def _takes_json(plan: Plan, control: Control) -> bool:
    return control.step in plan.json_reads and gives_json(plan.by_id[control.step].kind, fans_out=control.fans_out)


def _control(step: Step, outputs: tuple[Input, ...]) -> Control | None:
    match step:
        case RunStep(contract=contract) | AgentStep(contract=contract) if contract:
            if contract.outcomes:
                outputs = (Input(name=OUTCOME, choices=contract.outcomes, default=contract.outcomes[0]),)
            restart = ("restart",) if step.restart_from else ()
            return Control(step=step.id, results=("succeed", "fail", "block", *restart), outputs=outputs)
        case RunStep() | AgentStep() | FlowStep() if step.for_each:
            calls_flow, reads_list = isinstance(step, FlowStep), step.for_each.is_file
            # A program's time limit is that of one item, which then fails like any other.
            results = _RESULTS_OF_WORK if calls_flow else ("succeed", "fail")
            return Control(step=step.id, results=results, calls_flow=calls_flow, fans_out=True, reads_list=reads_list)
        case HttpStep():
            status = (replace(each, default=USUAL_STATUS) for each in outputs if each.name == STATUS)
            return Control(step=step.id, results=_RESULTS_OF_WORK, outputs=tuple(status))
        case RunStep() | AgentStep() | FlowStep():
            return Control(
                step=step.id, results=_RESULTS_OF_WORK, outputs=outputs, calls_flow=isinstance(step, FlowStep)
            )
        case ApprovalStep():
            restart = ("request_changes",) if step.restart_from else ()
            return Control(step=step.id, results=("approve", "deny", *restart, "timeout"), fields=step.fields)
        case WaitEventStep():
            if step.on_timeout == "continue":
                outputs = tuple(each for each in outputs if each.name != TIMED_OUT)
            return Control(step=step.id, results=("arrive", "timeout"), outputs=outputs)
        case GateStep() | SleepStep():
            return None
        case _:
            assert_never(step)
