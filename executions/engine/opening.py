"""Opening a step's next attempt."""

from dataclasses import replace

from executions.engine.changes import AskApproval, AttemptOpened, AwaitEvent, RunProgram, StartChild, StartItems, Work
from executions.engine.closing import BEHIND_APPROVAL, give_up
from executions.engine.draft import Draft
from executions.engine.fan_out import NotAListError, fan_out_work
from executions.engine.states import State
from flows.spec.expressions.evaluation import EvaluationError, render_inputs
from flows.spec.plan import AgentStep, ApprovalStep, FlowStep, GateStep, RunStep, SleepStep, Step, WaitEventStep

# The inbox lists every question whole. This leaves room for the longest input.
_LONGEST_QUESTION = 70_000


def open_attempt(draft: Draft, step: Step, note: str = "") -> None:
    if (spent := draft.steps[step.id].spent) > draft.most_retries(step):
        # The second is for a step that was backing off when its server was upgraded from 0.1.0.
        give_up(draft, step, "Restarts have used them up." if spent > step.retry.max else BEHIND_APPROVAL)
        return
    try:
        work = _work(draft, step, note)
    except (EvaluationError, NotAListError) as error:
        draft.refuse_step(step.id, str(error))
        return
    current = draft.steps[step.id]
    if isinstance(work, StartItems):
        current = replace(current, first_pass=work.first_pass)
    state, reason = _standing(step)
    due_at = draft.after(time_limit(step))
    attempt = current.attempt + 1
    draft.set_step(step.id, replace(current, state=state, reason=reason, attempt=attempt, open=True, due_at=due_at))
    # A program is queued until a worker claims it.
    draft.changes.append(
        AttemptOpened(step.id, attempt, State.PENDING if isinstance(work, RunProgram) else state, work)
    )


def time_limit(step: Step) -> int | None:
    """The seconds after which the engine ends an attempt. Programs are timed by their runner, from their start."""
    match step:
        case RunStep() | AgentStep():
            return None
        case SleepStep(seconds=own) | ApprovalStep(wait_seconds=own):
            return min(filter(None, (own, step.timeout_seconds)), default=None)
    return step.timeout_seconds


def _work(draft: Draft, step: Step, note: str) -> Work:
    current = draft.steps[step.id]
    match step:
        case RunStep():
            names = (name for template in step.program.templates() for name in template.names())
            return RunProgram(draft.scope(names), current.feedback, current.feedback_from)
        case AgentStep():
            return RunProgram(draft.scope(step.prompt.names()), current.feedback, current.feedback_from)
        case ApprovalStep():
            files = tuple(map(draft.render, step.files))
            return AskApproval(_question(draft, step), note or current.note, draft.after(time_limit(step)), files)
        case FlowStep() if step.for_each:
            return fan_out_work(draft, step, step.for_each)
        case FlowStep():
            names = (name for template in step.inputs.values() for name in template.names())
            return StartChild(render_inputs(step.inputs, draft.scope(names)))
        case WaitEventStep():
            return AwaitEvent(step.name)
        case SleepStep() | GateStep():
            return None


def _question(draft: Draft, step: ApprovalStep) -> str:
    target = draft.render(step.target)
    if len(target) > _LONGEST_QUESTION:
        raise EvaluationError(f"The question has over {_LONGEST_QUESTION:,} characters. Show long text with `files`.")
    return target if target.strip() else f"Approve {step.id}?"


def _standing(step: Step) -> tuple[State, str]:
    match step:
        case ApprovalStep():
            return State.WAITING, "Waiting for a decision."
        case WaitEventStep():
            return State.WAITING, f"Waiting for the event '{step.name}'."
    return State.RUNNING, ""
