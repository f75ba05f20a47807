"""How a replay differs from its record, in words that follow "3 of 200"."""

from collections.abc import Iterator
from typing import NamedTuple

from executions.engine.changes import StepChanged
from executions.engine.consent import holds_back
from executions.engine.snapshot import Snapshot
from executions.engine.states import BROKEN, ENDED, State
from executions.simulation.backtest.history import History
from flows.language.plan import ApprovalStep, Plan, Step, Working

_VERBS = {"approval": "asked for", "wait_event": "waited at", "sleep": "paused at", "gate": "come to"}
_ENDINGS = {State.SUCCEEDED: "succeeded", State.FAILED: "failed", State.CANCELLED: "been cancelled"}


class Finding(NamedTuple):
    text: str
    # Whether this is a difference. If not, it says what the record cannot answer.
    certain: bool
    # Work would have started without an approval that stood before it then.
    unasked: bool = False


class Differences:
    def __init__(self, draft: Plan, history: History) -> None:
        self._draft = draft
        self._history = history
        self._found: dict[Finding, None] = {}
        self._unasked: set[str] = set()
        self._approvals = [step.id for step in history.plan.steps_of(ApprovalStep) if self._history.ran(step.id)]
        # Whether the replay has come to something that the record cannot answer.
        self.is_lost = False

    def began(self, step: Step, snapshot: Snapshot) -> None:
        if not self._history.has(step):
            if not snapshot.steps[step.id].open or step.kind == "sleep":
                self._differs(f"would have {_did(step)}, which is new")
            return
        if how := isinstance(step, Working) and self._without_approval(step, snapshot):
            self._unasked.add(step.id)
            self._found[Finding(f"would have run `{step.id}` {how}", certain=True, unasked=True)] = None
        if not self._history.ran(step.id):
            self._differs(f"would have {_did(step)}, which {self._fate(step.id)}")

    def step_changed(self, change: StepChanged) -> None:
        is_on_record = (change.step, change.state) in self._history.skipped_or_failed
        if is_on_record or change.state not in (State.SKIPPED, State.FAILED):
            return
        if change.state is State.FAILED:
            self._differs(f"would have failed at `{change.step}`")
        elif change.step in self._history.plan.by_id:
            self._differs(f"would have skipped `{change.step}`")

    def unrecorded(self, step: Step, attempt: int) -> None:
        if attempt > 1:
            self._differs(f"would have {_did(step)} once more")
        self._loses(f"would have {_did(step)}, for which there is no recorded result")

    def doubted(self, step: Step, doubt: str) -> None:
        self._loses(f"would have {_did(step)} {doubt}")

    def outlasted(self, step: Step) -> None:
        self._loses(f"would have given `{step.id}` longer than it had then")

    def conclude(self, snapshot: Snapshot) -> list[Finding]:
        if not self.is_lost:
            for text in self._differences_at_end(snapshot):
                self._differs(text)
        return list(self._found)

    def _without_approval(self, step: Step, snapshot: Snapshot) -> str | None:
        """Only the first steps past a missing approval are named."""
        before = self._draft.ancestors[step.id]
        if not self._approvals or not self._unasked.isdisjoint(before):
            return None
        asked = {each.id for each in self._draft.steps_of(ApprovalStep) if snapshot.steps[each.id].attempt} & before
        earlier = [each for each in self._approvals if self._was_asked_before(each, step.id)]
        if lacking := next((each for each in earlier if each not in asked), None):
            return f"without asking for `{lacking}`" if asked else "without asking"
        then = self._history.plan.by_id
        binding = (each for each in earlier if holds_back(then[each], then[step.id]))
        refused = next((each for each in binding if snapshot.steps[each].state in BROKEN), None)
        return refused and f"although `{refused}` was not given"

    def _was_asked_before(self, approval: str, step_id: str) -> bool:
        """Whether an approval came before the step's first attempt.

        One that was asked only in a later round did not.
        """
        history = self._history
        first = history.attempts.get((step_id, 1))
        is_earlier = first is None or history.attempts[approval, 1].opened_at < first.opened_at
        return is_earlier and approval in history.plan.ancestors[step_id]

    def _differences_at_end(self, snapshot: Snapshot) -> Iterator[str]:
        history = self._history
        if snapshot.state not in ENDED:
            blocked = (f"been blocked at `{id}`" for id, step in snapshot.steps.items() if step.is_blocked)
            yield f"would have {next(blocked, 'gone on waiting')}"
            return
        if snapshot.state is not history.state:
            yield f"would have {_ENDINGS[snapshot.state]}, not {_ENDINGS[history.state]}"
        elif snapshot.outputs != history.outputs:
            changed = (key for key, value in history.outputs.items() if snapshot.outputs.get(key) != value)
            yield from (f"would not have given the same output `{key}`" for key in changed)
        for step in history.plan.steps:
            if (text := self._step_at_end(step, snapshot)) is not None:
                yield text

    def _step_at_end(self, step: Step, snapshot: Snapshot) -> str | None:
        now = snapshot.steps.get(step.id)
        if now is None or not self._history.has(self._draft.by_id[step.id]):
            return f"would not have {_did(step)}, which the draft removes" if self._history.ran(step.id) else None
        if now.attempt and (step.id, now.attempt + 1) in self._history.attempts:
            return f"would have {_did(step)} fewer times"
        if now.state == self._history.final_states[step.id] or now.state in (State.SKIPPED, State.FAILED):
            return None
        if now.state is State.SUCCEEDED:
            return f"would have got past `{step.id}`" if self._history.ran(step.id) else None
        # Where a failure is named already, all that it cancels would only repeat it.
        return None if self._found else f"would have cancelled `{step.id}`"

    def _fate(self, step_id: str) -> str:
        return "was skipped" if self._history.final_states[step_id] == State.SKIPPED else "never started"

    def _differs(self, text: str) -> None:
        self._found[Finding(text, certain=True)] = None

    def _loses(self, text: str) -> None:
        self._found[Finding(text, certain=False)] = None
        self.is_lost = True


def _did(step: Step) -> str:
    return f"{_VERBS.get(step.kind, 'run')} `{step.id}`"
