"""A person's retry: the one thing that reopens an execution."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

from executions.engine.draft import Draft
from executions.engine.gates import release_gate
from executions.engine.news import RetryAsked
from executions.engine.snapshot import Snapshot, StepState
from executions.engine.states import BROKEN, DONE, State
from flows.spec.plan import ApprovalStep, GateStep, Plan, Step


def retry_problem(plan: Plan, execution: Snapshot, step_id: str) -> str | None:
    """Why this step cannot be retried now, if it cannot."""
    step = execution.steps[step_id]
    if step.is_blocked:
        return None
    if execution.state is not State.FAILED:
        return f"Only a step of a failed execution can be retried, and this one is {execution.state.lower()}."
    # A deadline that passes while only handlers remain fails the execution, and none of its steps.
    is_last_resort = plan.by_id[step_id].is_handler and all(each.state in DONE for each in execution.steps.values())
    if step.state not in BROKEN and not is_last_resort:
        return f"Only a failed or cancelled step can be retried, and '{step_id}' is {step.state.lower()}."
    return None


def reset_by_retry(plan: Plan, steps: Mapping[str, StepState]) -> list[str]:
    return [step.id for step in plan.steps if step.is_handler or steps[step.id].state in BROKEN]


def retry(draft: Draft, asked: RetryAsked) -> None:
    is_resumed = asked.even_if_cancelled and draft.execution.state is State.CANCELLED
    if retry_problem(draft.plan, draft.execution, asked.step) and not is_resumed:
        return
    step, current = draft.plan.by_id[asked.step], draft.steps[asked.step]
    if not current.is_blocked:
        draft.steps[step.id] = replace(current, feedback=asked.feedback or current.feedback)
        _reopen(draft, asked)
    elif isinstance(step, GateStep):
        release_gate(draft, step, asked.feedback)
    else:
        _release(draft, step, asked.feedback)


def _release(draft: Draft, step: Step, feedback: str) -> None:
    current = draft.steps[step.id]
    # It may have been blocked before it could read what a restart told it.
    told = "\n\n".join(filter(None, (current.feedback, feedback)))
    spent = min(current.spent, step.retry.max)
    draft.set_step(step.id, replace(current, state=State.RUNNING, spent=spent, feedback=told, due_at=draft.now))


def _reopen(draft: Draft, asked: RetryAsked) -> None:
    draft.move_execution(State.PENDING, f"Retrying from step '{asked.step}'.")
    draft.execution = replace(draft.execution, timed_out_at=None)
    again = reset_by_retry(draft.plan, draft.steps)
    needed = frozenset[str]().union(*(draft.plan.ancestors[each] for each in again))
    for each in again:
        _reset(draft, each, "")
    for approval in draft.plan.steps_of(ApprovalStep):
        if approval.id in asked.outdated:
            _reset(draft, approval.id, "Its files have changed since it was approved.")
        elif approval.id in asked.used:
            _reset(draft, approval.id, "A step has already run on the last approval, and a retry would run it again.")
        elif approval.id in needed and _is_stale(draft, approval):
            _reset(draft, approval.id, "Approved too long ago to hold for a retry.")


def _is_stale(draft: Draft, approval: ApprovalStep) -> bool:
    given = draft.steps[approval.id]
    if given.state is not State.SUCCEEDED or given.ended_at is None or approval.wait_seconds is None:
        return False
    return draft.now - given.ended_at > timedelta(seconds=approval.wait_seconds)


def _reset(draft: Draft, step_id: str, reason: str) -> None:
    old = draft.steps[step_id]
    new = StepState(
        reason=reason, note=reason, attempt=old.attempt, events_taken=old.events_taken, feedback=old.feedback
    )
    # A handler answers a new failure, so its list starts over.
    first_pass = 0 if draft.plan.by_id[step_id].is_handler else old.first_pass
    draft.set_step(step_id, replace(new, feedback_from=old.feedback_from, first_pass=first_pass))
