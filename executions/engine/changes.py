"""What the engine decides. Whoever stores a change also carries it out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from executions.engine.snapshot import Snapshot
from executions.engine.states import State
from executions.engine.step_json import StepJson


@dataclass(frozen=True, slots=True)
class RunProgram:
    # The values that the step's templates read. The worker fills them in, as it knows how to quote them.
    scope: Mapping[str, str]
    feedback: str
    # The attempts, by step, whose artifacts come with the feedback.
    feedback_from: Mapping[str, int]


@dataclass(frozen=True, slots=True)
class AskApproval:
    target: str
    note: str
    expires_at: datetime | None
    files: tuple[str, ...]
    # What each computed approver or exclusion came to, by its source.
    names: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class StartChild:
    inputs: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class StartItems:
    """One pass over a list. See `fan_out`."""

    # Each is compact JSON. With a `file`, they are still to be read from there.
    items: tuple[str, ...]
    file: str | None
    # The values that the step's templates read, beside the item.
    scope: Mapping[str, str]
    # What succeeded in the attempts from this one on is not run again.
    first_pass: int
    # An automatic retry does not run the items that failed for good. A person's retry does.
    is_automatic_retry: bool
    feedback: str = ""


@dataclass(frozen=True, slots=True)
class AwaitEvent:
    name: str
    # Empty for a wait that takes only what is sent to its execution.
    key: str = ""


# A sleep or a gate needs no work: the engine itself ends it.
Work = RunProgram | AskApproval | StartChild | StartItems | AwaitEvent | None


@dataclass(frozen=True, slots=True)
class AttemptOpened:
    step: str
    attempt: int
    state: State
    work: Work
    # The number of the item that it runs, within that attempt at a `for_each`. The engine knows no items.
    item: int = 0


@dataclass(frozen=True, slots=True)
class AttemptChanged:
    step: str
    attempt: int
    state: State
    reason: str = ""
    outputs: Mapping[str, str] = field(default_factory=dict)
    json: StepJson | None = None
    item: int = 0


@dataclass(frozen=True, slots=True)
class StepChanged:
    step: str
    state: State
    reason: str


@dataclass(frozen=True, slots=True)
class ExecutionChanged:
    state: State
    reason: str


Change = AttemptOpened | AttemptChanged | StepChanged | ExecutionChanged


@dataclass(frozen=True, slots=True)
class EngineOutput:
    after: Snapshot
    # In the order in which they happened.
    changes: tuple[Change, ...]
