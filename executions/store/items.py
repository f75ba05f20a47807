"""Running the items of a `for_each`, with its files under /flow. A transition touches only the items under way."""

import itertools
import math
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Protocol

from django.db.models import Min, Q, QuerySet
from django.db.models.functions import Coalesce

from executions.approvals.approved_files import approved_files, tampering_in
from executions.approvals.masking import mask_of
from executions.content.folders import open_file, write_file
from executions.engine.changes import AttemptChanged, AttemptOpened, Change, RunProgram, StartItems
from executions.engine.events import AttemptEnded, AttemptUnderWay, EngineEvent
from executions.engine.fan_out import (
    NOT_STARTED,
    NotAListError,
    has_too_many_failed,
    inputs_for,
    items_in,
    kept_results,
    result_line,
    result_of_pass,
    scope_for,
)
from executions.engine.result import Failure, Result, Success, outputs_problem
from executions.engine.states import BROKEN, ENDED, UNDER_WAY, ApprovalState, State
from executions.engine.step_json import JSON_FORM, MAX_JSON_BYTES, StepJson, kept_json
from executions.files.paths import flow_folder
from executions.models import Approval, Attempt, Execution, Item
from executions.models.journal import Journal
from executions.store.family import result_of, those_that_acted, wake
from executions.worker.programs.masking import MASK
from flows.base import rows
from flows.base.errors import ActionError
from flows.base.rows import prepared
from flows.compiled import plan_of
from flows.definitions.pins import secrets_within
from flows.language.expressions.evaluation import EvaluationError
from flows.language.plan import AgentStep, FlowStep, Working

MAX_LIST_BYTES = 4 * 1024 * 1024
WAITING_FOR_TOOL_CALL = "Waiting for a decision on a tool call."

# So that a high `max_parallel` does not hold the database for long.
_MOST_CHILDREN_AT_ONCE = 3
_UNCHANGED = Q(state=State.RUNNING, child__state__in=(State.PENDING, State.RUNNING)) | Q(
    state=State.WAITING, child__state=State.WAITING
)
_UNSTARTED = Item()


class AttemptStore(Protocol):
    """An item's program or child is like any other, and is stored, stopped and resumed by the same code."""

    def create_attempt(self, change: AttemptOpened) -> Attempt: ...

    def start_child(self, attempt: Attempt, step: FlowStep, inputs: Mapping[str, str]) -> Execution: ...

    def apply(self, change: Change) -> EngineEvent | None: ...


