"""`decide` on random graphs, with random failures, cancels, abandonment, retries, restarts, delays and repeats."""

import random

import pytest
from msgspec.structs import replace

from executions.engine.changes import AttemptChanged, AttemptOpened, StartItems, StepChanged
from executions.engine.decide import decide
from executions.engine.events import Abandoned, Admitted, AttemptEnded, AttemptUnderWay, Cancel, RetryAsked
from executions.engine.result import Failure, Restart, Success
from executions.engine.states import BROKEN, DONE, ENDED, UNDER_WAY, State
from flows.language.plan import ApprovalStep, FlowStep, SleepStep, WaitEventStep
from tests.executions.engine.driver import Run
from tests.support.flow_builders import agent, approval, call, compile_flow, event, script, sleep

MOST_MOVES = 3000


def random_step(dice, id, earlier):
    step = dice.choice(
        [
            script(id),
            script(id),
            agent(id, "helper"),
            approval(id, wait_seconds=dice.choice([60, 600]), optional=dice.random() < 0.5),
            event(id, dice.choice("xy"), on_timeout=dice.choice(["fail", "continue"])),
            sleep(id, dice.randint(1, 90)),
            call(id, "other"),
            call(id, "other", for_each=dice.choice(["[1, 2]", "[1, 2]", "[1, 2]", "{}"])),
        ]
    )
    needs = step["needs"] = dice.sample(earlier, min(len(earlier), dice.randint(0, 3)))
    step.pop("retry", None)
    if step["kind"] in ("run", "agent", "flow") and dice.random() < 0.6:
        step["retry"] = {"max": dice.randint(0, 2), "backoff_seconds": dice.choice([0, 20])}
    if dice.random() < 0.25:
        step["run_on"] = dice.choice(["failure", "always"])
    elif step["kind"] == "approval" and needs and dice.random() < 0.6:
        step["restart_from"] = dice.choice(needs)
    if dice.random() < 0.25:
        step["when"] = f"steps.{needs[0]}.outputs.n == 1" if needs else "false"
    if dice.random() < 0.15:
        step["repeat"] = {"until": f"steps.{id}.outputs.n == 1", "max": dice.randint(1, 3)}
    if dice.random() < 0.15:
        step["timeout_seconds"] = dice.randint(100, 200)
    if step["kind"] != "approval" and dice.random() < 0.15:
        step["allow_failure"] = True
    return step


def random_plan(dice):
    ids = [f"s{n}" for n in range(dice.randint(1, 12))]
    steps = [random_step(dice, id, ids[:n]) for n, id in enumerate(ids)]
    dice.shuffle(steps)
    deadline = {"timeout_seconds": dice.randint(60, 900)} if dice.random() < 0.2 else {}
    queue = {"concurrency": {"limit": 1}} if dice.random() < 0.2 else {}
    return compile_flow(*steps, on_failure=dice.choice(["stop", "continue"]), **deadline, **queue)


