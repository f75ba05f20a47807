"""Replaying one execution's engine events under a draft, through the real engine.

Each attempt takes as long as it took and ends as it ended. Under an unchanged flow, that makes the very same calls of
the engine at the very same times. The replay stops at the first thing that the record cannot answer.

An execution of an earlier version is first replayed under the current one, which takes its recorded results on trust.
The draft is trusted as far where it does the same work, and answers only for what the current version did not show.
"""

import heapq
import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, timedelta
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace

from executions.engine.changes import AttemptOpened, StepChanged
from executions.engine.decide import decide
from executions.engine.events import AttemptEnded, EngineEvent, RetryAsked
from executions.engine.result import Failure, Restart, Result, Success
from executions.engine.retrying import retry_problem
from executions.engine.snapshot import StepState
from executions.simulation.backtest.findings import Differences, Finding
from executions.simulation.backtest.fingerprints import fingerprinter_of
from executions.simulation.backtest.history import Act, History, Received, Recorded
from flows.base.errors import InvalidError
from flows.definitions.inputs import complete_inputs
from flows.language.expressions.tree import names_within
from flows.language.plan import GateStep, Plan, ProgramStep, SleepStep, Step, WaitEventStep, Working

# When, in which call of the engine, and the step and number of the attempt.
_Ending = tuple[datetime, float, str, int]

_OUTDATED = Finding("ran an earlier version, and cannot be replayed to the end under the current one", certain=False)


class _Doubt(NamedTuple):
    """Why the record may not tell how an attempt goes, with all that its result depends on."""

    text: str
    step: str
    attempt: int
    fingerprint: str
    timeout_seconds: int | None


class Replayer:
    def __init__(self, draft: Plan, current: Plan | None = None) -> None:
        self.draft = draft
        self._current = Replayer(current) if current else None

    def findings(self, history: History) -> list[Finding]:
        """Replay an execution. There are no findings if it would have gone as it did."""
        current = self._current
        if current is None or current.draft == history.plan:
            inputs = inputs_for_draft(self.draft, history.plan, history)
            return [inputs] if isinstance(inputs, Finding) else _Replay(self, history, inputs, lambda _: False).run()

        excused: set[_Doubt] = set()

        def excuse(doubt: _Doubt) -> bool:
            excused.add(doubt)
            return True

        given, inputs = (inputs_for_draft(each.draft, current.draft, history) for each in (current, self))
        if isinstance(inputs, Finding):
            return [_OUTDATED if inputs == given else inputs]
        inherited = [] if isinstance(given, Finding) else _Replay(current, history, given, excuse).run()
        found = _Replay(self, history, inputs, excused.__contains__).run()
        is_outdated = any(each in inherited and not each.certain for each in found)
        return [each for each in found if each not in inherited] + [_OUTDATED] * is_outdated

    @cached_property
    def unread(self) -> set[str]:
        """The steps whose outputs and JSON nothing reads."""
        paths = (name.path.split(".") for name in names_within((self.draft.steps, self.draft.outputs)))
        read = {path[1] for path in paths if path[0] == "steps" and "outputs" in path[2:]}
        return self.draft.by_id.keys() - read - self.draft.json_reads.keys()