class Pass:
    """One attempt at a step with `for_each`, within a transition. Its methods return what the engine must hear."""

    def __init__(self, attempt: Attempt, journal: Journal, attempts: AttemptStore) -> None:
        self._attempt, self._journal, self._attempts = attempt, journal, attempts
        self._step = _step_of(attempt)
        assert self._step.for_each
        self._for_each = self._step.for_each

    def begin(self, work: StartItems) -> EngineEvent:
        attempt = self._attempt
        try:
            values = work.items if work.file is None else items_in_file(attempt, work.file)
        except NotAListError as error:
            return self._ended(Failure(str(error), retryable=False))
        rows.insert_many(Item, list(_new_items(attempt, values, kept_results(values, self._standing_results(work)))))
        self._stop_if_too_many_failed()
        return self._advance()

    def catch_up(self) -> EngineEvent:
        """Record what the items' children have done, or end their agents' waits that have run out."""
        if isinstance(self._step, FlowStep):
            for item in _changed_items(self._attempt.pk):
                self._follow_child(item)
        else:
            overdue = self._open_requests().filter(expires_at__lte=self._journal.now)
            for number in set(overdue.values_list("attempt__item", flat=True)):
                self._move_run(number, State.PENDING)
        return self._advance()

    def follow_run(self, number: int, event: AttemptEnded | AttemptUnderWay) -> EngineEvent:
        """Record that an item's program has ended, waits for people, or goes on."""
        if isinstance(event, AttemptUnderWay):
            self._move_run(number, event.state, event.reason)
            return self._advance(new_deadline=event.until)
        result = event.result
        if isinstance(result, Success) and (problem := outputs_problem(result.outputs)):
            result = Failure(problem, retryable=False)
        assert isinstance(result, Success | Failure)
        state = State.FAILED if isinstance(result, Failure) else State.SUCCEEDED
        self._attempts.apply(
            AttemptChanged(event.step, event.attempt, state, result.reason, result.outputs, result.json, number)
        )
        if isinstance(result, Failure):
            retry_at = self._journal.now + timedelta(seconds=result.retry_after) if result.retry_after else None
            self._update(number, state=state, reason=result.reason, final=not result.retryable, retry_at=retry_at)
            self._stop_if_too_many_failed()
        else:
            self._update(number, state=state, reason=result.reason, final=False)
        return self._advance()

    def abandon(self, reason: str) -> None:
        """End a pass that timed out or was cancelled. Its children find out by themselves."""
        unfinished = self._attempt.items.exclude(state__in=ENDED)
        self._cancel_runs(unfinished.filter(run__isnull=False), reason)
        if unfinished.update(state=State.CANCELLED, reason="Its step was stopped."):
            with suppress(ValueError):
                keep_results(self._attempt)

    def _standing_results(self, work: StartItems) -> list[Item]:
        stands = Q(state=State.SUCCEEDED, is_kept=False)
        passes = self._passes().filter(n__gte=work.first_pass, n__lt=self._attempt.n)
        if work.is_automatic_retry:
            acted = () if self._step.retry.is_stated else those_that_acted(passes)
            is_settled = Q(final=True) | Q(child__in=acted)
            stands |= Q(attempt__n=self._attempt.n - 1) & ~Q(state=State.SUCCEEDED) & is_settled
        return list(Item.objects.filter(stands, attempt__in=passes).order_by("n"))

    def _passes(self) -> QuerySet[Attempt]:
        return self._attempt.execution.attempts.filter(item=0, step=self._step.id)

    def _advance(self, new_deadline: datetime | None = None) -> EngineEvent:
        """Start as many more items as there is room for, and say how the pass stands."""
        attempt = self._attempt
        states = [state for (state,) in _states_under_way(attempt.pk)]
        is_running = self._start_more(self._for_each.max_parallel - len(states)) or State.RUNNING in states
        if not (is_running or states):
            try:
                results = keep_results(attempt)
            except ValueError as error:
                return self._ended(Failure(str(error)))
            return self._ended(replace(self._result(), json=results))
        until, waits_for = None, "Waiting on its child executions."
        if State.WAITING in states and isinstance(self._step, AgentStep):
            until = self._open_requests().aggregate(first=Min("expires_at"))["first"] or new_deadline
            waits_for = WAITING_FOR_TOOL_CALL
        if is_running:
            return AttemptUnderWay(attempt.step, attempt.n, State.RUNNING, until=until)
        return AttemptUnderWay(attempt.step, attempt.n, State.WAITING, waits_for, until)

    def _ended(self, result: Result) -> AttemptEnded:
        return AttemptEnded(self._step.id, self._attempt.n, result)

    def _result(self) -> Success | Failure:
        items = list(self._attempt.items.order_by("n"))
        result = result_of_pass(items)
        if not (isinstance(result, Failure) and result.retryable):
            return result
        if not isinstance(self._step, FlowStep):
            waits = ((item.retry_at - self._journal.now).total_seconds() for item in items if item.retry_at)
            return replace(result, retry_after=math.ceil(max([0, *waits])))
        to_try_again = {item.child_id for item in items if item.state in BROKEN and not item.final}
        return replace(result, has_acted=to_try_again <= those_that_acted(self._passes()))

    def _start_more(self, room: int) -> bool:
        """Start further items, and return whether any were due. A wake-up follows if more is to be done."""
        if room <= 0:
            return False
        attempt, step = self._attempt, self._step
        if not isinstance(step, FlowStep):
            due = (
                _next_items(attempt.pk)[:room] if room <= _MOST_CHILDREN_AT_ONCE else list(_pending(attempt.pk)[:room])
            )
            for item in due:
                work = RunProgram({}, attempt.feedback, {})
                run = self._attempts.create_attempt(AttemptOpened(step.id, attempt.n, State.PENDING, work, item.n))
                self._update(item.n, state=State.RUNNING, run_id=run.pk)
            return bool(due)
        due = _next_items(attempt.pk)[:room]
        is_all_started = all(self._start_child(item, step) for item in due)
        if len(due) == _MOST_CHILDREN_AT_ONCE or not is_all_started:
            wake(attempt.execution_id)
        return bool(due)

    def _start_child(self, item: Item, step: FlowStep) -> bool:
        try:
            child = self._attempts.start_child(self._attempt, step, inputs_for(step, self._attempt.scope, item.value))
        except (ActionError, EvaluationError) as error:
            self._note_child(item, State.FAILED, str(error), final=True)
            return False
        self._update(item.n, state=State.RUNNING, child_id=child.pk)
        return True

    def _follow_child(self, item: Item) -> None:
        child = item.child
        assert child
        if child.state in ENDED and isinstance(result := result_of(child), Failure):
            self._note_child(item, child.state, result.reason, final=not result.retryable)
        else:
            self._note_child(item, child.state, child.reason)

    def _note_child(self, item: Item, state: str, reason: str, *, final: bool = False) -> None:
        self._update(item.n, state=state, reason=reason, final=final)
        self._journal.add_attempt(state, reason, self._step.id, self._attempt.n, item.n)
        if state in BROKEN:
            self._stop_if_too_many_failed()

    def _move_run(self, number: int, state: State, reason: str = "") -> None:
        self._attempts.apply(AttemptChanged(self._step.id, self._attempt.n, state, item=number))
        self._update(number, state=State.WAITING if state is State.WAITING else State.RUNNING, reason=reason)

    def _stop_if_too_many_failed(self) -> None:
        """Programs that have started may finish. Those that are only queued may not start."""
        items = self._attempt.items
        if self._for_each.max_failed is None:
            return
        if has_too_many_failed(self._for_each, items.filter(state__in=BROKEN).count()):
            queued = items.filter(state=State.RUNNING, run__isnull=False, run__started_at=None)
            self._cancel_runs(queued, NOT_STARTED)
            for unstarted in (queued, items.filter(state=State.PENDING)):
                unstarted.update(state=State.SKIPPED, reason=NOT_STARTED, run=None)

    def _cancel_runs(self, items: QuerySet[Item], reason: str) -> None:
        for number in items.values_list("n", flat=True):
            self._attempts.apply(AttemptChanged(self._step.id, self._attempt.n, State.CANCELLED, reason, item=number))

    def _open_requests(self) -> QuerySet[Approval]:
        waiting = self._attempt.items.filter(state=State.WAITING)
        return Approval.objects.filter(attempt__in=waiting.values("run"), state=ApprovalState.PENDING)

    def _update(self, number: int, **values: object) -> None:
        rows.update(Item, {"attempt_id": self._attempt.pk, "n": number}, **values)


