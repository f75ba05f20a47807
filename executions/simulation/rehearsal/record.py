"""What happened in a rehearsal. Times are seconds from its start."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from executions.engine.changes import (
    AskApproval,
    AttemptChanged,
    AttemptOpened,
    EngineOutput,
    RunProgram,
    StepChanged,
)
from executions.engine.snapshot import Snapshot
from executions.engine.states import ENDED, State
from executions.simulation.rehearsal.controls import Control
from flows.language.expressions.tree import names_within
from flows.language.plan import Plan
from flows.language.preview import Detail, Known, Room, shortened, step_details


@dataclass(kw_only=True)
class RehearsedAttempt:
    n: int
    state: State
    began: int
    details: list[Detail]
    ended: int | None = None
    reason: str = ""
    outputs: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class RehearsedStep:
    state: State
    reason: str
    outputs: Mapping[str, str]
    attempts: list[RehearsedAttempt]
    # Outputs that the flow reads and that the step did not give, although it succeeded. They were read as null.
    unset: list[str]


@dataclass(frozen=True, kw_only=True)
class Moment:
    """One line of a rehearsal's timeline: an attempt's start or end, or a step's end that had no attempt."""

    at: int
    step: str
    attempt: int | None
    state: State
    reason: str


@dataclass(frozen=True, kw_only=True)
class Rehearsal:
    state: State
    reason: str
    # Why the rehearsal stopped, if the execution had not ended.
    halt: str
    seconds: int
    inputs: Mapping[str, str]
    outputs: Mapping[str, str]
    steps: Mapping[str, RehearsedStep]
    path: list[Moment]


class Recorder:
    def __init__(self, plan: Plan, start: datetime, room: Room) -> None:
        self._plan = plan
        self._start = start
        self._attempts: dict[str, list[RehearsedAttempt]] = {step_id: [] for step_id in plan.by_id}
        self._path: list[Moment] = []
        self._room = room
        self.attempt_count = 0

    def note(self, output: EngineOutput, now: datetime) -> None:
        at = self._seconds(now)
        for change in output.changes:
            match change:
                case AttemptOpened():
                    self._open(change, output.after, at)
                case AttemptChanged() if change.state in ENDED:
                    attempt = self._attempts[change.step][change.attempt - 1]
                    attempt.state, attempt.reason, attempt.outputs = change.state, change.reason, change.outputs
                    attempt.ended = at
                    self._add(at, change.step, attempt.n, change.state, change.reason)
                case StepChanged() if self._says_more(change, output.after):
                    self._add(at, change.step, None, change.state, change.reason)

    def add_details(self, step_id: str, details: list[Detail]) -> None:
        """Add details to the step's latest attempt."""
        self._attempts[step_id][-1].details += details

    def finish(self, snapshot: Snapshot, now: datetime, halt: str, controls: Iterable[Control]) -> Rehearsal:
        unset: dict[str, list[str]] = {step_id: [] for step_id in snapshot.steps}
        for control in controls:
            if (step := snapshot.steps[control.step]).state is State.SUCCEEDED:
                unset[control.step] = [each.name for each in control.outputs if each.name not in step.outputs]
                unset[control.step] += ["json"] * (control.takes_json and not step.json)
        steps = {
            id: RehearsedStep(
                state=step.state, reason=step.reason, outputs=step.outputs, attempts=self._attempts[id], unset=unset[id]
            )
            for id, step in snapshot.steps.items()
        }
        return Rehearsal(
            state=snapshot.state,
            reason=snapshot.reason,
            halt=halt,
            seconds=self._seconds(now),
            inputs=snapshot.inputs,
            outputs=snapshot.outputs,
            steps=steps,
            path=self._path,
        )

    def _open(self, opened: AttemptOpened, snapshot: Snapshot, at: int) -> None:
        details = _details(self._plan, opened, snapshot, self._room)
        state = State.RUNNING if opened.state is State.PENDING else opened.state
        self._attempts[opened.step].append(RehearsedAttempt(n=opened.attempt, state=state, began=at, details=details))
        self._add(
            at, opened.step, opened.attempt, state, opened.work.note if isinstance(opened.work, AskApproval) else ""
        )
        self.attempt_count += 1

    def _says_more(self, change: StepChanged, after: Snapshot) -> bool:
        if change.state not in ENDED and not (change.state is State.WAITING and after.steps[change.step].is_blocked):
            return False
        last = self._path[-1] if self._path else None
        return not (
            last and last.step == change.step and change.reason.startswith(last.reason) and last.state is change.state
        )

    def _add(self, at: int, step: str, attempt: int | None, state: State, reason: str) -> None:
        self._path.append(Moment(at=at, step=step, attempt=attempt, state=state, reason=reason))
        self._room.characters -= len(reason)

    def _seconds(self, now: datetime) -> int:
        return int((now - self._start).total_seconds())


def _details(plan: Plan, opened: AttemptOpened, snapshot: Snapshot, room: Room) -> list[Detail]:
    step, work = plan.by_id[opened.step], opened.work
    # No rehearsal has a secret, so the engine's values hold none.
    values = work.scope if isinstance(work, RunProgram) else snapshot.scope(names_within(step))
    details = list(step_details(step, Known(values=values, room=room, ended=snapshot.steps.keys())))
    if step.runner:
        details.insert(0, room.fact("Runner", step.runner))
    if step.environment:
        details.insert(0, room.fact("Environment", step.environment.chosen(snapshot.inputs) or ""))
    if isinstance(work, RunProgram) and work.feedback:
        details.append(room.fact("Feedback", shortened(work.feedback)))
    return details