class _Replay:
    def __init__(
        self, replayer: Replayer, history: History, inputs: Mapping[str, str], is_excused: Callable[[_Doubt], bool]
    ) -> None:
        self._replayer, self._draft = replayer, replayer.draft
        self._history = history
        self._is_excused = is_excused
        self._results: dict[tuple[str, int], Result | None] = {}
        self._differences = Differences(self._draft, history)
        self._snapshot = replace(history.origin, inputs=inputs, steps=dict.fromkeys(self._draft.by_id, StepState()))
        self._now = history.began
        # How much later than in the record the last attempt began. People and timers follow by as much.
        self._shift = timedelta()
        self._endings: list[_Ending] = []
        self._acts = deque(history.acts)
        self._unplayed = dict.fromkeys(history.attempts)

    def run(self) -> list[Finding]:
        if unknown := self._draft.variables_read(self._snapshot.inputs) - self._snapshot.variables.keys():
            return [Finding(f"has no record of the variable `{min(unknown)}`, which the draft reads", certain=False)]
        # A child can be cancelled before it has begun.
        self._apply(*self._take_act() if self._acts and self._acts[0].order == 0 else ())
        while not self._differences.is_lost and self._go_on():
            pass
        return self._differences.conclude(self._snapshot)

    def _go_on(self) -> bool:
        """Play whatever comes next, and return whether there was anything."""
        endings = self._endings
        while endings and not self._is_open(*endings[0][2:]):
            heapq.heappop(endings)
        ending, timer, act = endings[0][:2] if endings else None, self._next_timer(), self._next_act()
        moment = min(filter(None, (ending, timer, act)), default=None)
        if moment is None:
            # What is left begins with a retry of something that did not fail this time.
            return bool(self._acts and self._acts.popleft())
        self._now = moment[0]
        if moment[1] == math.inf:
            self._differences.outlasted(self._draft.by_id[endings[0][2]])
            return True
        events = self._results_at(moment)
        self._apply(*events, *(self._take_act() if act == moment else ()))
        return True

    def _is_open(self, step_id: str, number: int) -> bool:
        step = self._snapshot.steps[step_id]
        return step.open and step.attempt == number

    def _next_timer(self) -> tuple[datetime, float] | None:
        """A timer that the record has too fires as late as it did then, since that may have decided a race."""
        if (due := self._snapshot.next_due()) is None:
            return None
        at, order = self._history.timers.get(due - self._shift, (due - self._shift, -1))
        return max(at + self._shift, self._now), order

    def _next_act(self) -> tuple[datetime, float] | None:
        """An act waits for the results that came before it, and a retry also for something to retry."""
        if not self._acts:
            return None
        act = self._acts[0]
        if any(order < act.order and self._is_open(step, number) for _, order, step, number in self._endings):
            return None
        return (max(act.at + self._shift, self._now), act.order) if self._applies(act) else None

    def _applies(self, act: Act) -> bool:
        if not isinstance(act.what, RetryAsked):
            return True
        if act.what.step not in self._draft.by_id:
            return False
        if act.what.even_if_cancelled or self._snapshot.steps[act.what.step].is_backing_off:
            return True
        return not retry_problem(self._draft, self._snapshot, act.what.step)

    def _results_at(self, moment: tuple[datetime, float]) -> list[EngineEvent]:
        events: list[EngineEvent] = []
        while self._endings and self._endings[0][:2] == moment:
            _, _, step, number = heapq.heappop(self._endings)
            if result := self._results[step, number]:
                events.append(AttemptEnded(step, number, result))
        return events

    def _take_act(self) -> list[EngineEvent]:
        what = self._acts.popleft().what
        if not isinstance(what, Received):
            return [what]
        self._snapshot = self._snapshot.with_event(what.name, what.data, what.json)
        return []

    def _apply(self, *events: EngineEvent) -> None:
        output = decide(self._draft, self._snapshot, self._now, events)
        self._snapshot = output.after
        for change in output.changes:
            if isinstance(change, AttemptOpened):
                self._follow(change)
            elif isinstance(change, StepChanged):
                self._differences.step_changed(change)

    def _follow(self, opened: AttemptOpened) -> None:
        step, key = self._draft.by_id[opened.step], (opened.step, opened.attempt)
        recorded = self._history.attempts.get(key) if self._history.has(step) else None
        if opened.attempt == 1:
            self._differences.began(step, self._snapshot)
        if recorded:
            self._shift = self._now - recorded.opened_at
        if self._is_open(*key) and not isinstance(step, SleepStep | GateStep):
            self._plan_ending(step, opened, recorded)
        if recorded:
            self._unplayed.pop(key, None)

    def _plan_ending(self, step: Step, opened: AttemptOpened, recorded: Recorded | None) -> None:
        key, fingerprint = (step.id, opened.attempt), fingerprinter_of(self._replayer.draft, step.id).of(opened.work)

        def stands(text: str) -> bool:
            return not self._is_excused(_Doubt(text, *key, fingerprint, step.timeout_seconds))

        if recorded is None:
            is_added = isinstance(step, Working) and not self._history.has(step)
            if not is_added or stands("with no result") or step.id not in self._replayer.unread:
                self._differences.unrecorded(step, opened.attempt)
            else:
                self._results[key] = Success()
                heapq.heappush(self._endings, (self._now, -1, *key))
        elif doubt := next(filter(stands, self._doubts(step, opened, fingerprint, recorded)), None):
            self._differences.doubted(step, doubt)
        else:
            self._results[key] = recorded.result
            order = recorded.order if recorded.result else math.inf
            heapq.heappush(self._endings, (recorded.closed_at + self._shift, order, *key))

    def _doubts(self, step: Step, opened: AttemptOpened, fingerprint: str, recorded: Recorded) -> Iterator[str]:
        """Why the recorded result may not hold for this attempt."""
        if fingerprint != recorded.fingerprint:
            yield "in a form that differs from the recorded one"
        if isinstance(recorded.result, Restart) and not step.restart_from:
            yield "with no way to send the work back, as it did then"
        has_acted = isinstance(recorded.result, Failure) and recorded.result.has_acted
        if (has_acted or isinstance(step, ProgramStep)) and not self._limit_is_idle(step, recorded):
            yield "under a time limit that may change its result"
        if not isinstance(step, WaitEventStep) and (missed := self._missed_work(opened)):
            yield f"without the work that `{missed}` had done before it"

    def _limit_is_idle(self, step: Step, recorded: Recorded) -> bool:
        """A program's timeout is on record as a result, and so is that of a child which acted. Neither is replayed."""
        limits = {step.timeout_seconds, self._history.plan.by_id[step.id].timeout_seconds}
        return len(limits) == 1 or (recorded.closed_at - recorded.opened_at).total_seconds() < min(filter(None, limits))

    def _missed_work(self, opened: AttemptOpened) -> str | None:
        """Steps share files, so a result also rests on the programs that had run before it."""
        plan, own = self._history.plan, (opened.step, opened.attempt)
        before = plan.ancestors[opened.step]
        if next(iter(self._unplayed)) == own and before <= self._draft.ancestors[opened.step]:
            return None
        unplayed = [step_id for step_id, _ in takewhile(own.__ne__, self._unplayed) if step_id in before]
        not_awaited = [each for each in sorted(before - self._draft.ancestors[opened.step]) if self._history.ran(each)]
        return next((each for each in unplayed + not_awaited if isinstance(plan.by_id[each], Working)), None)


