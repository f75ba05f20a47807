"""Storing the engine's changes, and starting what they ask for."""

from collections.abc import Mapping
from typing import assert_never

from django.db.models import QuerySet
from msgspec.structs import replace

from executions.approvals.approved_files import approved_files, tampering
from executions.approvals.requests import close_request, open_request
from executions.approvals.search import add_values
from executions.engine.changes import (
    AskApproval,
    AttemptChanged,
    AttemptOpened,
    AwaitEvent,
    Change,
    ExecutionChanged,
    RunProgram,
    StartChild,
    StartItems,
    StepChanged,
    Work,
)
from executions.engine.events import AttemptEnded, EngineEvent
from executions.engine.result import Failure
from executions.engine.states import BROKEN, ENDED, ApprovalState, State
from executions.engine.step_json import JSON_FORM
from executions.models import Approval, Attempt, Execution
from executions.models.attempts import label_for
from executions.models.journal import Journal
from executions.models.snapshots import is_under_way
from executions.notifications.outbox import announce_failure, announce_success
from executions.runtime import tracing
from executions.runtime.dispatch import Task, dispatch
from executions.store.concurrency import follow_queue
from executions.store.family import create_child, wake, wake_abandoned
from executions.store.items import Pass
from executions.store.keyed_waits import close_wait, open_wait
from executions.store.overlap import send_those_that_waited
from executions.store.receipts import seal_receipt
from flows.base import rows
from flows.base.errors import ActionError
from flows.base.rows import prepared
from flows.compiled import plan_of
from flows.language.plan import (
    AgentStep,
    ApprovalStep,
    FlowStep,
    GateStep,
    RunStep,
    SleepStep,
    WaitEventStep,
)


