"""Engine events: what the engine can be told. One that comes late, or twice, changes nothing."""

from dataclasses import dataclass
from datetime import datetime

from executions.engine.result import Result
from executions.engine.states import State


@dataclass(frozen=True, slots=True)
class AttemptEnded:
    step: str
    attempt: int
    result: Result


@dataclass(frozen=True, slots=True)
class AttemptUnderWay:
    """An open attempt waits for people, or goes on: `Running` for a child flow, `Pending` to be given a worker."""

    step: str
    attempt: int
    state: State
    reason: str = ""
    # When an agent stops waiting, and is queued again.
    until: datetime | None = None


@dataclass(frozen=True, slots=True)
class Cancel:
    reason: str


@dataclass(frozen=True, slots=True)
class Abandoned:
    """A child's caller no longer waits for it, though nobody cancelled. Its handlers still run."""

    reason: str
    timed_out: bool = False
    # How long the flows above it give their handlers.
    seconds: int | None = None


@dataclass(frozen=True, slots=True)
class RetryAsked:
    step: str
    feedback: str = ""
    # Approvals that no longer cover what would run, and so are asked again whatever their age.
    outdated: frozenset[str] = frozenset()
    # A local run is cancelled when it is interrupted, and its owner may take it up again.
    even_if_cancelled: bool = False
    # Approvals that a step has already run on, and that this person could not have given alone.
    used: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Admitted:
    """The execution has reached the front of its `concurrency` queue, and may begin."""


@dataclass(frozen=True, slots=True)
class Paused:
    by: str


@dataclass(frozen=True, slots=True)
class Resumed:
    pass


EngineEvent = Abandoned | Admitted | AttemptEnded | AttemptUnderWay | Cancel | Paused | Resumed | RetryAsked
