"""A retry, by a person or for a runner's late result: the one thing that reopens an execution."""

from collections.abc import Mapping
from datetime import timedelta

from msgspec.structs import replace

from executions.engine.events import RetryAsked
from executions.engine.gates import release_gate
from executions.engine.snapshot import Snapshot, StepState
from executions.engine.states import BROKEN, State
from executions.engine.working_copy import WorkingCopy
from flows.language.plan import ApprovalStep, GateStep, Plan, Step


def retry_problem(plan: Plan, execution: Snapshot, step_id: str) -> str | None:
    """Why this step cannot be retried now, if it cannot."""
    step = execution.steps[step_id]
    if step.is_blocked:
        return None
    if execution.state is not State.FAILED:
        return f"Only a step of a failed execution can be retried, and this one is {execution.state.lower()}."
    # A deadline that passes while only handlers remain fails the execution, and none of its steps.
    is_last_resort = plan.by_id[step_id].is_handler and all(each.is_done for each in execution.steps.values())
    if step.is_excused and not is_last_resort:
        return (
            f"Step '{step_id}' was allowed to fail, and the steps after it went on. Retry the step that ended the run."
        )
    if step.state not in BROKEN and not is_last_resort:
        return f"Only a failed or cancelled step can be retried, and '{step_id}' is {step.state.lower()}."
    return None


def reset_by_retry(plan: Plan, steps: Mapping[str, StepState]) -> list[str]:
    return [step.id for step in plan.steps if step.is_handler or steps[step.id].is_broken]


def retry(copy: WorkingCopy, asked: RetryAsked) -> None:
    if (current := copy.steps[asked.step]).is_backing_off:
        # No person may ask this. A result that came late does, and ends the backoff.
        copy.steps[asked.step] = replace(current, due_at=copy.now)
        return
    is_resumed = asked.even_if_cancelled and copy.execution.state is State.CANCELLED
    if retry_problem(copy.plan, copy.execution, asked.step) and not is_resumed:
        return
    step = copy.plan.by_id[asked.step]
    if not current.is_blocked:
        copy.steps[step.id] = replace(current, feedback=asked.feedback or current.feedback)
        _reopen(copy, asked)
    elif isinstance(step, GateStep):
        release_gate(copy, step, asked.feedback)
    else:
        _release(copy, step, asked.feedback)


def _release(copy: WorkingCopy, step: Step, feedback: str) -> None:
    current = copy.steps[step.id]
    # It may have been blocked before it could read a restart's feedback.
    told = "\n\n".join(filter(None, (current.feedback, feedback)))
    spent = min(current.spent, step.retry.max)
    copy.set_step(step.id, replace(current, state=State.RUNNING, spent=spent, feedback=told, due_at=copy.now))


def _reopen(copy: WorkingCopy, asked: RetryAsked) -> None:
    copy.move_execution(State.PENDING, f"Retrying from step '{asked.step}'.")
    copy.execution = replace(copy.execution, timed_out_at=None)
    again = reset_by_retry(copy.plan, copy.steps)
    needed = frozenset[str]().union(*(copy.plan.ancestors[each] for each in again))
    for each in again:
        _reset(copy, each, "")
    for approval in copy.plan.steps_of(ApprovalStep):
        if approval.id in asked.outdated:
            _reset(copy, approval.id, "Its files have changed since it was approved.")
        elif approval.id in asked.used:
            _reset(copy, approval.id, "A step has already run on the last approval, and a retry would run it again.")
        elif approval.id in needed and _is_stale(copy, approval):
            _reset(copy, approval.id, "Approved too long ago to hold for a retry.")


def _is_stale(copy: WorkingCopy, approval: ApprovalStep) -> bool:
    given = copy.steps[approval.id]
    if given.state is not State.SUCCEEDED or given.ended_at is None or approval.wait_seconds is None:
        return False
    return copy.now - given.ended_at > timedelta(seconds=approval.wait_seconds)


def _reset(copy: WorkingCopy, step_id: str, reason: str) -> None:
    old = copy.steps[step_id]
    new = StepState(
        reason=reason, note=reason, attempt=old.attempt, events_taken=old.events_taken, feedback=old.feedback
    )
    # A handler answers a new failure, so its list starts over.
    first_pass = 0 if copy.plan.by_id[step_id].is_handler else old.first_pass
    copy.set_step(step_id, replace(new, feedback_from=old.feedback_from, first_pass=first_pass))