class CheckedRun(Run):
    """Follows the announced changes alone, as the database and a browser would, and checks each as it comes."""

    def __init__(self, plan, behind_approval=False):
        super().__init__(plan)
        self.snapshot = replace(self.snapshot, obeys_concurrency=True, behind_approval=behind_approval)
        self.announced = dict.fromkeys(plan.by_id, "Pending")
        self.numbers = dict.fromkeys(plan.by_id, 0)
        self.last_success = dict.fromkeys(plan.by_id, 0)
        self.open = set()
        self.heard = []
        # Steps that only a person's retry or a restart may start again.
        self.used_up = set()
        # For each wait, the numbers of the events that have released it.
        self.released_by = {step.id: set() for step in plan.steps_of(WaitEventStep)}
        self.is_abandoned = self.is_cancelled = False

    def apply(self, *events):
        before = self.snapshot
        changes = super().apply(*events)
        self.heard += events
        for item in events:
            self.hear(item, before)
        for change in changes:
            self.follow(change)
        assert self.announced == self.states
        assert self.open == {id for id in self.states if self[id].open}
        assert decide(self.plan, self.snapshot, self.now).changes == (), "it left something undone"
        assert (due := self.snapshot.next_due()) is None or due > self.now
        if self.plan.concurrency and before.state not in UNDER_WAY and Admitted() not in events:
            assert not self.open, "it started before its turn"
        if before.state in ENDED and not any(isinstance(item, RetryAsked) for item in events):
            assert (changes, self.snapshot) == ((), before)
        return changes

    def send(self, name, **data):
        return super().send(name, number=str(len(self.snapshot.events.get(name, ()))), **data)

    def hear(self, item, before):
        match item:
            case Abandoned() if before.state not in ENDED:
                self.is_abandoned = True
                # One that has not begun has nothing to clear up.
                self.is_cancelled |= before.state == "Pending"
            case Cancel() if before.state not in ENDED:
                self.is_cancelled = True
            case AttemptEnded(result=Failure(has_acted=True)) if item.step in self.open:
                if item.attempt == self.numbers[item.step] and not self.plan.by_id[item.step].retry.is_stated:
                    self.used_up.add(item.step)

    def is_tried_once(self, step):
        earlier = (self.plan.by_id[each] for each in self.plan.ancestors[step.id])
        is_behind = self.snapshot.behind_approval or any(each.kind == "approval" for each in earlier)
        return is_behind and not step.retry.is_stated

    def check_event_is_its_own(self, wait, number):
        for other in self.plan.steps_of(WaitEventStep):
            is_parallel = other.id not in self.plan.ancestors[wait.id] and wait.id not in self.plan.ancestors[other.id]
            if other is wait or (other.name == wait.name and not is_parallel):
                assert number not in self.released_by[other.id], "one event released two waits in a row"
        self.released_by[wait.id].add(number)

    def follow(self, change):
        match change:
            case StepChanged():
                self.announced[change.step] = change.state
                if change.state == "Pending":
                    self.used_up.discard(change.step)
            case AttemptOpened():
                self.check_may_start(self.plan.by_id[change.step])
                assert change.step not in self.open
                assert change.step not in self.used_up, "one yes was more than one run"
                assert change.attempt == self.numbers[change.step] + 1
                if isinstance(change.work, StartItems):
                    assert self.last_success[change.step] < change.work.first_pass <= change.attempt
                self.open.add(change.step)
                self.numbers[change.step] = change.attempt
            case AttemptChanged():
                assert (change.step in self.open, change.attempt) == (True, self.numbers[change.step])
                step = self.plan.by_id[change.step]
                if change.state == "Succeeded":
                    self.last_success[change.step] = change.attempt
                    if "number" in change.outputs:
                        self.check_event_is_its_own(step, change.outputs["number"])
                if change.state == "Failed" and self.is_tried_once(step):
                    self.used_up.add(step.id)
                if change.state in ENDED:
                    self.open.remove(change.step)

    def standing(self, id):
        """To the steps after it, a failure that is allowed is as good as a success."""
        is_allowed = self.announced[id] == "Failed" and self.plan.by_id[id].allow_failure
        return "Succeeded" if is_allowed else self.announced[id]

    def check_handler_may_start(self, step):
        before = {self.standing(ancestor) for ancestor in self.plan.ancestors[step.id]}
        assert before <= ENDED
        assert step.run_on == "always" or "Failed" in before or self.snapshot.timed_out_at
        for need in map(self.plan.by_id.get, step.needs):
            if isinstance(need, ApprovalStep) and need.is_handler:
                assert self.announced[need.id] in (DONE if need.optional else {"Succeeded"})

    def is_behind_a_skipped_approval(self, step):
        """As the manual has it, and with no regard to what became of the handlers on the way."""
        needs = [self.plan.by_id[need] for need in step.needs]
        behind = [self.is_behind_a_skipped_approval(need) for need in needs]
        return (needs and all(behind)) or any(
            is_behind or (self.announced[need.id] == "Skipped" and not need.optional)
            for need, is_behind in zip(needs, behind, strict=True)
            if isinstance(need, ApprovalStep)
        )

    def check_may_start(self, step):
        if step.is_handler:
            self.check_handler_may_start(step)
            return
        assert not self.snapshot.timed_out_at
        assert not self.is_abandoned
        assert not self.is_behind_a_skipped_approval(step)
        assert all(self.standing(ancestor) in DONE for ancestor in self.plan.ancestors[step.id])
        for need in map(self.plan.by_id.get, step.needs):
            if isinstance(need, ApprovalStep) and not need.optional:
                assert self.announced[need.id] == "Succeeded"
        if self.plan.on_failure == "stop":
            assert "Failed" not in map(self.standing, self.announced)


