"""Beginning an execution, which `concurrency` can put off, and opening a step's next attempt."""

from typing import assert_never

from msgspec.structs import replace

from executions.engine.changes import AskApproval, AttemptOpened, AwaitEvent, RunProgram, StartChild, StartItems, Work
from executions.engine.closing import BEHIND_APPROVAL, give_up
from executions.engine.fan_out import NotAListError, fan_out_work
from executions.engine.snapshot import Snapshot
from executions.engine.states import State
from executions.engine.working_copy import WorkingCopy
from flows.language.approvers import excluded_by, nobody_in, one_name
from flows.language.expressions.evaluation import EvaluationError, render, render_inputs
from flows.language.expressions.tree import Template
from flows.language.names import key_problem
from flows.language.plan import (
    AgentStep,
    ApprovalStep,
    FlowStep,
    GateStep,
    HttpStep,
    Plan,
    RunStep,
    SleepStep,
    Step,
    WaitEventStep,
    fixed_in,
    names_read,
)

# The inbox lists every question whole. This leaves room for the longest input.
_LONGEST_QUESTION = 70_000

_SHOWN_CHARACTERS = 80


def open_attempt(copy: WorkingCopy, step: Step, note: str = "") -> None:
    if (spent := copy.steps[step.id].spent) > copy.most_retries(step):
        # The second is for a step that was backing off when its server was upgraded from 0.1.0.
        give_up(copy, step, "Restarts have used them up." if spent > step.retry.max else BEHIND_APPROVAL)
        return
    try:
        work = _work(copy, step, note)
    except (EvaluationError, NotAListError) as error:
        copy.refuse_step(step.id, str(error))
        return
    current = copy.steps[step.id]
    if isinstance(work, StartItems):
        current = replace(current, first_pass=work.first_pass)
    elif isinstance(step, HttpStep):
        current = replace(current, first_pass=current.first_pass or current.attempt + 1)
    state, reason = _standing(step, work)
    due_at = copy.after(time_limit(step))
    attempt = current.attempt + 1
    copy.set_step(step.id, replace(current, state=state, reason=reason, attempt=attempt, open=True, due_at=due_at))
    # A program is queued until a worker claims it.
    copy.changes.append(AttemptOpened(step.id, attempt, State.PENDING if isinstance(work, RunProgram) else state, work))


def time_limit(step: Step) -> int | None:
    """The seconds after which the engine ends an attempt. Programs are timed by their worker, from their start."""
    match step:
        case RunStep() | AgentStep():
            return None
        case SleepStep(seconds=own) | ApprovalStep(wait_seconds=own):
            return min(filter(None, (own, step.timeout_seconds)), default=None)
        case FlowStep() | GateStep() | WaitEventStep():
            return step.timeout_seconds
        case _:
            assert_never(step)


def _work(copy: WorkingCopy, step: Step, note: str) -> Work:
    current = copy.steps[step.id]
    match step:
        case RunStep() | AgentStep() | FlowStep() if step.for_each:
            return fan_out_work(copy, step, step.for_each)
        case RunStep() | AgentStep():
            return RunProgram(copy.scope(names_read(step)), current.feedback, current.feedback_from)
        case ApprovalStep():
            files, expires_at = tuple(map(copy.render, step.files)), copy.after(time_limit(step))
            return AskApproval(_question(copy, step), note or current.note, expires_at, files, _names(copy, step))
        case FlowStep():
            return StartChild(render_inputs(step.inputs, copy.scope(names_read(step))))
        case WaitEventStep():
            return AwaitEvent(step.name, business_key(step.key, copy.execution, "Its key") if step.key else "")
        case SleepStep() | GateStep():
            return None
        case _:
            assert_never(step)


def _question(copy: WorkingCopy, step: ApprovalStep) -> str:
    target = copy.render(step.target)
    if len(target) > _LONGEST_QUESTION:
        raise EvaluationError(f"The question has over {_LONGEST_QUESTION:,} characters. Show long text with `files`.")
    return target if target.strip() else f"Approve {step.id}?"


def _names(copy: WorkingCopy, step: ApprovalStep) -> dict[str, str]:
    """Whether a name is a member's is for whoever opens the request to say."""
    named = (*step.named, *step.exclude)
    values = copy.render_each({each.source: each for each in named if isinstance(each, Template)})
    excluded_by(step.exclude, values)
    if not (fixed_in(step.named) or any(one_name(values[each.source]) for each in step.computed)):
        raise EvaluationError(nobody_in(step, values))
    return values


def _standing(step: Step, work: Work) -> tuple[State, str]:
    match step:
        case ApprovalStep():
            return State.WAITING, "Waiting for a decision."
        case WaitEventStep():
            which = f" with the key '{work.key}'" if isinstance(work, AwaitEvent) and work.key else ""
            return State.WAITING, f"Waiting for the event '{step.name}'{which}."
        case RunStep() | AgentStep() | FlowStep() | GateStep() | SleepStep():
            return State.RUNNING, ""
        case _:
            assert_never(step)


def key_of(plan: Plan, execution: Snapshot) -> str:
    """The execution's `concurrency` key. Raises EvaluationError."""
    assert plan.concurrency
    return render(plan.concurrency.key, execution.scope(plan.concurrency.key.names()))


def business_key(key: Template, execution: Snapshot, subject: str = "The flow's `unique_key`") -> str:
    """Fill in a wait's `key` or a flow's `unique_key`. Raises EvaluationError."""
    text = render(key, execution.usable_scope(key.names())).strip()
    if problem := key_problem(text):
        raise EvaluationError(f"{subject} {problem}. It is written as `{key.source.strip()}`.")
    return text


def begin(copy: WorkingCopy) -> None:
    copy.execution = replace(
        copy.execution, deadline=copy.after(copy.plan.timeout_seconds), started_at=copy.execution.started_at or copy.now
    )
    copy.move_execution(State.RUNNING)


def begin_or_queue(copy: WorkingCopy) -> None:
    if copy.plan.concurrency and copy.execution.obeys_concurrency:
        key = key_of(copy.plan, copy.execution)[:_SHOWN_CHARACTERS]
        which = f" for '{key}'" if key else ""
        copy.move_execution(State.PENDING, f"Queued: the flow runs {copy.plan.concurrency.limit} at a time{which}.")
    else:
        begin(copy)