def passes_to_look_at(execution: Execution, now: datetime) -> list[Attempt]:
    """The open passes that can change with no worker to report it: by their children, or by a wait that runs out."""
    steps = () if execution.state in ENDED else plan_of(execution.version_id).fan_outs
    is_due = execution.due_at is not None and execution.due_at <= now
    watched = (step for step in steps if isinstance(step, FlowStep) or (is_due and isinstance(step, AgentStep)))
    return [each for step in watched for each in _open_passes(execution.pk, step.id)]


def scope_of(attempt: Attempt) -> dict[str, str]:
    """The values that an attempt's program reads. A pass keeps those that all of its items share."""
    if not attempt.item:
        return dict(attempt.scope)
    [(shared, value, _)] = _values_of_run(attempt.execution_id, attempt.step, attempt.n, attempt.item)
    return scope_for(_step_of(attempt), shared, value)


def identity_of(run: Attempt) -> tuple[str, int]:
    """What tells an item from the others in every pass. A file may list them in another order the next time."""
    [(_, value, copy)] = _values_of_run(run.execution_id, run.step, run.n, run.item)
    return value, copy


@prepared
def _values_of_run(
    execution_id: int, step_id: str, n: int, item: int
) -> QuerySet[Item, tuple[dict[str, str], str, int]]:
    of_pass = Q(attempt__execution=execution_id, attempt__item=0, attempt__step=step_id, attempt__n=n)
    return Item.objects.filter(of_pass, n=item).values_list("attempt__scope", "value", "copy")


@prepared
def _open_passes(execution_id: int, step_id: str) -> QuerySet[Attempt]:
    return Attempt.objects.filter(execution=execution_id, item=0, step=step_id, state__in=UNDER_WAY)


