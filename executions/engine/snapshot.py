"""All that the engine knows of one execution."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from executions.engine.states import State


@dataclass(frozen=True, slots=True, kw_only=True)
class StepState:
    state: State = State.PENDING
    reason: str = ""
    outputs: Mapping[str, str] = field(default_factory=dict)
    # The number of its latest attempt, and whether that is still under way.
    # Without an open attempt, a `Running` step is backing off and a `Waiting` one is blocked.
    attempt: int = 0
    open: bool = False
    # When the open attempt runs out, or the backoff ends.
    due_at: datetime | None = None
    ended_at: datetime | None = None
    # Attempts counted against `retry.max`, and rounds counted against `repeat.max`.
    spent: int = 0
    rounds: int = 0
    events_taken: int = 0
    # Skipped because an approval before it was not given.
    unapproved: bool = False
    # Failed in a way that running the flow again would not mend, such as a denial.
    final: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Snapshot:
    name: str
    inputs: Mapping[str, str]
    steps: Mapping[str, StepState]
    state: State = State.PENDING
    reason: str = ""
    outputs: Mapping[str, str] = field(default_factory=dict)
    deadline: datetime | None = None
    # The data of the events received, by name, oldest first.
    events: Mapping[str, list[Mapping[str, str]]] = field(default_factory=dict)

    def next_due(self) -> datetime | None:
        """When time alone will next change this execution."""
        times = [self.deadline, *(step.due_at for step in self.steps.values())]
        return min(filter(None, times), default=None)
