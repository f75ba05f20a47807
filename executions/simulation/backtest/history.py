"""One ended execution, arranged for replaying."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from executions.engine.events import EngineEvent
from executions.engine.result import Result
from executions.engine.snapshot import Snapshot
from executions.engine.states import State
from executions.engine.step_json import StepJson
from executions.simulation.backtest.notes import Note, decoded
from flows.language.plan import Plan, Step


class Received(NamedTuple):
    """An event that was sent to the execution."""

    name: str
    data: Mapping[str, str]
    at: datetime
    json: StepJson | None = None


class Act(NamedTuple):
    """What came from outside, other than an attempt's result: a cancellation, a retry or an event."""

    # The number of the engine's call. Acts with the same number were applied together.
    order: float
    at: datetime
    what: EngineEvent | Received


@dataclass(slots=True)
class Recorded:
    """An attempt, as the journal recorded it."""

    fingerprint: str
    opened_at: datetime
    closed_at: datetime
    order: float = 0
    # None if the engine closed the attempt, so all that is known is how long it went without a result.
    result: Result | None = None


@dataclass(kw_only=True)
class History:
    plan: Plan
    # The execution as it was before it began, but with no steps.
    origin: Snapshot
    state: State
    outputs: Mapping[str, str]
    final_states: Mapping[str, str]
    began: datetime = field(init=False)
    # By step and number, in the order in which they were opened.
    attempts: dict[tuple[str, int], Recorded] = field(default_factory=dict)
    acts: list[Act] = field(default_factory=list)
    # For each timer that ran out, when the engine got to it and in which call.
    timers: dict[datetime, tuple[datetime, float]] = field(default_factory=dict)
    # The steps that were skipped or failed at any time, each with that state.
    skipped_or_failed: set[tuple[str, str]] = field(default_factory=set)

    def has(self, step: Step) -> bool:
        """Whether a draft's step was in the recorded flow. A step of another kind with the same id does not count."""
        return type(self.plan.by_id.get(step.id)) is type(step)

    def ran(self, step_id: str) -> bool:
        return (step_id, 1) in self.attempts

    def fill(self, notes: Sequence[Note], events: Iterable[Received]) -> None:
        times = [datetime.fromisoformat(note["at"]) for note in notes]
        self.began = times[0]
        for order, (at, note) in enumerate(zip(times, notes, strict=True)):
            self._take(order, at, note)
        # An event is stored just before the engine is called.
        self.acts += (Act(bisect_left(times, event.at) - 0.5, event.at, event) for event in events)
        self.acts.sort(key=lambda act: act.order)

    def _take(self, order: int, at: datetime, note: Mapping[str, Any]) -> None:
        for step, number, fingerprint in note.get("opened", ()):
            self.attempts[step, number] = Recorded(fingerprint, at, at)
        for step, number, result in note.get("closed", ()):
            attempt = self.attempts[step, number]
            attempt.closed_at, attempt.order, attempt.result = at, order, result and decoded(result)
        for act in note.get("acts", ()):
            self.acts.append(Act(order, at, decoded(act)))
        for due in note.get("timers", ()):
            self.timers[datetime.fromisoformat(due)] = at, order
        for step, state in note.get("turned", ()):
            self.skipped_or_failed.add((step, state))
