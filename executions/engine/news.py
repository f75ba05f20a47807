"""What the engine can be told. News that comes late, or twice, changes nothing."""

from dataclasses import dataclass

from executions.engine.result import Result


@dataclass(frozen=True, slots=True)
class AttemptEnded:
    step: str
    attempt: int
    result: Result


@dataclass(frozen=True, slots=True)
class ChildUnderWay:
    step: str
    attempt: int
    waiting: bool


@dataclass(frozen=True, slots=True)
class Cancel:
    reason: str


@dataclass(frozen=True, slots=True)
class RetryAsked:
    step: str
    feedback: str = ""
    # Approvals that no longer cover what would run, and so are asked again whatever their age.
    outdated: frozenset[str] = frozenset()


News = AttemptEnded | ChildUnderWay | Cancel | RetryAsked
