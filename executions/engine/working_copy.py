"""The working copy of a snapshot, which notes each change made to it."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from msgspec.structs import replace

from executions.engine.changes import Change, EngineOutput, ExecutionChanged, StepChanged
from executions.engine.snapshot import Snapshot, StepState
from executions.engine.states import ENDED, State
from flows.language.expressions.evaluation import ConditionResult, judge, render, render_each
from flows.language.expressions.tree import Condition, Name, Template, names_in
from flows.language.plan import Plan, Step


class WorkingCopy:
    def __init__(self, plan: Plan, before: Snapshot, now: datetime) -> None:
        self.plan = plan
        self.now = now
        self.steps = dict(before.steps)
        self.execution = replace(before, steps=self.steps)
        self.changes: list[Change] = []

    @property
    def ended(self) -> bool:
        return self.execution.state in ENDED

    def after(self, seconds: int | None) -> datetime | None:
        return None if seconds is None else self.now + timedelta(seconds=seconds)

    def most_retries(self, step: Step) -> int:
        return self.plan.most_retries(step, self.execution.behind_approval)

    def set_step(self, step_id: str, new: StepState) -> None:
        self._put(step_id, self._moved(new, new.state, new.reason) if new.state in ENDED else new)

    def move_step(self, step_id: str, state: State, reason: str = "") -> None:
        self._put(step_id, self._moved(self.steps[step_id], state, reason))

    def _moved(self, step: StepState, state: State, reason: str) -> StepState:
        if state in ENDED:
            return replace(step, state=state, reason=reason, open=False, due_at=None, ended_at=self.now)
        return replace(step, state=state, reason=reason)

    def _put(self, step_id: str, new: StepState) -> None:
        old = self.steps[step_id]
        if new.state is State.FAILED:
            rank = 1 + max(step.failure_rank for step in self.steps.values())
            new = replace(new, failure_rank=rank, is_excused=self.plan.by_id[step_id].allow_failure)
        self.steps[step_id] = new
        if (new.state, new.reason) != (old.state, old.reason):
            self.changes.append(StepChanged(step_id, new.state, new.reason))

    def refuse_step(self, step_id: str, reason: str) -> None:
        """Fail the step for a value that it cannot use. Running the flow again would come to the same."""
        self.steps[step_id] = replace(self.steps[step_id], final=True)
        self.move_step(step_id, State.FAILED, reason)

    def move_execution(self, state: State, reason: str = "") -> None:
        if (state, reason) != (self.execution.state, self.execution.reason):
            self.execution = replace(self.execution, state=state, reason=reason)
            if state in ENDED:
                self.execution = replace(self.execution, deadline=None, paused_by="")
            self.changes.append(ExecutionChanged(state, reason))

    def decision(self) -> EngineOutput:
        return EngineOutput(self.execution, tuple(self.changes))

    def scope(self, names: Iterable[Name]) -> dict[str, str]:
        return self.execution.usable_scope(names)

    def judge(self, condition: Condition) -> ConditionResult:
        """Evaluate a condition. Raises EvaluationError if it reads a masked output."""
        return judge(condition, self.scope(names_in(condition.expression)))

    def render(self, template: Template) -> str:
        return render(template, self.scope(template.names()))

    def render_each(self, templates: Mapping[str, Template]) -> dict[str, str]:
        return render_each(templates, self.scope(name for each in templates.values() for name in each.names()))
