"""Running a case through the real engine, on a clock that jumps to whatever comes next."""

import heapq
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from executions.engine.changes import AskApproval, AttemptOpened, RunProgram, StartItems, Work
from executions.engine.decide import decide
from executions.engine.events import AttemptEnded, EngineEvent
from executions.engine.fan_out import (
    NOT_STARTED,
    has_too_many_failed,
    inputs_for,
    items_in,
    kept_results,
    result_line,
    result_of_pass,
)
from executions.engine.opening import business_key
from executions.engine.result import Failure, Result, Success, decision_result, timed_out
from executions.engine.snapshot import Snapshot, StepState
from executions.engine.states import ENDED, State
from executions.engine.step_json import StepJson
from executions.simulation.rehearsal.cases import USUAL_DECIDER, Case, HaltError, ScriptedAttempt
from executions.simulation.rehearsal.controls import USUAL_STATUS, controls_of
from executions.simulation.rehearsal.record import Recorder, Rehearsal
from executions.worker.contracts.acceptance import Accepted
from executions.worker.contracts.reports import Report, Status
from executions.worker.http.filling import fill_request
from executions.worker.programs.command import Surroundings, build_command
from executions.worker.programs.job import Job, RefusalError
from flows.base.errors import InvalidError
from flows.definitions.inputs import complete_form
from flows.language.approvers import excluded_by
from flows.language.contract import OUTCOME
from flows.language.expressions.evaluation import MAX_FILLED_TOGETHER, EvaluationError
from flows.language.json_values import compact
from flows.language.names import Approver
from flows.language.plan import (
    ApprovalStep,
    FlowStep,
    HttpStep,
    Plan,
    ProgramStep,
    RunStep,
    Step,
    WaitEventStep,
    Working,
)
from flows.language.preview import Detail, Room, shortened
from flows.language.program import secrets_in
from flows.language.requests import STATUS

# With these limits, a rehearsal ends soon whatever the flow and the case.
MOST_ATTEMPTS = 2500
MOST_CHARACTERS = 8_000_000
_START = datetime(2000, 1, 1, tzinfo=UTC)

# Only the start of each item's inputs is kept, but all of them take time to fill in.
_MOST_GIVEN = 256_000_000

_STATUSES: dict[str, Status] = {"succeed": "complete", "restart": "restart", "block": "blocked"}
# Nobody can ask for changes without saying which.
_USUAL_COMMENTS = {"request_changes": "Change it."}


def rehearse(plan: Plan, case: Case) -> Rehearsal:
    """Play a case. Raises InvalidError if the flow would not be started."""
    if plan.refusals:
        raise InvalidError(" ".join(plan.refusals))
    return _Player(plan, case).play()


@dataclass(order=True, frozen=True)
class _PlannedEnding:
    """What is going to end an attempt: an engine event, or the data of an event."""

    at: datetime
    # Of two at the same time, the attempt that began first ends first.
    number: int
    opened: AttemptOpened = field(compare=False)
    what: EngineEvent | Success = field(compare=False)


