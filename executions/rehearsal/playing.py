"""Running a case through the real engine, on a clock that jumps to whatever comes next."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count

from executions.engine.changes import AttemptOpened, StartItems
from executions.engine.decide import decide
from executions.engine.news import AttemptEnded, News
from executions.engine.result import Result
from executions.engine.snapshot import Snapshot, StepState
from executions.engine.states import ENDED
from executions.rehearsal.cases import Case, HaltError, Turn
from executions.rehearsal.controls import controls_of
from executions.rehearsal.items import Passes
from executions.rehearsal.record import Recorder, Rehearsal
from executions.rehearsal.results import ending_of
from flows.inputs import complete_form
from flows.spec.plan import ApprovalStep, FlowStep, Plan, Step, WaitEventStep
from flows.spec.preview import Room
from flows.workspaces.errors import InvalidError

# With these, a rehearsal ends soon whatever the flow and the case.
MOST_ATTEMPTS = 2500
MOST_CHARACTERS = 8_000_000
_START = datetime(2000, 1, 1, tzinfo=UTC)


def rehearse(plan: Plan, case: Case) -> Rehearsal:
    """Raises InvalidError if the flow would not be started."""
    if plan.refusals:
        raise InvalidError(" ".join(plan.refusals))
    return _Stage(plan, case).play()


@dataclass(order=True, frozen=True)
class _Cue:
    """What is to end an attempt: news, or the data of an event."""

    at: datetime
    # Of two at the same time, the attempt that began first ends first.
    number: int
    opened: AttemptOpened = field(compare=False)
    what: News | Mapping[str, str] = field(compare=False)


class _Stage:
    def __init__(self, plan: Plan, case: Case) -> None:
        self._plan = plan
        self._case = case
        self._controls = controls_of(plan)
        self._now = _START
        name, steps = f"{plan.name}-000000", dict.fromkeys(plan.by_id, StepState())
        self._snapshot = Snapshot(
            name=name, url=f"https://sayso.example/{name}", started_by="rehearsal", inputs=case.inputs, steps=steps
        )
        self._room = Room(MOST_CHARACTERS)
        self._recorder = Recorder(plan, _START, self._room)
        self._passes = Passes(self._room)
        self._cues: list[_Cue] = []
        self._numbers = count()
        # Why it stopped short of its end.
        self._halt = ""

    def play(self) -> Rehearsal:
        self._tell()
        while self._snapshot.state not in ENDED and not self._halt:
            self._go_on()
        halt = "" if self._snapshot.state in ENDED else self._halt
        return self._recorder.finish(self._snapshot, self._now, halt, self._controls.values())

    def _go_on(self) -> None:
        while self._cues and not self._is_open(self._cues[0].opened):
            heapq.heappop(self._cues)
        due = self._snapshot.next_due()
        if limit := self._limit_passed():
            self._halt = f"Stopped at attempt {self._recorder.attempt_count:,}, as a rehearsal holds at most {limit}."
        elif due and not (self._cues and self._cues[0].at < due):
            self._now = due
            self._tell()
        elif self._cues:
            self._play(heapq.heappop(self._cues))
        else:
            stuck = next(id for id, step in self._snapshot.steps.items() if step.open or step.is_blocked)
            needs = "a person's retry" if self._snapshot.steps[stuck].is_blocked else "a result, and has no time limit"
            self._halt = f"Nothing more would happen: step '{stuck}' waits for {needs}."

    def _limit_passed(self) -> str | None:
        if self._room.is_full:
            return f"{MOST_CHARACTERS / 1e6:g} MB of filled-in text"
        return f"{MOST_ATTEMPTS:,} attempts" if self._recorder.attempt_count > MOST_ATTEMPTS else None

    def _is_open(self, opened: AttemptOpened) -> bool:
        step = self._snapshot.steps[opened.step]
        return step.open and step.attempt == opened.attempt

    def _play(self, cue: _Cue) -> None:
        self._now = cue.at
        if not isinstance(cue.what, Mapping):
            return self._tell(cue.what)
        step = self._plan.by_id[cue.opened.step]
        assert isinstance(step, WaitEventStep)
        self._snapshot = self._snapshot.with_event(step.name, cue.what)
        return self._tell()

    def _tell(self, *news: News) -> None:
        decision = decide(self._plan, self._snapshot, self._now, news)
        self._snapshot = decision.after
        self._recorder.note(decision, self._now)
        for change in decision.changes:
            if self._room.is_full:
                return
            if isinstance(change, AttemptOpened) and change.step in self._controls and self._is_open(change):
                try:
                    self._cue(change)
                except HaltError as error:
                    self._halt = str(error)

    def _cue(self, opened: AttemptOpened) -> None:
        step = self._plan.by_id[opened.step]
        turn = self._turn(step, opened.attempt)
        if isinstance(step, WaitEventStep):
            if turn.result == "arrive":
                self._plan_for(opened, turn.seconds, turn.outputs)
        elif ending := self._ending(step, opened, turn):
            self._plan_for(opened, ending[0], AttemptEnded(step.id, opened.attempt, ending[1]))

    def _ending(self, step: Step, opened: AttemptOpened, turn: Turn) -> tuple[int, Result] | None:
        if not (isinstance(step, FlowStep) and isinstance(opened.work, StartItems)) or turn.result == "timeout":
            return ending_of(step, opened.work, turn)
        result, details = self._passes.make(step, opened.attempt, opened.work, turn)
        self._recorder.add_details(step.id, details)
        return turn.seconds if details else 0, result

    def _plan_for(self, opened: AttemptOpened, seconds: int, what: News | Mapping[str, str]) -> None:
        heapq.heappush(self._cues, _Cue(self._now + timedelta(seconds=seconds), next(self._numbers), opened, what))

    def _turn(self, step: Step, attempt: int) -> Turn:
        turns = self._case.steps.get(step.id) or self._turns_of_namesake(step)
        if not turns:
            return self._usual_turn(step)
        if attempt > len(turns) and turns[-1].result == "request_changes":
            # Saying it again each time would go round for ever.
            raise HaltError(f"Step '{step.id}' asks again, and the case gives no further answer.")
        return turns[min(attempt, len(turns)) - 1]

    def _turns_of_namesake(self, step: Step) -> tuple[Turn, ...]:
        """Steps side by side share an event, so one that the case leaves alone must not send it early."""
        if not isinstance(step, WaitEventStep):
            return ()
        namesakes = (other.id for other in self._plan.steps_of(WaitEventStep) if other.name == step.name)
        beside = (each for each in namesakes if each not in self._plan.waits_in_line(step))
        return next(filter(None, map(self._case.steps.get, beside)), ())

    def _usual_turn(self, step: Step) -> Turn:
        try:
            fields = complete_form(step.fields, {}) if isinstance(step, ApprovalStep) else {}
        except InvalidError as error:
            raise HaltError(f"The case must fill in the form of step '{step.id}'. {error}") from None
        return Turn(result=self._controls[step.id].results[0], fields=fields)