def answer_a_step(dice, run):
    step = run.plan.by_id[dice.choice(sorted(run.open))]
    attempt, n = run[step.id].attempt, dice.choice("01")
    if isinstance(step, SleepStep):
        run.wait(30)
    elif isinstance(step, WaitEventStep):
        run.send(step.name, n=n)
    elif isinstance(step, FlowStep) and dice.random() < 0.4:
        run.apply(AttemptUnderWay(step.id, attempt, dice.choice([State.WAITING, State.RUNNING])))
    elif step.restart_from and dice.random() < 0.3:
        before = {id: run[id] for id in run.states.keys() - {each.id for each in run.plan.segment(step.restart_from)}}
        run.apply(AttemptEnded(step.id, attempt, Restart("Again.", "Sent back.", grants_attempts=True)))
        assert run.state in ENDED or before == {id: run[id] for id in before}, "a restart reached past its segment"
    else:
        has_acted = isinstance(step, FlowStep) and dice.random() < 0.5
        failure = Failure("It broke.", retryable=dice.random() < 0.8, has_acted=has_acted)
        result = Success({"n": n}) if dice.random() < 0.85 else failure
        run.apply(AttemptEnded(step.id, attempt, result))


def abandon(dice, run):
    abandoned = Abandoned("Its caller has left.", timed_out=dice.random() < 0.5, seconds=dice.choice([None, 100]))
    left = [step.id for step in run.plan.handlers if run.state in UNDER_WAY and run[step.id].state not in ENDED]
    run.apply(abandoned)
    assert all(run[id].state != "Cancelled" for id in left), "a caller that left stopped a handler"
    assert all(run[step.id].state in ENDED for step in run.plan.steps if not step.is_handler)
    assert run.apply(abandoned) == ()


def make_a_move(dice, run):
    roll = dice.random()
    results = [item for item in run.heard if isinstance(item, AttemptEnded)]
    if roll < 0.01:
        assert not any(isinstance(change, AttemptOpened) for change in run.apply(Cancel("Enough.")))
    elif roll < 0.03:
        abandon(dice, run)
    elif roll < 0.15 and results:
        assert run.apply(dice.choice(results)) == (), "a repeated message changed something"
    elif roll < 0.25:
        run.send(dice.choice("xy"), n=dice.choice("01"))
    elif roll < 0.3 or run.state == "Pending":
        run.apply(Admitted())
    elif roll < 0.4 or not run.open:
        run.wait(dice.choice([1, 20, 70]))
    else:
        answer_a_step(dice, run)


def run_to_end(dice, run):
    for _ in range(MOST_MOVES):
        if run.state in ENDED:
            break
        assert run.open or run.snapshot.next_due() or run.state == "Pending", "nothing could ever move it on"
        make_a_move(dice, run)
    assert run.state in ENDED
    assert set(run.states.values()) <= ENDED
    assert not run.open
    assert run.state != "Succeeded" or set(map(run.standing, run.states)) <= DONE
    assert (run.state == "Cancelled") == (run.is_abandoned or run.is_cancelled)
    if not (run.is_cancelled or run.snapshot.timed_out_at):
        assert all(run[step.id].state != "Cancelled" for step in run.plan.handlers), "a failure stopped a handler"


def play(seed):
    dice = random.Random(seed)
    run = CheckedRun(random_plan(dice), behind_approval=dice.random() < 0.2)
    run.apply()
    run_to_end(dice, run)
    for _ in range(3):
        for _ in range(5):
            make_a_move(dice, run)
        broken = [id for id in run.states if run.standing(id) in BROKEN]
        if run.state == "Failed" and broken:
            kept = [step.id for step in run.plan.steps if run.standing(step.id) in DONE and step.kind != "approval"]
            kept = [id for id in kept if not run.plan.by_id[id].is_handler]
            before = [run[id] for id in kept]
            run.apply(RetryAsked(dice.choice(broken)))
            assert [run[id] for id in kept] == before
            run_to_end(dice, run)
    return run.state


@pytest.mark.parametrize("first_seed", range(0, 600, 150))
def test_every_execution_ends_in_order_and_then_stays_as_it_is(first_seed):
    endings = {play(seed) for seed in range(first_seed, first_seed + 150)}
    assert endings == {"Succeeded", "Failed", "Cancelled"}