@prepared
def _changed_items(attempt_id: int) -> QuerySet[Item]:
    under_way = Item.objects.filter(attempt=attempt_id, state__in=UNDER_WAY)
    return under_way.exclude(_UNCHANGED).select_related("child")


@prepared
def _states_under_way(attempt_id: int) -> QuerySet[Item, tuple[str]]:
    return Item.objects.filter(attempt=attempt_id, state__in=UNDER_WAY).values_list("state")


def _pending(attempt_id: int) -> QuerySet[Item]:
    return Item.objects.filter(attempt=attempt_id, state=State.PENDING).order_by("n")


@prepared
def _next_items(attempt_id: int) -> QuerySet[Item]:
    return _pending(attempt_id)[:_MOST_CHILDREN_AT_ONCE]


def _step_of(attempt: Attempt) -> Working:
    step = plan_of(attempt.execution.version_id).by_id[attempt.step]
    assert isinstance(step, Working)
    return step


def _new_items(attempt: Attempt, values: Sequence[str], kept: Sequence[Item | None]) -> Iterator[dict[str, object]]:
    """Of equal items, those that run again must not be taken for one whose result is kept."""
    taken = {(each.value, each.copy) for each in kept if each}
    copies: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)
    for n, (value, old) in enumerate(zip(values, kept, strict=True), 1):
        copy = old.copy if old else next(each for each in copies[value] if (value, each) not in taken)
        result = {name: getattr(old or _UNSTARTED, name) for name in ("state", "reason", "final", "child_id", "run_id")}
        yield {"attempt_id": attempt.pk, "n": n, "value": value, "copy": copy, "is_kept": old is not None, **result}


def items_in_file(attempt: Attempt, path: str) -> tuple[str, ...]:
    name, inside = f"The file {path[:200]!r}", path.removeprefix("/flow/")
    try:
        with open_file(flow_folder(attempt.execution), inside) as file:
            content = file.read(MAX_LIST_BYTES + 1)
    except FileNotFoundError:
        raise NotAListError(f"{name} should hold the list, but there is no such regular file under /flow.") from None
    if len(content) > MAX_LIST_BYTES:
        raise NotAListError(f"{name} is over 4 MiB. List names or paths, and let each item fetch the rest.")
    if problem := tampering_in(content, posixpath.normpath(inside), approved_files(attempt.execution, attempt.step)):
        raise NotAListError(problem)
    items, mask = items_in(content, name), mask_of(attempt.execution)
    # Every member can read the items, and a masked one would be changed data.
    if number := next((n for n, item in enumerate(items, 1) if mask.text(item) != item), None):
        raise NotAListError(
            f"{name} holds the value of a secret, in item {number}. Let the program read it in its `env`."
        )
    return items


def keep_results(attempt: Attempt) -> StepJson:
    """Write the items' results under /flow, and store them as the step's JSON. Raises ValueError with the cause."""
    execution, path = attempt.execution, f"{attempt.step}/results.json"
    columns = ("value", "child__name", "state", Coalesce("child__outputs", "run__outputs"), "run__json")
    stored = attempt.items.order_by("n").values_list(*columns)
    found = [(row[:-1], JSON_FORM.decode(row[-1]) if row[-1] else None) for row in stored]
    reads = plan_of(execution.version_id).json_reads.get(attempt.step)
    fits = sum(own.size for _, own in found if own) <= MAX_JSON_BYTES
    if reads and not fits:
        raise ValueError("The items' JSON takes more than 32 MiB together. Let each give less, and write a file.")
    lines = [
        result_line(item, child, state, outputs, own.content(execution.load).decode() if own and fits else None)
        for (item, child, state, outputs), own in found
    ]
    try:
        flow_folder(execution).mkdir(parents=True, exist_ok=True)
        write_file(flow_folder(execution), path, ("[" + ",".join(f"\n  {line}" for line in lines) + "\n]\n").encode())
    except OSError as error:
        raise ValueError(f"/flow/{path} could not be written: {error.strerror}.") from None
    whole, may_be_masked = f"[{','.join(lines)}]".encode(), bool(secrets_within(execution.pins))
    return kept_json(whole, reads or (), execution.store.put_bytes, is_masked=may_be_masked and MASK in whole)
