"""Plays the world around `decide`: keeps the snapshot and the clock."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from executions.engine.changes import AttemptOpened
from executions.engine.decide import decide
from executions.engine.events import AttemptEnded
from executions.engine.result import Failure, Success
from executions.engine.snapshot import Snapshot, StepState
from tests.support.flow_builders import compile_flow


class Run:
    def __init__(self, plan, inputs=None):
        self.plan = plan
        self.now = datetime(2030, 1, 1, tzinfo=UTC)
        self.snapshot = Snapshot(name="test-000000", inputs=inputs or {}, steps=dict.fromkeys(plan.by_id, StepState()))
        self.changes = []

    def __getitem__(self, step):
        return self.snapshot.steps[step]

    @property
    def state(self):
        return self.snapshot.state

    @property
    def states(self):
        return {id: step.state for id, step in self.snapshot.steps.items()}

    def apply(self, *events):
        output = decide(self.plan, self.snapshot, self.now, events)
        self.snapshot = output.after
        self.changes += output.changes
        return output.changes

    def succeed(self, step, **outputs):
        return self.apply(AttemptEnded(step, self[step].attempt, Success(outputs)))

    def fail(self, step, reason="It broke.", retryable=True):
        return self.apply(AttemptEnded(step, self[step].attempt, Failure(reason, retryable)))

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)
        return self.apply()

    def send(self, name, **data):
        self.snapshot = self.snapshot.with_event(name, data)
        return self.apply()

    def work(self, step):
        """What the step's latest attempt was asked to do."""
        return [each.work for each in self.changes if isinstance(each, AttemptOpened) and each.step == step][-1]


def start(*steps, given=None, rules=None, **spec):
    plan = compile_flow(*steps, inputs=[{"name": name} for name in given or ()], **spec)
    if rules:
        plan = replace(plan, steps=tuple(replace(step, rules=rules) for step in plan.steps))
    run = Run(plan, given)
    run.apply()
    return run
