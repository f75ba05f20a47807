"""What the engine decides. Whoever stores a change also carries it out."""

from collections.abc import Mapping
from datetime import datetime

from msgspec import Struct, field

from executions.engine.snapshot import Snapshot
from executions.engine.states import State
from executions.engine.step_json import StepJson


class RunProgram(Struct, frozen=True):
    # The values that the step's templates read. The worker fills them in, as it knows how to quote them.
    scope: Mapping[str, str]
    feedback: str
    # The attempts, by step, whose artifacts come with the feedback.
    feedback_from: Mapping[str, int]


class AskApproval(Struct, frozen=True):
    target: str
    note: str
    expires_at: datetime | None
    files: tuple[str, ...]
    # What each computed approver or exclusion came to, by its source.
    names: Mapping[str, str] = field(default_factory=dict)


class StartChild(Struct, frozen=True):
    inputs: Mapping[str, str]


class StartItems(Struct, frozen=True):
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


class AwaitEvent(Struct, frozen=True):
    name: str
    # Empty for a wait that takes only what is sent to its execution.
    key: str = ""


# A sleep or a gate needs no work: the engine itself ends it.
Work = RunProgram | AskApproval | StartChild | StartItems | AwaitEvent | None


class AttemptOpened(Struct, frozen=True):
    step: str
    attempt: int
    state: State
    work: Work
    # The number of the item that it runs, within that attempt at a `for_each`. The engine knows no items.
    item: int = 0


class AttemptChanged(Struct, frozen=True):
    step: str
    attempt: int
    state: State
    reason: str = ""
    outputs: Mapping[str, str] = field(default_factory=dict)
    json: StepJson | None = None
    item: int = 0


class StepChanged(Struct, frozen=True):
    step: str
    state: State
    reason: str


class ExecutionChanged(Struct, frozen=True):
    state: State
    reason: str


Change = AttemptOpened | AttemptChanged | StepChanged | ExecutionChanged


class EngineOutput(Struct, frozen=True):
    after: Snapshot
    # In the order in which they happened.
    changes: tuple[Change, ...]