class _Player:
    def __init__(self, plan: Plan, case: Case) -> None:
        self._plan = plan
        self._case = case
        self._controls = controls_of(plan)
        self._now = _START
        name, steps = f"{plan.name}-000000", dict.fromkeys(plan.by_id, StepState())
        self._snapshot = Snapshot(
            name=name,
            url=f"https://sayso.example/{name}",
            started_by="rehearsal",
            inputs=case.inputs,
            variables=case.variables,
            steps=steps,
        )
        self._room = Room(MOST_CHARACTERS)
        self._recorder = Recorder(plan, _START, self._room)
        self._passes = Passes(self._room)
        self._planned: list[_PlannedEnding] = []
        self._numbers = count()
        # Why the rehearsal stopped short of its end.
        self._halt = ""

    def play(self) -> Rehearsal:
        if self._plan.unique_key:
            try:
                business_key(self._plan.unique_key, self._snapshot)
            except EvaluationError as error:
                raise InvalidError(str(error)) from None
        self._apply()
        while self._snapshot.state not in ENDED and not self._halt:
            self._go_on()
        halt = "" if self._snapshot.state in ENDED else self._halt
        return self._recorder.finish(self._snapshot, self._now, halt, self._controls.values())

    def _go_on(self) -> None:
        while self._planned and not self._is_open(self._planned[0].opened):
            heapq.heappop(self._planned)
        due = self._snapshot.next_due()
        if limit := self._limit_passed():
            self._halt = f"Stopped at attempt {self._recorder.attempt_count:,}, as a rehearsal holds at most {limit}."
        elif due and not (self._planned and self._planned[0].at < due):
            self._now = due
            self._apply()
        elif self._planned:
            self._play(heapq.heappop(self._planned))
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

    def _play(self, planned: _PlannedEnding) -> None:
        self._now = planned.at
        if not isinstance(planned.what, Success):
            return self._apply(planned.what)
        step = self._plan.by_id[planned.opened.step]
        assert isinstance(step, WaitEventStep)
        self._snapshot = self._snapshot.with_event(step.name, planned.what.outputs, planned.what.json)
        return self._apply()

    def _apply(self, *events: EngineEvent) -> None:
        output = decide(self._plan, self._snapshot, self._now, events)
        self._snapshot = output.after
        self._recorder.note(output, self._now)
        for change in output.changes:
            if self._room.is_full:
                return
            if isinstance(change, AttemptOpened) and change.step in self._controls and self._is_open(change):
                try:
                    self._cue(change)
                except HaltError as error:
                    self._halt = str(error)

    def _cue(self, opened: AttemptOpened) -> None:
        step = self._plan.by_id[opened.step]
        scripted = self._scripted_attempt(step, opened.attempt)
        if isinstance(step, ApprovalStep) and isinstance(opened.work, AskApproval):
            _check_not_excluded(step, opened.work, scripted)
        if isinstance(step, WaitEventStep):
            if scripted.result == "arrive":
                json = _json_of(scripted) or StepJson.whole(compact(dict(scripted.outputs)).encode())
                event = Success(scripted.outputs, json=json)
                # An event by key goes to one step alone.
                self._plan_for(
                    opened, scripted.seconds, AttemptEnded(step.id, opened.attempt, event) if step.key else event
                )
        elif ending := self._ending(step, opened, scripted):
            self._plan_for(opened, ending[0], AttemptEnded(step.id, opened.attempt, ending[1]))

    def _ending(self, step: Step, opened: AttemptOpened, scripted: ScriptedAttempt) -> tuple[int, Result] | None:
        if not (isinstance(step, Working) and isinstance(opened.work, StartItems)) or scripted.result == "timeout":
            return ending_of(step, opened.work, scripted)
        result, details = self._passes.make(step, opened.attempt, opened.work, scripted)
        self._recorder.add_details(step.id, details)
        assert isinstance(result, Success | Failure)
        return scripted.seconds if details else 0, replace(result, json=_json_of(scripted) or result.json)

    def _plan_for(self, opened: AttemptOpened, seconds: int, what: EngineEvent | Success) -> None:
        heapq.heappush(
            self._planned, _PlannedEnding(self._now + timedelta(seconds=seconds), next(self._numbers), opened, what)
        )

    def _scripted_attempt(self, step: Step, attempt: int) -> ScriptedAttempt:
        attempts = self._case.steps.get(step.id) or self._attempts_for_same_event(step)
        if not attempts:
            return self._usual_attempt(step)
        if attempt > len(attempts) and attempts[-1].result == "request_changes":
            # Asking for changes again each time would never end.
            raise HaltError(f"Step '{step.id}' asks again, and the case gives no further answer.")
        return attempts[min(attempt, len(attempts)) - 1]

    def _attempts_for_same_event(self, step: Step) -> tuple[ScriptedAttempt, ...]:
        """Steps side by side share an event, so one that the case leaves alone must not send it early."""
        if not isinstance(step, WaitEventStep) or step.key:
            return ()
        namesakes = (other.id for other in self._plan.steps_of(WaitEventStep) if other.name == step.name)
        beside = (each for each in namesakes if each not in self._plan.waits_in_line(step))
        return next(filter(None, map(self._case.steps.get, beside)), ())

    def _usual_attempt(self, step: Step) -> ScriptedAttempt:
        try:
            fields = complete_form(step.fields, {}) if isinstance(step, ApprovalStep) else {}
        except InvalidError as error:
            raise HaltError(f"The case must fill in the form of step '{step.id}'. {error}") from None
        return ScriptedAttempt(result=self._controls[step.id].results[0], fields=fields)


@dataclass
class _Item:
    value: str
    state: str = State.SUCCEEDED
    reason: str = ""
    final: bool = False


class Passes:
    """The passes of a `for_each` in a rehearsal. Nothing runs: the case says which items fail."""

    def __init__(self, room: Room) -> None:
        self._room = room
        # By step, each with the attempt that it succeeded in.
        self._succeeded: dict[str, list[tuple[int, _Item]]] = defaultdict(list)
        self._given = 0

    def make(
        self, step: Working, attempt: int, work: StartItems, scripted: ScriptedAttempt
    ) -> tuple[Result, list[Detail]]:
        """Return how the pass ends, and the items that it runs."""
        values = _values(step, work, scripted)
        earlier = (item for passed_in, item in self._succeeded[step.id] if passed_in >= work.first_pass)
        items, details, failed = [], [], 0
        assert step.for_each
        for number, (value, item) in enumerate(zip(values, kept_results(values, earlier), strict=True), 1):
            if item is None and has_too_many_failed(step.for_each, failed):
                item = _Item(value, State.SKIPPED, NOT_STARTED)
            elif item is None:
                fails = scripted.result == "fail" and (number in scripted.failing or not scripted.failing)
                item, inputs = _run(step, work, value, (scripted.comment or "Set to fail.") if fails else None)
                self._count(MAX_FILLED_TOGETHER if item.final else len(inputs), f"item {number} of step '{step.id}'")
                details.append(self._room.fact(f"Item {number}", shortened(inputs or value)))
                self._succeeded[step.id] += [(attempt, item)] if item.state == State.SUCCEEDED else []
            items.append(item)
            failed += item.state == State.FAILED
        lines = (result_line(item.value, None, item.state, {}, None) for item in items)
        result = replace(result_of_pass(items), json=StepJson.whole(f"[{','.join(lines)}]".encode()))
        return replace(result, has_acted=scripted.acted) if isinstance(result, Failure) else result, details

    def _count(self, characters: int, place: str) -> None:
        if self._given > _MOST_GIVEN:
            limit = f"{_MOST_GIVEN / 1e6:g} MB"
            raise HaltError(f"Stopped at {place}, as a rehearsal gives items at most {limit} of inputs.")
        self._given += characters


