"""Random flows with random histories, kept as the journal keeps them."""

import json
import random
from dataclasses import replace

from msgspec import structs

from executions.engine.changes import EngineOutput
from executions.engine.events import AttemptEnded, Cancel, RetryAsked
from executions.engine.result import Failure, Restart, Success
from executions.engine.states import ENDED
from executions.simulation.backtest.history import History, Received
from executions.simulation.backtest.notes import note_of
from executions.simulation.backtest.replaying import Replayer
from tests.executions.engine.driver import Run
from tests.executions.engine.test_properties import random_plan


class RecordedRun(Run):
    def __init__(self, plan):
        super().__init__(plan)
        self.origin, self.notes, self.events = structs.replace(self.snapshot, steps={}), [], []

    def apply(self, *events):
        before = self.snapshot
        if changes := super().apply(*events):
            note = note_of(self.plan, before, self.now, events, EngineOutput(self.snapshot, changes))
            self.notes.append(json.loads(json.dumps(note)))

    def move(self, dice):
        # Like a transition, it first applies what time has done.
        self.wait(dice.choice([0.001, 1, 15, 100]))
        step, chance = dice.choice(self.plan.steps), dice.random()
        if chance < 0.1:
            self.apply(RetryAsked(step.id))
        elif chance < 0.12:
            self.apply(Cancel("Stopped."))
        elif chance < 0.25 and self.state not in ENDED:
            self.events.append(Received(dice.choice("xy"), {"n": dice.choice("01")}, self.now))
            self.send(self.events[-1].name, **self.events[-1].data)
        else:
            running = [
                each for each in self.plan.steps if self[each.id].open and each.kind not in ("sleep", "wait_event")
            ]
            ending = dice.sample(running, min(len(running), dice.choice([1, 1, 2])))
            self.apply(*(AttemptEnded(each.id, self[each.id].attempt, random_result(dice, each)) for each in ending))

    def history(self):
        states = {id: str(state) for id, state in self.states.items()}
        history = History(
            plan=self.plan, origin=self.origin, state=self.state, outputs=self.snapshot.outputs, final_states=states
        )
        history.fill(self.notes, self.events)
        return history


def random_result(dice, step):
    if step.restart_from and dice.random() < 0.3:
        return Restart("Again.", "Sent back.", grants_attempts=True)
    return Success({"n": dice.choice("01")}) if dice.random() < 0.75 else Failure("It broke.", dice.random() < 0.7)


def random_history(dice):
    run = RecordedRun(random_plan(dice))
    run.apply()
    for _ in range(dice.randint(5, 60)):
        run.move(dice)
    run.wait(1)
    run.apply(Cancel("Enough."))
    return run.history()


def test_an_unchanged_flow_never_differs():
    for seed in range(300):
        history = random_history(random.Random(seed))
        assert Replayer(history.plan).findings(history) == [], seed


def test_a_replay_of_any_changed_flow_comes_to_a_verdict():
    verdicts = set()
    for seed in range(300):
        dice = random.Random(seed)
        history = random_history(dice)
        steps = list(history.plan.steps)
        place = dice.randrange(len(steps))
        change = dice.choice(
            [{"when": None}, {"needs": ()}, {"restart_from": None}, {"run_on": "always"}, {"timeout_seconds": 5}]
        )
        steps[place] = replace(steps[place], **change)
        findings = Replayer(replace(history.plan, steps=tuple(steps), timeout_seconds=None)).findings(history)
        verdicts.add(max((finding.certain for finding in findings), default=None))
    assert verdicts == {None, False, True}
