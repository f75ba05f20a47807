"""The commits of a model agent's run, with its spending. The lease fences each, so no other worker changes anything."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime

from executions.agents.budgets import BudgetUse, SharedBudgets
from executions.agents.endings import RunFailedError
from executions.engine.states import State
from executions.models import Attempt, Bookmark, CallState, EntryKind, Receipt, ToolCall, transcripts
from executions.models.usage import Usage, usage_of_step
from executions.store.transition import begin_transition
from executions.worker.programs.job import Stop
from executions.worker.programs.supervision import STOPPED
from flows.base import rows
from flows.base.write import release_connection
from flows.language.agents import Budget


class Ledger:
    """Only the lease's holder writes for a step, so the sums that it keeps in memory stay true."""

    def __init__(self, attempt: Attempt, token: str, stop: Stop) -> None:
        self._attempt, self._token, self._stop = attempt, token, stop
        receipt = Receipt.objects.get(attempt=attempt)
        self.receipt_id = receipt.pk
        self.bookmark = Bookmark.objects.filter(receipt=receipt).first()
        self._used = Usage.of(receipt)
        self._used_earlier = usage_of_step(attempt) - self._used
        self._calls = receipt.tool_calls.count()
        self._shared = SharedBudgets(attempt)

    def write(self, kind: EntryKind, text: str) -> None:
        with self._held() as now:
            transcripts.add_text(self.receipt_id, kind, text, now)

    def count_request(self, budget: Budget, estimate: Usage, reserve: Usage) -> bool:
        """Count a request before it is sent, or return False if it must wait. After a crash, the estimate stands."""
        BudgetUse(budget, self._used_earlier + self._used, "The agent's budget", "this step").check()
        with self._held(to_act=True) as now:
            if is_admitted := self._shared.admit(estimate, now):
                self._add(estimate, reserve)
        return is_admitted

    def settle(
        self, estimate: Usage, actual: Usage, kind: EntryKind, text: str, calls: Sequence[ToolCall] = ()
    ) -> None:
        """Put what the last request used in the place of its estimate, and record what came of it."""
        with self._held() as now:
            self._add(actual - estimate, Usage())
            self._shared.settle(actual - estimate)
            transcripts.add_text(self.receipt_id, kind, text, now, actual)
            for call in calls:
                self._add_call(call, now)

    def latest_calls(self) -> list[ToolCall]:
        calls = ToolCall.objects.filter(receipt_id=self.receipt_id, request=self._used.requests)
        return list(calls.select_related("approval"))

    def start_call(self, call: ToolCall) -> None:
        """Mark a tool call as started. It succeeds at most once a call, and never once the attempt is cancelled."""
        with self._held(to_act=True) as now:
            unstarted = {"id": call.pk, "state": CallState.PENDING}
            if not rows.update(ToolCall, unstarted, state=CallState.RUNNING, started_at=now):
                raise RunFailedError(STOPPED)

    def finish_call(self, call: ToolCall, state: CallState, result: str) -> None:
        with self._held() as now:
            transcripts.finish_call(call, state, result, now)

    def _add(self, usage: Usage, reserve: Usage) -> None:
        self._used += usage
        reserved = {"reserved_tokens": reserve.tokens, "reserved_nanodollars": reserve.nanodollars}
        rows.update(Receipt, {"id": self.receipt_id}, **asdict(self._used), **reserved)

    def _add_call(self, call: ToolCall, now: datetime) -> None:
        self._calls += 1
        call.receipt_id, call.n, call.request = self.receipt_id, self._calls, self._used.requests
        rows.insert(call)
        transcripts.add_call_entry(call, EntryKind.TOOL_CALL, now)
        if call.state != CallState.PENDING:
            transcripts.finish_call(call, CallState(call.state), call.result, now)

    @contextmanager
    def _held(self, *, to_act: bool = False) -> Iterator[datetime]:
        """After a cancel or a timeout, what has happened may still be recorded, but nothing more may begin."""
        with begin_transition(self._attempt.execution_id) as transition:
            current = rows.fetch(Attempt, self._attempt.pk)
            if not current or current.lease_token != self._token:
                raise RunFailedError(STOPPED)
            if to_act and (current.state != State.RUNNING or self._stop.requested):
                raise RunFailedError(STOPPED)
            yield transition.now
        release_connection()