def _check_not_excluded(step: ApprovalStep, work: AskApproval, scripted: ScriptedAttempt) -> None:
    """Only a `by` that the case states is judged, since the usual one decides every approval."""
    deciders = scripted.by.split(",") if scripted.by != USUAL_DECIDER else []
    excluded = excluded_by(step.exclude, work.names)
    if barred := [name for name in deciders if Approver.for_user(name) in excluded]:
        raise HaltError(f"Step '{step.id}' excludes {barred[0]}, who cannot decide it. Give it another `by`.")


def _values(step: Working, work: StartItems, scripted: ScriptedAttempt) -> tuple[str, ...]:
    if work.file is None:
        values = work.items
    elif scripted.items is None:
        raise HaltError(f"Step '{step.id}' reads its list from {work.file}, so the case must give its items.")
    else:
        values = items_in(scripted.items, "`items`")
    if scripted.failing and max(scripted.failing) > len(values):
        raise HaltError(f"Item {max(scripted.failing)} of step '{step.id}' is set to fail, but it has no such item.")
    return values


def _run(step: Working, work: StartItems, value: str, failure: str | None) -> tuple[_Item, str]:
    """Return a rehearsed item, with the inputs that its child would be given."""
    try:
        given = inputs_for(step, work.scope, value) if isinstance(step, FlowStep) else {}
    except EvaluationError as error:
        return _Item(value, State.FAILED, str(error), final=True), ""
    inputs = ", ".join(f"{name}={text}" for name, text in given.items())
    return _Item(value, State.FAILED if failure else State.SUCCEEDED, failure or ""), inputs


def ending_of(step: Step, work: Work, scripted: ScriptedAttempt) -> tuple[int, Result] | None:
    """When, in seconds, and how a scripted attempt ends. None if only one of the engine's timers can end it."""
    if refusal := _refusal(step, work):
        return 0, refusal
    # A program is timed by its worker, not by the engine.
    limit = step.timeout_seconds if isinstance(work, RunProgram) else None
    if limit and (scripted.result == "timeout" or scripted.seconds >= limit):
        return limit, timed_out(limit)
    return None if scripted.result == "timeout" else (scripted.seconds, _result(step, scripted))


def _result(step: Step, scripted: ScriptedAttempt) -> Result:
    if isinstance(step, ApprovalStep):
        comment = scripted.comment or _USUAL_COMMENTS.get(scripted.result, "")
        return decision_result(scripted.result, scripted.by.split(","), comment, scripted.fields)
    if scripted.result == "fail":
        return Failure(scripted.comment or "Set to fail.", has_acted=scripted.acted, json=_json_of(scripted))
    if isinstance(step, ProgramStep) and step.contract:
        outcome = scripted.outputs.get(OUTCOME) or next(iter(step.contract.outcomes), "")
        return Accepted(Report(_STATUSES[scripted.result], outcome, scripted.comment), {}, {}).result({})
    usual = {STATUS: USUAL_STATUS} if isinstance(step, HttpStep) else {}
    return Success({**usual, **scripted.outputs}, scripted.comment, json=_json_of(scripted))


def _json_of(scripted: ScriptedAttempt) -> StepJson | None:
    return None if scripted.json is None else StepJson.whole(scripted.json.encode())


def _refusal(step: Step, work: Work) -> Failure | None:
    """A worker refuses some commands before they start, such as one with a value in a here-document."""
    if not (isinstance(step, RunStep) and isinstance(work, RunProgram)):
        return None
    nowhere = Path()
    job = Job(
        key="",
        execution="",
        step=step.id,
        attempt=1,
        program=step.program,
        scope=work.scope,
        folder=nowhere,
        log=nowhere,
    )
    try:
        if not (request := step.program.request):
            build_command(job, Surroundings.mounted({}, lambda program: program))
        # A rehearsal has no secrets, so it cannot judge an address that is made from one.
        elif not secrets_in(request.url):
            fill_request(request, work.scope)
    except RefusalError as error:
        return Failure(str(error), retryable=False)
    return None
