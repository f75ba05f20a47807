"""The transition: every change to an execution is one transaction under its row lock."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from executions.approvals.requests import follow_block
from executions.engine.changes import EngineOutput, StepChanged
from executions.engine.decide import decide
from executions.engine.events import AttemptEnded, AttemptUnderWay, Cancel, EngineEvent
from executions.engine.snapshot import Snapshot
from executions.engine.states import ENDED, State
from executions.models import Attempt, Execution, Wakeup
from executions.models.attempts import pass_of
from executions.models.journal import Journal
from executions.models.snapshots import load_snapshot, store_snapshot
from executions.runtime.broadcast import broadcast
from executions.runtime.dispatch import alarm
from executions.simulation.backtest.notes import note_of
from executions.store.effects import Effects
from executions.store.family import family_events, wake, wake_parent
from executions.store.indexing import Condition, follow_state
from executions.store.items import passes_to_look_at
from executions.store.overlap import send_queued
from flows.base import rows
from flows.base.errors import NotFoundError
from flows.base.fault_points import fault_point
from flows.base.rows import prepared
from flows.base.write import UNAVAILABLE, on_commit, write
from flows.compiled import plan_of, reading_of
from flows.workspaces.models import User

logger = logging.getLogger(__name__)

# Each may take new attempts for workers in this process, before the commit. A message is sent for the rest.
takers: list[Callable[["Transition"], None]] = []
# So many new children begin in their parent's commit. The others are woken, so that no commit takes long.
_MOST_CHILDREN_BEGUN = 4


class Transition:
    def __init__(self, execution: Execution) -> None:
        self.execution = execution
        self.now = timezone.now()
        self.journal = Journal(execution, self.now)
        self._effects = Effects(execution, self.journal)
        self._state_before = execution.state
        self._condition_before = Condition.of(execution)
        self._columns: dict[str, Any] = {}

    def apply(self, *events: EngineEvent) -> None:
        """Let the engine decide on the engine events, and carry out what it decides."""
        more = self._decide(events)
        while more:
            more = self._decide(more)

    def _decide(self, events: Sequence[EngineEvent]) -> list[EngineEvent]:
        """Returns the engine events that carrying out the changes led to."""
        before = load_snapshot(self.execution)
        plan = plan_of(self.execution.version_id)
        output = decide(plan, before, self.now, events)
        if output.changes:
            self.journal.note = note_of(plan, before, self.now, events, output)
        self._columns |= store_snapshot(self.execution, before, output.after, self.now)
        setbacks = [setback for change in output.changes if (setback := self._effects.apply(change))]
        self._follow_blocks(before, output)
        return setbacks

    def _follow_blocks(self, before: Snapshot, output: EngineOutput) -> None:
        for step_id in dict.fromkeys(change.step for change in output.changes if isinstance(change, StepChanged)):
            step = output.after.steps[step_id]
            if step.is_blocked or before.steps[step_id].is_blocked:
                follow_block(self.execution, step_id, step, self.journal)

    def catch_up(self) -> None:
        """Apply what time and relatives have done, so that nobody acts on a state that is already over."""
        events, due_at = self._from_relatives(), self.execution.due_at
        if events or (due_at and due_at <= self.now):
            self.apply(*events)

    def move_on(self) -> None:
        """Like `catch_up`, but the engine is asked even with nothing to tell it. That begins an execution."""
        self.apply(*self._from_relatives())

    def _from_relatives(self) -> list[EngineEvent]:
        events = family_events(self.execution)
        if not (events and isinstance(events[0], Cancel)):
            events += [self._effects.pass_over(each).catch_up() for each in passes_to_look_at(self.execution, self.now)]
        return events

    def report(self, attempt: Attempt, event: AttemptEnded | AttemptUnderWay) -> EngineEvent:
        """Return what the engine must hear of an attempt. The run of an item is recorded here, as part of its pass."""
        return self._effects.pass_over(pass_of(attempt)).follow_run(attempt.item, event) if attempt.item else event

    def take_queued(self) -> Attempt | None:
        """Take one new attempt, which the caller runs itself in place of a message being sent."""
        queued = self._effects.queued
        return next((queued.pop(place) for place, each in enumerate(queued) if not each.label), None)

    def save(self, most_begun: int = _MOST_CHILDREN_BEGUN) -> None:
        execution = self.execution
        # A claim is nobody's act, whoever caused the transition.
        self.journal.actor = ""
        for take in takers:
            take(self)
        for attempt in self._effects.queued:
            send_queued(execution.workspace_id, attempt.pk, attempt.label)
        if self.journal.flush():
            self._columns |= {"seq": execution.seq, "changed_at": self.now}
            broadcast(
                execution.workspace_id, execution.pk, ended=execution.state in ENDED or self.journal.has_closed_request
            )
        if self._columns:
            rows.update(Execution, {"id": execution.pk}, **self._columns)
        follow_state(execution, self._condition_before)
        if due_at := self._columns.get("due_at"):
            on_commit(partial(alarm.set_by, due_at))
        if _seen_from_parent(execution.state) != _seen_from_parent(self._state_before):
            wake_parent(execution)
        # Last, since a child reads its callers' rows. Nobody else can see its own yet, so that needs no lock.
        for place, child in enumerate(self._effects.children):
            # One under `concurrency` only joins its queue, where no later child may overtake it.
            if place < most_begun or plan_of(child.version_id).concurrency:
                _begin_child(child)
            else:
                wake(child.pk)


def _begin_child(child: Execution) -> None:
    try:
        with write(alone=False):
            first = Transition(child)
            first.move_on()
            first.save(most_begun=0)
            fault_point("child: begun")
    except UNAVAILABLE:
        raise
    except Exception:
        # Its fault must not undo what the parent's commit records, such as a result or a decision.
        logger.exception("%s could not begin.", child.name)
        wake(child.pk)


@contextmanager
def begin_transition(execution_id: int, actor: User | None = None) -> Iterator[Transition]:
    workspace_id = None if rows.this_thread.database.in_atomic_block else _read_ahead(execution_id)
    # What a person does also depends on their standing, which the row lock does not cover.
    with write(workspace_id, alone=actor is not None):
        transition = open_transition(execution_id)
        transition.journal.actor = actor.username if actor else ""
        yield transition
        transition.save()


@contextmanager
def first_transition(execution: Execution, actor: User | None) -> Iterator[Transition]:
    """For a row that this `write()` has just inserted, so that nobody else can see it and nothing is due."""
    transition = Transition(execution)
    transition.journal.actor = actor.username if actor else ""
    yield transition
    transition.save()


def open_transition(execution_id: int) -> Transition:
    """For a caller that has several in one `write()`, and saves each."""
    transition = Transition(_locked(execution_id))
    transition.catch_up()
    return transition


def answer_wakeups(execution_id: int) -> None:
    with write(alone=False):
        # Before the transition reads the relatives, so that a wake-up left after that stays.
        rows.delete(Wakeup, {"execution_id": execution_id})
        transition = Transition(_locked(execution_id))
        transition.move_on()
        transition.save()


def _locked(execution_id: int) -> Execution:
    if execution := rows.fetch(Execution, execution_id, lock=True):
        return execution
    raise NotFoundError("The execution was deleted.")


def compile_pinned(pins: Mapping[str, int]) -> None:
    """Before a transition, so that no other write waits while a large version is read."""
    for version_id in pins.values():
        reading_of(version_id)


@lru_cache(maxsize=4096)
def _read_ahead(execution_id: int) -> int | None:
    """Compile the execution's versions, and return its workspace's id."""
    workspace_id, pins = _pins_of.first(execution_id) or (None, {})
    compile_pinned(pins)
    return workspace_id


@prepared
def _pins_of(execution_id: int) -> QuerySet[Execution, tuple[int, dict[str, int]]]:
    return Execution.objects.filter(pk=execution_id).values_list("workspace", "pins")


def _seen_from_parent(state: str) -> str:
    return State.RUNNING if state == State.PENDING else state