class Effects:
    def __init__(self, execution: Execution, journal: Journal) -> None:
        self._execution = execution
        self._steps = plan_of(execution.version_id).by_id
        self._journal = journal
        self._now = journal.now
        self._has_ended = execution.state in ENDED
        # New attempts that need a worker.
        self.queued: list[Attempt] = []
        # New children, which have yet to begin.
        self.children: list[Execution] = []

    def apply(self, change: Change) -> EngineEvent | None:
        """Store a change. Returns an engine event if it could not be carried out, or came to an end at once."""
        match change:
            case ExecutionChanged():
                self._journal.add("execution", change.state, change.reason)
                self._follow_execution(change.state)
            case StepChanged():
                self._journal.add("step", change.state, change.reason, change.step)
            case AttemptChanged():
                self._journal.add_attempt(change.state, change.reason, change.step, change.attempt, change.item)
                self._update_attempt(change)
            case AttemptOpened():
                if self._shows_work(change.step):
                    change = replace(change, state=State.PENDING)
                self._journal.add("attempt", change.state, "", change.step, change.attempt)
                return self._begin(self.create_attempt(change), change.work)
        return None

    def pass_over(self, attempt: Attempt) -> Pass:
        """The items of an attempt at a `for_each`."""
        attempt.execution = self._execution
        return Pass(attempt, self._journal, self)

    def _follow_execution(self, state: State) -> None:
        execution = self._execution
        follow_queue(execution, state)
        if state in ENDED:
            tracing.trace_execution(execution, state, self._now)
        elif self._has_ended:
            tracing.follow_retry(execution)
        self._has_ended = state in ENDED
        is_announced = not (execution.parent_attempt_id or execution.is_ask)
        if state is State.FAILED and is_announced:
            announce_failure(execution, self._now)
        elif state is State.SUCCEEDED and is_announced:
            announce_success(execution.flow_id, self._now)
        elif state is State.CANCELLED:
            if not execution.abandoned:
                wake_abandoned(execution)
            if execution.parent_attempt_id and execution.started_at:
                send_those_that_waited(execution)

    def _shows_work(self, step_id: str) -> bool:
        """Whether the step's request shows the work so far. A worker gathers that, and then opens the request."""
        step = self._steps[step_id]
        return isinstance(step, ApprovalStep) and step.shows_work

    def create_attempt(self, change: AttemptOpened) -> Attempt:
        attempt = rows.new(
            Attempt,
            execution=self._execution,
            step=change.step,
            n=change.attempt,
            item=change.item,
            name=self._name_for(change),
            state=change.state,
            queued_at=self._now,
            started_at=None if change.state is State.PENDING else self._now,
        )
        if isinstance(change.work, RunProgram):
            attempt.scope, attempt.feedback = change.work.scope, change.work.feedback
            attempt.feedback_from = change.work.feedback_from or None
            attempt.label = label_for(self._execution, self._steps[change.step])
        elif isinstance(change.work, StartItems):
            attempt.scope, attempt.feedback = change.work.scope, change.work.feedback
        rows.insert(attempt)
        if attempt.n == 2 and not attempt.item:
            add_values(self._execution, {("again", attempt.step): ""})
        if attempt.state == State.PENDING:
            self.queued.append(attempt)
        return attempt

    def start_child(self, attempt: Attempt, step: FlowStep, inputs: Mapping[str, str]) -> Execution:
        self.children.append(child := create_child(attempt, step, inputs))
        return child

    def _name_for(self, change: AttemptOpened) -> str:
        match change.work:
            case RunProgram() if change.item:
                return self._execution.name_within(change.step, f"{change.attempt}.{change.item}")
            case RunProgram() | AskApproval():
                return self._execution.name_within(change.step, change.attempt)
            case AwaitEvent(name):
                return name
        return ""

    def _begin(self, attempt: Attempt, work: Work) -> EngineEvent | None:
        if attempt.state == State.PENDING:
            # Its worker compares the approved files, just before the program starts.
            return None
        files = approved_files(self._execution, attempt.step)
        problem = tampering(self._execution, files) or self._begin_waiting(attempt, work)
        if isinstance(work, StartItems) and not problem:
            return self.pass_over(attempt).begin(work)
        # The engine may have ended the attempt as it opened it, and then an event would be taken for nothing.
        if isinstance(work, AwaitEvent) and work.key and is_under_way(self._execution, attempt):
            return open_wait(attempt, work.key, self._journal)
        return AttemptEnded(attempt.step, attempt.n, Failure(problem, retryable=False)) if problem else None

    def _begin_waiting(self, attempt: Attempt, work: Work) -> str | None:
        try:
            match work:
                case AskApproval():
                    open_request(attempt, work, self._journal)
                case StartChild(inputs):
                    step = self._steps[attempt.step]
                    assert isinstance(step, FlowStep)
                    attempt.name = self.start_child(attempt, step, inputs).name
                    rows.update(Attempt, {"id": attempt.pk}, name=attempt.name)
                case RunProgram() | StartItems() | AwaitEvent() | None:
                    pass
                case _:
                    assert_never(work)
        except ActionError as error:
            return str(error)
        return None

    def _update_attempt(self, change: AttemptChanged) -> None:
        which = {"execution_id": self._execution.pk, "item": change.item, "step": change.step, "n": change.attempt}
        finished_at = self._now if change.state in ENDED else None
        given = {"outputs": change.outputs} | ({"json": JSON_FORM.encode(change.json)} if change.json else {})
        rows.update(Attempt, which, state=change.state, reason=change.reason, finished_at=finished_at, **given)
        if finished_at:
            tracing.trace_attempt(self._execution, which)
        if change.state in BROKEN:
            self._withdraw(self._attempt_of(change), change)
        elif change.state is State.PENDING:
            self._resume(self._attempt_of(change))
        step = self._steps[change.step]
        if change.state in ENDED and isinstance(step, WaitEventStep) and step.key:
            close_wait(self._attempt_of(change))
        if change.state in ENDED and isinstance(step, AgentStep):
            seal_receipt(self._execution.pk, change.step, change.attempt, change.item, self._now)

    def _attempt_of(self, change: AttemptChanged) -> Attempt:
        [attempt] = _attempts_at(self._execution.pk, change.item, change.step, change.attempt)
        attempt.execution = self._execution
        return attempt

    def _resume(self, attempt: Attempt) -> None:
        self._close_requests(attempt, ApprovalState.EXPIRED, "Nobody decided in time.")
        dispatch(Task.RUN_ATTEMPT, attempt.pk)

    def _close_requests(self, attempt: Attempt, state: ApprovalState, reason: str) -> None:
        for undecided in _open_requests(attempt.pk):
            undecided.attempt = attempt
            close_request(undecided, state, reason, self._journal)

    def _withdraw(self, attempt: Attempt, change: AttemptChanged) -> None:
        """End whatever a timed-out or cancelled attempt still has going."""
        step = self._steps[change.step]
        if step.for_each and not change.item:
            self.pass_over(attempt).abandon(change.reason)
        match step:
            case ApprovalStep():
                state = ApprovalState.EXPIRED if change.state is State.FAILED else ApprovalState.CANCELLED
                self._close_requests(attempt, state, change.reason)
            case FlowStep():
                unfinished = Execution.objects.filter(parent_attempt=attempt, finished_at=None)
                for child_id in unfinished.values_list("pk", flat=True):
                    wake(child_id)
            case RunStep() | AgentStep():
                self._close_requests(attempt, ApprovalState.CANCELLED, change.reason)
                if attempt.lease_until:
                    dispatch(Task.STOP_ATTEMPT, attempt.pk)
            case GateStep() | WaitEventStep() | SleepStep():
                pass
            case _:
                assert_never(step)


@prepared
def _attempts_at(execution_id: int, item: int, step: str, n: int) -> QuerySet[Attempt]:
    return Attempt.objects.filter(execution=execution_id, item=item, step=step, n=n)


@prepared
def _open_requests(attempt_id: int) -> QuerySet[Approval]:
    return Approval.objects.filter(attempt=attempt_id, state=ApprovalState.PENDING)