def inputs_for_draft(draft: Plan, current: Plan, history: History) -> Mapping[str, str] | Finding:
    """Return the inputs with which a draft would have been started.

    The record has defaults filled in, so a value that equals the default may or may not have been given. An input that
    the draft leaves as the `current` version has it keeps its recorded value.
    """
    if draft.refusals:
        return Finding(f"would have been refused: {draft.refusals[0]}", certain=True)
    recorded = history.origin.inputs
    if draft.assets != history.plan.assets and _asset_terms(draft) != _asset_terms(history.plan):
        return Finding("would have needed other inputs than the recorded ones", certain=False)
    if draft.inputs == history.plan.inputs:
        return recorded
    given, declared = dict(recorded), {each.name: each for each in draft.inputs}
    inherited = {each.name: each for each in current.inputs}
    for old in history.plan.inputs:
        new = declared.get(old.name)
        if new != old and new == inherited.get(old.name):
            if new is None:
                del given[old.name]
            continue
        if recorded[old.name] != (old.default or ""):
            continue
        del given[old.name]
        if new and ((new.default or "") != recorded[old.name] or (new.required and new.default is None)):
            return Finding(
                f"may have left the input `{old.name}` to its default, which the draft changes", certain=False
            )
    try:
        return complete_inputs(draft, given)
    except InvalidError as error:
        return Finding(f"would have been refused: {str(error).removesuffix('.')}", certain=True)


def _asset_terms(plan: Plan) -> dict[str, set[str]]:
    return {asset.key: set(asset.accepts) for asset in plan.assets}
