"""`decide` on random flows of review loops, gates, checkpoints and branches, which mostly send the work back."""

import random
from collections import Counter

import pytest

from executions.engine.changes import AttemptOpened, RunProgram
from executions.engine.events import AttemptEnded, RetryAsked
from executions.engine.result import Blocked, Failure, Restart, Success
from executions.engine.states import DONE, ENDED
from flows.language.plan import ApprovalStep
from tests.executions.engine.test_properties import MOST_MOVES, CheckedRun
from tests.support.toml_builders import action, call, flow, gate, read_flow

OUTCOMES = ("approved", "rejected")
FORK = flow({"left": action(), "right": action(), "join": action("left", "right")})


def random_node(dice, earlier):
    needs = dice.sample(earlier, min(len(earlier), dice.randint(0, 2)))
    fields = {}
    if needs and dice.random() < 0.35:
        fields["when"] = needs[0], dice.choice(OUTCOMES)
    elif dice.random() < 0.2:
        fields["human_approval"] = True
    if needs and dice.random() < 0.3:
        fields["restart_from"] = dice.choice(needs)
    if dice.random() < 0.15:
        return call("./fork.toml", *needs, **fields)
    takes = {"file": f"{needs[-1]}.file"} if needs and dice.random() < 0.2 else None
    return action(*needs, takes=takes, makes=["file"], **fields)


def random_reviews(dice, id, target):
    guards = [{}, {}, {"human_approval": True}, {"when": (target, "approved")}]
    reviews = {f"{id}-{n}": action(target, **dice.choice(guards)) for n in range(dice.randint(2, 3))}
    return reviews | {id: gate(*reviews, restart_from=target)}


def random_plan(dice):
    """Most random graphs break a rule, so each addition is kept only if the flow still compiles."""
    nodes, plan, attempts = {}, None, dice.randint(1, 3)
    for id in (f"s{n}" for n in range(dice.randint(2, 9))):
        is_gate = nodes and dice.random() < 0.3
        more = random_reviews(dice, id, dice.choice(list(nodes))) if is_gate else {id: random_node(dice, list(nodes))}
        if compiled := read_flow(flow(nodes | more, attempts), fork=FORK).documents[0].compiled:
            nodes, plan = nodes | more, compiled
    return plan


class LoopRun(CheckedRun):
    def __init__(self, plan):
        super().__init__(plan)
        self.counted = Counter()
        self.grants = 0

    def apply(self, *events):
        changes = super().apply(*events)
        assert not any(step.unapproved for step in self.snapshot.steps.values())
        for each in self.plan.gates:
            if self[each.id].state == "Succeeded":
                assert {self[id].outputs.get("outcome") for id in each.reviewers} == {"approved"}
        for id in self.open & self.plan.contracts.keys():
            assert self.counted[id] <= self.plan.by_id[id].retry.max + self.grants, "it has no attempts left"
        return changes

    def check_may_start(self, step):
        super().check_may_start(step)
        assert all(self.announced[producer] == "Succeeded" for producer in step.skipped_with)
        for need in map(self.plan.by_id.get, step.needs):
            if isinstance(need, ApprovalStep) and self.announced[need.id] == "Skipped":
                assert {self.announced[id] for id in need.needs} == {"Skipped"}, "work went on unapproved"
        ran = {need for need in step.needs if self.announced[need] != "Skipped"}
        for id in self.plan.ancestors[step.id] if step.id in self.plan.contracts else ():
            if isinstance(self.plan.by_id[id], ApprovalStep) and self.announced[id] == "Skipped":
                assert ran - self.plan.ancestors[id], "work got round a checkpoint, by no other branch"

    def end(self, step, result):
        self.counted[step.id] += not isinstance(result, Blocked)
        return self.apply(AttemptEnded(step.id, self[step.id].attempt, result))

    def send_back(self, step, by_a_person):
        feedback = f"From {step.id}, attempt {self[step.id].attempt}."
        self.grants += by_a_person
        rivals = [
            other.id
            for other in self.plan.segment(step.restart_from)
            if other.restart_from and other is not step and other.id in self.open & self.plan.contracts.keys()
        ]
        assert not rivals, "the compiler let through restarts that undo each other"
        for change in self.end(step, Restart(feedback, "Sent back.", grants_attempts=by_a_person)):
            if isinstance(change, AttemptOpened) and change.step in self.plan.entries(step.restart_from):
                assert not isinstance(change.work, RunProgram) or change.work.feedback == feedback


def answer_a_step(dice, run):
    step, roll = run.plan.by_id[dice.choice(sorted(run.open))], dice.random()
    is_checkpoint = isinstance(step, ApprovalStep)
    if step.restart_from and roll < 0.4:
        run.send_back(step, by_a_person=is_checkpoint)
    elif roll > 0.9:
        run.end(step, Failure("No.", retryable=not is_checkpoint))
    elif roll > 0.85 and not is_checkpoint:
        run.end(step, Blocked("Stuck."))
    else:
        run.end(step, Success({"outcome": dice.choices(OUTCOMES, (3, 1))[0]}))


def play(seed):
    dice = random.Random(seed)
    run, retries = LoopRun(random_plan(dice)), 8
    run.apply()
    for _ in range(MOST_MOVES):
        if run.open:
            answer_a_step(dice, run)
        elif run.state in ENDED or not retries:
            break
        else:
            assert run.snapshot.reason.startswith("Blocked")
            run.grants, retries = run.grants + 1, retries - 1
            assert run.apply(RetryAsked(dice.choice([id for id in run.states if run[id].is_blocked])))
    assert not run.open, "a loop went on for ever"
    assert run.state != "Succeeded" or set(run.states.values()) <= DONE
    return run.state


@pytest.mark.parametrize("first_seed", range(0, 300, 100))
def test_every_loop_ends_or_waits_for_a_person(first_seed):
    endings = {play(seed) for seed in range(first_seed, first_seed + 100)}
    assert endings == {"Succeeded", "Failed", "Waiting"}
