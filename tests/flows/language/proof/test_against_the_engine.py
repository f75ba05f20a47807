"""On random flows, outcomes, restarts and retries, `decide` never starts a step without the guards that are claimed."""

import random
from collections import Counter

import pytest

from executions.engine.changes import AskApproval, AttemptOpened, StepChanged
from executions.engine.events import AttemptEnded, RetryAsked
from executions.engine.result import Failure, Restart, Success
from executions.engine.states import BROKEN, ENDED
from flows.language.names import Approver
from flows.language.plan import ApprovalStep
from flows.language.proof.guards import Guards, behind_any, beyond
from tests.executions.engine.driver import Run
from tests.support.flow_builders import approval, call, compile_flow, script
from tests.support.toml_builders import action, flow, gate, read_flow

CHOSEN = "user:${{ inputs.who }}"
# What a protection takes, and who is in each group.
SRE, GROUPS = Approver("group:sre"), {"group:sre": {"ana"}, "group:all": {"ana", "ben"}}


def routing(dice):
    named = [[dice.choice([SRE, SRE, SRE, CHOSEN, CHOSEN, "group:all"])] for _ in range(dice.choice([1, 1, 2]))]
    terms = {"approvers": named[0], "escalate": [{"after_seconds": 30, "to": to} for to in named[1:]]}
    within = {"within": [dice.choice([SRE, SRE, "group:all"])]} if [CHOSEN] in named and dice.random() < 0.8 else {}
    return terms | within | {"exclude": ["user:${{ inputs.n }}"]}


def could_give(step, names):
    """Everyone who could give the approval at some time, with the names that the engine has filled in."""
    within = set().union(*(GROUPS[each] for each in step.within or ["group:all"]))
    chosen = {value.removeprefix("user:") for value in names.values()} & within
    return set().union(*(GROUPS.get(each, {"ben"}) if isinstance(each, str) else chosen for each in step.named))


def yaml_plan(dice):
    """Thick with approvals, and with conditions that can change between one asking and the next."""
    steps = []
    for id in (f"s{n}" for n in range(dice.randint(2, 9))):
        needs = [step["id"] for step in dice.sample(steps[-4:], min(len(steps), dice.choice([0, 1, 1, 1, 2, 2, 3])))]
        asks = approval(id, wait_seconds=60, optional=dice.random() < 0.3, **routing(dice))
        step = dice.choice([script(id), call(id, "child", retry={"max": 1}), asks, asks]) | {"needs": needs}
        if dice.random() < 0.2:
            step["run_on"] = dice.choice(["failure", "always", "always"])
        elif step["kind"] == "approval" and needs and dice.random() < 0.3:
            step["restart_from"] = dice.choice(needs)
        if dice.random() < (0.5 if step["kind"] == "approval" else 0.15):
            step["when"] = f"steps.{dice.choice(needs)}.outputs.n != 0" if needs else "inputs.n != 0"
        if step["kind"] != "approval" and dice.random() < 0.3:
            step["allow_failure"] = True
        steps.append(step)
    deadline = {"timeout_seconds": 60} if dice.random() < 0.1 else {}
    return compile_flow(
        *steps, inputs=[{"name": "n"}, {"name": "who"}], on_failure=dice.choice(["stop", "continue"]), **deadline
    )


def toml_plan(dice):
    """Branches, checkpoints on them, and joins. One that breaks a rule of the format is drawn again."""
    nodes = {}
    for id in (f"s{n}" for n in range(dice.randint(4, 8))):
        needs, roll = dice.sample(list(nodes)[-3:], min(len(nodes), dice.choice([1, 1, 2, 3]))), dice.random()
        fields = {"when": (needs[0], "approved")} if needs and roll < 0.35 else {"human_approval": roll < 0.8}
        takes = {"file": f"{needs[-1]}.file"} if needs and dice.random() < 0.2 else None
        is_gate = needs[1:] and "s0" not in needs and dice.random() < 0.2
        nodes[id] = (
            gate(*needs, restart_from="s0") if is_gate else action(*needs, takes=takes, makes=["file"], **fields)
        )
    return read_flow(flow(nodes)).documents[0].compiled or toml_plan(dice)


class WatchedRun(Run):
    def __init__(self, plan, dice, seen):
        super().__init__(plan, {"n": dice.choice("01"), "who": dice.choice(["ana", "ana", "ben", "ben", ""])})
        self.guards, self.seen, self.standing = Guards(plan), seen, {}
        self.some = [step.id for step in plan.steps_of(ApprovalStep) if dice.random() < 0.7]
        self.behind_some = behind_any(plan, self.some)
        fitting = [step.id for step in plan.steps_of(ApprovalStep) if not beyond(step.widest, [SRE])]
        self.protected, self.givers = behind_any(plan, fitting), {}

    def apply(self, *events):
        for change in super().apply(*events):
            if isinstance(change, StepChanged):
                self.standing[change.step] = change.state
            elif isinstance(change, AttemptOpened):
                self.check_start(change.step)
                if isinstance(change.work, AskApproval):
                    self.givers[change.step] = could_give(self.plan.by_id[change.step], change.work.names)

    def check_start(self, step):
        given = {id for id in self.plan.ancestors[step] if self.standing.get(id) == "Succeeded"}
        assert given.issuperset(self.guards.of(step)), (step, self.standing)
        assert step not in self.behind_some or given.intersection(self.some), (step, self.standing)
        if step in self.protected:
            assert any(self.givers[id] <= GROUPS[SRE] for id in given & self.givers.keys()), (step, self.givers)
            self.seen.update(protected=1)
        asked_for = {each.id for each in self.plan.steps_of(ApprovalStep)} & self.plan.ancestors[step]
        self.seen.update(guarded=bool(self.guards.of(step)), went_round=bool(asked_for - given))


def answer(dice, run, step):
    roll = dice.random()
    if step.restart_from and roll < 0.15:
        result = Restart("Again.", "Sent back.", grants_attempts=True)
    elif roll > 0.85:
        result = Failure("No.", retryable=not isinstance(step, ApprovalStep))
    else:
        result = Success({"n": dice.choice("011"), "outcome": dice.choice(["approved", "approved", "rejected"])})
    run.apply(AttemptEnded(step.id, run[step.id].attempt, result))


def play(plan, dice, seen):
    run = WatchedRun(plan, dice, seen)
    run.apply()
    for _ in range(60):
        under_way = [step for step in plan.steps if run[step.id].open]
        stuck = [id for id in run.states if run[id].state in BROKEN or run[id].is_blocked]
        if under_way:
            run.wait(70) if dice.random() < 0.03 else answer(dice, run, dice.choice(under_way))
        elif stuck:
            run.wait(dice.choice([0, 70]))
            run.apply(RetryAsked(dice.choice(stuck)))
        elif run.state in ENDED:
            return


@pytest.mark.parametrize(("random_plan", "flows"), [(yaml_plan, 300), (toml_plan, 200)])
def test_a_guarded_step_never_starts_unapproved(random_plan, flows):
    seen = Counter()
    for seed in range(flows):
        dice = random.Random(seed)
        plan = random_plan(dice)
        for _ in range(6):
            play(plan, dice, seen)
    # Both must be common, or the runs would show nothing.
    assert seen["guarded"] > flows
    assert seen["went_round"] > 10
    assert random_plan is toml_plan or seen["protected"] > flows
