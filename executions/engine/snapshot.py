"""All that the engine knows of one execution. The classes are structs, since a dataclass is slow to copy."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from operator import attrgetter
from typing import Self

from msgspec import Struct, field
from msgspec.structs import replace

from executions.engine.result import Success
from executions.engine.states import BROKEN, DONE, State
from executions.engine.step_json import Load, StepJson
from flows.language.environments import VARS, Environment, environments_of, qualified
from flows.language.expressions.evaluation import EvaluationError, in_scope
from flows.language.expressions.tree import LENGTH, Name
from flows.language.plan import JSON_NAME
from flows.language.raw_json import value_of

_STATE, _DUE_AT = attrgetter("state"), attrgetter("due_at")


class StepState(Struct, frozen=True, kw_only=True):
    state: State = State.PENDING
    reason: str = ""
    outputs: Mapping[str, str] = field(default_factory=dict)
    # The keys of the outputs in which a secret was masked.
    masked: frozenset[str] = frozenset()
    json: StepJson | None = None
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
    # For a `for_each` or a request, the attempt that began the round which it has yet to finish.
    first_pass: int = 0
    # For an approval, why a person's retry asks it again.
    note: str = ""
    # The feedback from a restart or a person's retry.
    feedback: str = ""
    # The attempts, by step, whose artifacts come with that feedback.
    feedback_from: Mapping[str, int] = field(default_factory=dict)
    # Its summary and feedback, kept only if a gate may have to pass them on.
    remarks: str = ""
    # The skipped approval that it is behind. That skips it too, but for a handler, which only passes it on.
    unapproved: str = ""
    # Failed in a way that running the flow again would not mend, such as a denial.
    final: bool = False
    # Its place among the steps that have failed, since the clock cannot order those of one moment.
    failure_rank: int = 0
    # It is `Failed`, and its `allow_failure` lets the execution go on.
    is_excused: bool = False

    @property
    def is_done(self) -> bool:
        return self.state in DONE or self.is_excused

    @property
    def is_broken(self) -> bool:
        return self.state in BROKEN and not self.is_excused

    @property
    def is_backing_off(self) -> bool:
        return self.state is State.RUNNING and not self.open

    @property
    def is_blocked(self) -> bool:
        return self.state is State.WAITING and not self.open


def _nothing_stored(digest: str) -> bytes:
    raise FileNotFoundError(digest)


class Snapshot(Struct, frozen=True, kw_only=True):
    name: str
    inputs: Mapping[str, str]
    steps: Mapping[str, StepState]
    # By their qualified names.
    variables: Mapping[str, str] = field(default_factory=dict)
    state: State = State.PENDING
    reason: str = ""
    outputs: Mapping[str, str] = field(default_factory=dict)
    url: str = ""
    started_by: str = ""
    started_at: datetime | None = None
    scheduled_at: datetime | None = None
    # Whether it is a child of a step that is behind an approval.
    behind_approval: bool = False
    # Whether the flow's `concurrency` holds it back until it is admitted.
    obeys_concurrency: bool = False
    # It does not begin, nor join a queue, until someone releases it.
    held: bool = False
    # Who has paused it, if anyone. No attempt opens meanwhile.
    paused_by: str = ""
    deadline: datetime | None = None
    # When the deadline passed. Only handlers go on after that.
    timed_out_at: datetime | None = None
    # Why its caller no longer waits for it. Only handlers go on after that, too.
    abandoned: str = ""
    # The events received, by name, oldest first. Each is the result of the wait that takes it.
    events: Mapping[str, list[Success]] = field(default_factory=dict)
    # Stored content never changes, so reading it leaves the engine's answers the same for the same snapshot.
    load: Load = _nothing_stored

    def with_event(self, name: str, data: Mapping[str, str], json: StepJson | None = None) -> Self:
        return replace(self, events={**self.events, name: [*self.events.get(name, []), Success(data, json=json)]})

    def states(self) -> Iterator[State]:
        return map(_STATE, self.steps.values())

    def timed_steps(self) -> list[StepState]:
        return list(filter(_DUE_AT, self.steps.values()))

    def next_due(self) -> datetime | None:
        """When time alone will next change this execution."""
        times = [step.due_at for step in self.timed_steps() if step.due_at and (step.open or not self.paused_by)]
        return min([*times, self.deadline] if self.deadline else times, default=None)

    def first_failed(self) -> str | None:
        if State.FAILED not in self.states():
            return None
        failed = [step_id for step_id, step in self.steps.items() if step.state is State.FAILED and not step.is_excused]
        return min(failed, key=lambda step_id: self.steps[step_id].failure_rank, default=None)

    def foremost_wait(self) -> str | None:
        """A blocked step comes before any other that waits."""
        waits = [step_id for step_id, step in self.steps.items() if step.state is State.WAITING]
        return min(waits, key=lambda step_id: not self.steps[step_id].is_blocked, default=None)

    def cause(self) -> str | None:
        """The step that the execution's reason is about. A timeout is about none, though a step may have failed too."""
        if self.state is State.WAITING:
            return self.foremost_wait()
        return self.first_failed() if self.state is State.FAILED and self.reason == self.failure() else None

    def failure(self) -> str | None:
        """The first thing that went wrong."""
        step_id = self.first_failed()
        step = self.steps[step_id] if step_id else None
        if self.timed_out_at and not (step and step.ended_at and step.ended_at <= self.timed_out_at):
            return "The execution timed out."
        return f"Step '{step_id}' failed. {step.reason}" if step else self.abandoned or None

    def has_failed_among(self, steps: Iterable[str]) -> bool:
        """Whether any of these steps has failed. The execution's timeout counts against them all."""
        states = (self.steps[each] for each in steps)
        return self.timed_out_at is not None or any(each.state is State.FAILED and each.is_broken for each in states)

    def scope(self, names: Iterable[Name]) -> dict[str, str]:
        """The values of these names, without those that are null. Raises EvaluationError if JSON cannot be read."""
        scope: dict[str, str] = {}
        for path, is_counted, environment in dict.fromkeys((n.path, n.is_counted, n.environment) for n in names):
            if in_json := JSON_NAME.fullmatch(path):
                scope |= self._from_json(path + LENGTH * is_counted, in_json[1], in_json[2] + LENGTH * is_counted)
            elif (value := self._read(path, environment)) is not None:
                scope[path] = value
        return scope

    def _from_json(self, name: str, step_id: str, read: str) -> dict[str, str]:
        json = self.steps[step_id].json
        try:
            return in_scope(name, value_of(json.at(read, self.load))) if json else {}
        except (FileNotFoundError, ValueError) as error:
            cause = error if isinstance(error, ValueError) else "It is no longer in the data folder."
            raise EvaluationError(f"The JSON of step '{step_id}' cannot be read. {cause}") from None

    def usable_scope(self, names: Iterable[Name]) -> dict[str, str]:
        """Like `scope`, for values that will be acted on. Raises EvaluationError for one that masking has changed."""
        scope = self.scope(names)
        for name, value in scope.items():
            path = name.removesuffix(LENGTH)
            if self._is_masked(path, value):
                raise EvaluationError(
                    f"{path} cannot be used: it held the value of a secret, which was masked. "
                    "Pass it in a file, or keep no secret whose value is such ordinary text."
                )
            if "\0" in value:
                raise EvaluationError(f"{path} cannot be used: it holds a NUL.")
        return scope

    def _is_masked(self, path: str, value: str) -> bool:
        match path.split("."):
            case ["steps", step_id, "outputs", key]:
                return key in self.steps[step_id].masked
            case ["steps", step_id, "json", *_] if json := self.steps[step_id].json:
                return json.is_masked and "***" in value
        return False

    def settled_values(self, ended: Collection[str], json_reads: Mapping[str, Iterable[str]]) -> dict[str, str]:
        """Every name that has a value, among the inputs and these steps. Of their JSON, only what the flow reads."""
        paths = [f"execution.{word}" for word in ("name", "url", "started_by", "started_at", "scheduled_at", "failure")]
        paths += [f"inputs.{name}" for name in self.inputs]
        for step_id in ended:
            paths += [
                f"steps.{step_id}.state",
                f"steps.{step_id}.reason",
                *(f"steps.{step_id}.outputs.{key}" for key in self.steps[step_id].outputs),
            ]
        scope = self.scope(Name(path, 0, 0) for path in paths)
        for step_id in ended:
            for read in json_reads.get(step_id, ()):
                # A step that reads such a value fails before it starts.
                with suppress(EvaluationError):
                    scope |= self._from_json(f"steps.{step_id}.json{read}", step_id, read)
        return scope

    def _read(self, path: str, environment: Environment | None) -> str | None:
        if not path.startswith(VARS):
            return self._value_of(path)
        [chosen] = environments_of(environment, self.inputs)
        return self.variables.get(qualified(chosen, path.removeprefix(VARS)))

    def _value_of(self, path: str) -> str | None:
        match path.split("."):
            case ["inputs", name]:
                return self.inputs.get(name)
            case ["steps", step_id, "state"]:
                return self.steps[step_id].state.value
            case ["steps", step_id, "reason"]:
                return self.steps[step_id].reason
            case ["steps", step_id, "outputs", key]:
                return self.steps[step_id].outputs.get(key)
            case ["execution", "name" | "url" | "started_by" as word]:
                return str(getattr(self, word))
            case ["execution", "started_at" | "scheduled_at" as word]:
                moment: datetime | None = getattr(self, word)
                return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if moment else None
            case ["execution", "failure"]:
                return self.failure()
            case ["secrets", _] | ["paths", _, _] | ["item", *_]:
                # These are added at the last moment: a secret is never stored, and the others are not known here.
                return None
        raise LookupError(f"A reader let through the unknown name {path}.")
