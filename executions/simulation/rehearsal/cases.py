"""A case: what the world does in one rehearsal, and what should come of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from executions.engine.states import State

USUAL_DECIDER = "approver"


class HaltError(Exception):
    """The rehearsal cannot go on: the case lacks a value that the flow needs, or the flow ran too long."""


@dataclass(frozen=True, kw_only=True)
class ScriptedAttempt:
    """How one attempt goes in a rehearsal."""

    result: str
    seconds: int = 0
    outputs: Mapping[str, str] = field(default_factory=dict)
    # Its JSON, as compact text.
    json: str | None = None
    comment: str = ""
    # Who decides an approval, and what they put on its form.
    by: str = USUAL_DECIDER
    fields: Mapping[str, str] = field(default_factory=dict)
    # For a child that fails: whether it had started a step that runs only once.
    acted: bool = False
    # For a `for_each`: the JSON list that its file would hold, and the numbers of the items that fail.
    items: str | None = None
    failing: Sequence[int] = ()


@dataclass(frozen=True, kw_only=True)
class Expectation:
    state: State
    outputs: Mapping[str, str] = field(default_factory=dict)
    # These three are by step.
    states: Mapping[str, State] = field(default_factory=dict)
    attempts: Mapping[str, int] = field(default_factory=dict)
    contains: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Case:
    name: str
    # The flow's inputs, with the defaults filled in.
    inputs: Mapping[str, str]
    # The variables that the flow reads, by their qualified names.
    variables: Mapping[str, str] = field(default_factory=dict)
    # By step, how each attempt goes. The last stands for all further ones.
    steps: Mapping[str, tuple[ScriptedAttempt, ...]] = field(default_factory=dict)
    expect: Expectation | None = None
