"""Cancelling or pausing an execution, retrying its steps and sending it events."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from executions.actions.access import access_execution, check_step
from executions.approvals.approved_files import approved_files
from executions.approvals.attachments import changed_files
from executions.approvals.eligibility import could_give_alone
from executions.approvals.protection import check_feedback
from executions.engine.consent import holds_back
from executions.engine.events import Cancel, Paused, Resumed, RetryAsked
from executions.engine.result import outputs_problem
from executions.engine.retrying import reset_by_retry, retry_problem
from executions.engine.states import ENDED, ApprovalState, State
from executions.models import Approval, ApprovalKind, Event, Execution
from executions.models.snapshots import load_snapshot, steps_of
from executions.store.event_rows import holds, new_event
from executions.store.overlap import send_those_that_waited
from executions.store.transition import begin_transition
from flows.base import rows
from flows.base.errors import ConflictError, ForbiddenError, InvalidError
from flows.base.rows import prepared
from flows.compiled import plan_of
from flows.language.plan import WaitEventStep, Working
from flows.workspaces import audit
from flows.workspaces.models import Member

MAX_EVENTS = 1000


def check_not_ended(execution: Execution) -> None:
    if execution.state in ENDED:
        raise ConflictError(f"{execution.name} has already ended as {execution.state.lower()}.")


def cancel_execution(member: Member, name: str, reason: str = "") -> Execution:
    with begin_transition(access_execution(member, name).pk, member.user) as transition:
        check_not_ended(transition.execution)
        transition.apply(Cancel(reason or f"Cancelled by {member.user.username}."))
        audit.record(member.workspace, member.user, "execution.cancel", name)
    return transition.execution


def pause_execution(member: Member, name: str) -> Execution:
    with begin_transition(access_execution(member, name).pk, member.user) as transition:
        check_not_ended(transition.execution)
        if transition.execution.state == State.PENDING:
            raise ConflictError(f"{name} has not begun. Pause it once it has, or cancel it.")
        if not transition.execution.paused_by:
            transition.apply(Paused(member.user.username))
            audit.record(member.workspace, member.user, "execution.pause", name)
    return transition.execution


def resume_execution(member: Member, name: str) -> Execution:
    with begin_transition(access_execution(member, name).pk, member.user) as transition:
        check_not_ended(transition.execution)
        if transition.execution.held:
            raise ConflictError(f"{name} is held by a paused {transition.execution.held}. Resume that.")
        if transition.execution.paused_by:
            transition.apply(Resumed())
            send_those_that_waited(transition.execution)
            audit.record(member.workspace, member.user, "execution.resume", name)
    return transition.execution


def retry_what_failed(member: Member, name: str) -> Execution:
    """A retry of any broken step takes the others along. A timeout may have broken none, and left only handlers."""
    execution = access_execution(member, name)
    plan, snapshot = plan_of(execution.version_id), load_snapshot(execution)
    able = (step.id for step in plan.in_order if not retry_problem(plan, snapshot, step.id))
    if step := snapshot.first_failed() or next(able, None):
        return retry_step(member, name, step)
    raise ConflictError(f"{name} has no step to retry. Run it again.")


def retry_step(member: Member, name: str, step: str, feedback: str = "") -> Execution:
    with begin_transition(access_execution(member, name).pk, member.user) as transition:
        check_step(transition.execution, step)
        check_is_root(transition.execution, "Retry its step there")
        if problem := retry_problem(
            plan_of(transition.execution.version_id), load_snapshot(transition.execution), step
        ):
            raise ConflictError(problem)
        if outputs_problem({"feedback": feedback}):
            raise InvalidError("Feedback must be text of under 4 KiB, with no NUL.")
        check_feedback(member, transition.execution, step, feedback)
        transition.apply(_retry(member, transition.execution, step, feedback))
        audit.record(member.workspace, member.user, "execution.retry", name, {"step": step})
    return transition.execution


def resume_local_run(member: Member, name: str) -> Execution:
    """Resume a local run, however it stopped. What succeeded is kept, and the rest starts afresh."""
    with begin_transition(access_execution(member, name).pk, member.user) as transition:
        transition.apply(Cancel("Sayso was stopped."))
        if broken := next((id for id, step in steps_of(transition.execution).items() if step.is_broken), None):
            transition.apply(replace(_retry(member, transition.execution, broken), even_if_cancelled=True))
    return transition.execution


def _retry(member: Member, execution: Execution, step: str, feedback: str = "") -> RetryAsked:
    steps = steps_of(execution)
    again = [step] if steps[step].is_blocked else reset_by_retry(plan_of(execution.version_id), steps)
    used = used_approvals(member, execution, again)
    if used and steps[step].is_blocked:
        raise ForbiddenError(f"Step '{step}' has already run on its approval. A person can retry it from the inbox.")
    return RetryAsked(step, feedback, outdated_approvals(execution, again), used=used)


def check_is_root(execution: Execution, advice: str) -> None:
    if execution.parent_attempt:
        raise ConflictError(f"{execution.name} is a child of {execution.parent_attempt.execution.name}. {advice}.")


def send_event(member: Member, execution: str, name: str, data: Mapping[str, Any], idempotency_key: str = "") -> Event:
    """`data` is a parsed JSON object."""
    with begin_transition(access_execution(member, execution).pk, member.user) as transition:
        if idempotency_key and (earlier := _sent_with_key.first(transition.execution.pk, name, idempotency_key)):
            if not holds(earlier, data):
                raise ConflictError("This Idempotency-Key already sent the event, with different data.")
            return earlier
        _check_event(transition.execution, name)
        event = new_event(transition.execution, name, data)
        event.sent_by, event.at, event.idempotency_key = member.user, transition.now, idempotency_key
        rows.insert(event)
        transition.journal.add("event", reason=f"Received the event '{name}'.")
        transition.apply()
        audit.record(member.workspace, member.user, "execution.event", execution, {"event": name})
    return event


def _check_event(execution: Execution, name: str) -> None:
    check_not_ended(execution)
    awaited = sorted({step.name for step in plan_of(execution.version_id).steps_of(WaitEventStep)})
    if name not in awaited:
        advice = f"Its events are: {', '.join(awaited)}." if awaited else "It has no wait_event step."
        raise InvalidError(f"No step of {execution.name} waits for an event '{name}'. {advice}")
    if len(_event_ids(execution.pk)) >= MAX_EVENTS:
        raise ConflictError(f"{execution.name} has received {MAX_EVENTS:,} events, which is the limit.")


@prepared
def _sent_with_key(execution_id: int, name: str, key: str) -> QuerySet[Event]:
    return Event.objects.filter(execution=execution_id, name=name, idempotency_key=key)


@prepared
def _event_ids(execution_id: int) -> QuerySet[Event, tuple[int]]:
    return Event.objects.filter(execution=execution_id).values_list("pk")


def outdated_approvals(execution: Execution, again: Iterable[str]) -> frozenset[str]:
    """The approvals that a retry must ask again, since one of these steps would find other files than they showed."""
    files = {file for step_id in again for file in approved_files(execution, step_id)}
    return frozenset(file.approval.attempt.step for file in changed_files(execution, files))


def used_approvals(member: Member, execution: Execution, again: Iterable[str]) -> frozenset[str]:
    """The approvals on which one of these steps has already started, unless this member could give them alone."""
    plan, steps, used = plan_of(execution.version_id), steps_of(execution), set()
    working = [step for step_id in again if isinstance(step := plan.by_id[step_id], Working)]
    given = Approval.objects.filter(attempt__execution=execution, state=ApprovalState.APPROVED, kind=ApprovalKind.STEP)
    for approval in given.select_related("attempt"):
        step_id = approval.attempt.step
        stands = (steps[step_id].state, steps[step_id].attempt) == (State.SUCCEEDED, approval.attempt.n)
        is_one_of_two = any(step_id in pair for pair in plan.kept_apart)
        if stands and (is_one_of_two or not could_give_alone(member, approval)):
            behind = (step for step in working if step_id in plan.ancestors[step.id])
            allowed = [step.id for step in behind if holds_back(plan.by_id[step_id], step)]
            if execution.attempts.filter(
                step__in=allowed, pk__gt=approval.attempt_id, started_at__isnull=False
            ).exists():
                used.add(step_id)
    return frozenset(used)
