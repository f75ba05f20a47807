"""Backtests against executions that really ran, with programs, people and a clock that is moved on."""

from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from executions.actions.backtest import backtest
from executions.actions.control import cancel_execution, retry_step, send_event
from executions.actions.start import start_execution
from executions.coordinator import tasks
from executions.models import Execution
from flows.compiled import plan_of
from tests.executions.by_hand import decide, fresh, launch, queued, run_attempt, save, work_until_idle
from tests.executions.worker.contracts import running
from tests.support.contract_builders import by, returns, shell
from tests.support.flow_builders import approval, call, compile_flow, event, script, sleep
from tests.support.toml_builders import gate

FAILS_ONCE = '[ "$SAYSO_ATTEMPT" != 1 ]'


@pytest.fixture
def wait(member):
    with time_machine.travel(timezone.now()) as clock:

        def move_on(seconds):
            clock.shift(timedelta(seconds=seconds))
            for execution in Execution.objects.filter(due_at__lte=timezone.now()):
                tasks.wake_execution(execution.pk)
            work_until_idle()

        yield move_on


def replays_as(member, execution, state):
    work_until_idle()
    assert fresh(execution).state == state
    result = backtest(member, execution.flow.name, plan_of(execution.version_id), 10)
    assert (result.same, result.findings) == (1, {})


class TestAnUnchangedFlowReplaysWithNoDifference:
    def test_retried_by_itself_and_by_a_person(self, member, wait):
        execution = launch(
            member,
            approval(wait_seconds=60),
            script("flaky", FAILS_ONCE, needs=["ask"], retry={"max": 1, "backoff_seconds": 30}),
            script("once", FAILS_ONCE, needs=["flaky"]),
            script("alert", "echo ${{ execution.failure }}", needs=["once"], run_on="failure"),
        )
        decide(member)
        wait(0), wait(100)
        replays_as(member, execution, "Failed")
        retry_step(member, execution.name, "once", "Try again.")
        decide(member)
        replays_as(member, execution, "Succeeded")

    def test_restarted_and_denied(self, member):
        execution = launch(member, script("a"), approval(needs=["a"], restart_from="a"), event(needs=["a"]))
        work_until_idle()
        decide(member, "request_changes", comment="Again.")
        work_until_idle()
        decide(member, "deny")
        replays_as(member, execution, "Failed")

    def test_cancelled(self, member):
        execution = launch(member, script("a"), script("b", needs=["a"]), approval())
        run_attempt(queued()[0].pk)
        cancel_execution(member, execution.name)
        replays_as(member, execution, "Cancelled")

    @pytest.mark.parametrize("limits", [{}, {"timeout_seconds": 90}])
    def test_timed_out_while_nobody_looked(self, member, wait, limits):
        steps = sleep(seconds=30), approval(needs=["nap"], wait_seconds=60), event(timeout_seconds=100)
        execution = launch(member, *steps, **limits)
        wait(70), wait(500)
        replays_as(member, execution, "Failed")

    def test_a_program_that_timed_out(self, member):
        replays_as(member, launch(member, script("slow", "sleep 30", timeout_seconds=1)), "Failed")

    @pytest.mark.parametrize("first", [0, 1])
    def test_failed_in_parallel(self, member, first):
        execution = launch(member, script("good"), script("bad", "false"), script("next", needs=["good"]))
        run_attempt(queued()[first].pk)
        replays_as(member, execution, "Failed")

    def test_events_and_a_child(self, member):
        child = save(member, script("a"), outputs={"n": "1"})
        until = {"until": "steps.wait.outputs.n == 2", "max": 3}
        execution = launch(member, call("child", child), event(needs=["child"], repeat=until))
        send_event(member, execution.name, "go", {"n": "1"})
        work_until_idle()
        send_event(member, execution.name, "go", {"n": "2"})
        replays_as(member, execution, "Succeeded")

    def test_a_child_that_was_cancelled_before_it_began(self, member):
        child = save(member, script("a"))
        cancel_execution(member, launch(member, call("child", child)).name)
        replays_as(member, Execution.objects.get(flow__name=child), "Cancelled")

    def test_a_list_with_an_item_that_fails(self, member):
        child = save(member, script("a", "[ ${{ inputs.n }} != 2 ]"), inputs=[{"name": "n"}])
        each = call("each", child, for_each="[1, 2]", inputs={"n": "${{ item }}"})
        execution = launch(member, each)
        replays_as(member, execution, "Failed")
        for change in ({"for_each": "[1, 3]"}, {"inputs": {"n": "${{ item || 0 }}"}}):
            assert backtest(member, execution.flow.name, compile_flow(each | change), 10).unknown == 1

    def test_queued_and_cancelled_in_the_queue(self, member):
        flow = save(member, script("a"), concurrency={"limit": 1})
        executions = [start_execution(member, flow, {}) for _ in range(3)]
        cancel_execution(member, executions[2].name)
        for execution in executions:
            tasks.admit_next(execution.pk)
            work_until_idle()
        assert [fresh(each).state for each in executions] == ["Succeeded", "Succeeded", "Cancelled"]
        assert backtest(member, flow, plan_of(executions[0].version_id), 10).same == 3

    def test_a_toml_flow_with_a_gate_a_block_and_a_checkpoint(self, member):
        critic = f"if {FAILS_ONCE}; then {returns(outcome='approved')}; else {returns(outcome='rejected')}; fi"
        nodes = {
            "work": shell(f"{FAILS_ONCE} || {returns('blocked')}"),
            "one": by("critic", "work"),
            "two": by("critic", "work"),
            "gate": gate("one", "two", restart_from="work"),
            "ship": shell("true", "gate", human_approval=True),
        }
        execution = running.run(member, nodes, {"critic": critic})
        decide(member, step="work")
        work_until_idle()
        decide(member, step="ship/approval")
        replays_as(member, execution, "Succeeded")


INPUTS = [{"name": "amount", "required": True}, {"name": "note", "default": "none"}]
STEPS = {
    "count": script("count", 'echo "n=${{ inputs.amount }}" >> "$SAYSO_OUTPUTS"'),
    "ask": approval(needs=["count"], when="steps.count.outputs.n > 100", optional=True),
    "pay": script("pay", f"{FAILS_ONCE} # ${{{{ inputs.note }}}}", needs=["ask"], retry={"max": 1}),
}
SPEC = {"name": "pay", "inputs": INPUTS, "outputs": {"paid": "${{ steps.count.outputs.n }}"}}
# By amount: what was decided, after ten minutes.
PAST = {"50": None, "200": "approve", "300": "deny", "900": "approve"}
RAN = ["50", "200", "900"]


def changed(**changes):
    return [step | changes.get(id, {}) for id, step in STEPS.items()]


def with_script(text, template=None):
    return changed(pay={"template": {"script": text} | (template or {})})


# A draft's steps and fields, and for each finding whether it is certain and the amounts that it is true of.
DRAFTS = [
    (changed(pay={"description": "Pay.", "timeout_seconds": 60}, ask={"wait_seconds": 900}), {}, {}),
    (
        changed(ask={"when": "steps.count.outputs.n > 500"}),
        {},
        {
            "would have run `pay` without asking": (True, ["200", "300"]),
            "would have skipped `ask`": (True, ["200", "300"]),
            "would have run `pay`, which never started": (True, ["300"]),
            "would have run `pay`, for which there is no recorded result": (False, ["300"]),
        },
    ),
    (
        changed(pay={"run_on": "always"}),
        {},
        {
            "would have run `pay` although `ask` was not given": (True, ["300"]),
            "would have run `pay`, which never started": (True, ["300"]),
            "would have run `pay`, for which there is no recorded result": (False, ["300"]),
        },
    ),
    (
        changed(ask={"when": "true"}),
        {},
        {
            "would have asked for `ask`, which was skipped": (True, ["50"]),
            "would have asked for `ask`, for which there is no recorded result": (False, ["50"]),
        },
    ),
    (
        changed(ask={"wait_seconds": 300}),
        {},
        {
            "would have failed at `ask`": (True, ["200", "900"]),
            "would have failed, not succeeded": (True, ["200", "900"]),
        },
    ),
    (
        changed(pay={"retry": {"max": 0}}),
        {},
        {
            "would have failed at `pay`": (True, RAN),
            "would have failed, not succeeded": (True, RAN),
            "would have run `pay` fewer times": (True, RAN),
        },
    ),
    (
        [*changed(), script("tell", needs=["pay"])],
        {},
        {"would have run `tell`, for which there is no recorded result": (False, RAN)},
    ),
    (
        [STEPS["count"], sleep("ask", needs=["count"], when="steps.count.outputs.n == 200"), STEPS["pay"]],
        {},
        {
            "would have paused at `ask`, which is new": (True, ["200"]),
            "would have skipped `ask`": (True, ["300", "900"]),
            "would have run `pay` without asking": (True, ["200", "300", "900"]),
            "would not have asked for `ask`, which the draft removes": (True, ["200", "900"]),
            "would have run `pay`, which never started": (True, ["300"]),
            "would have run `pay`, for which there is no recorded result": (False, ["300"]),
        },
    ),
    (
        changed(ask={"needs": [], "when": "inputs.amount > 100"}),
        {},
        {
            "would have run `pay` without the work that `count` had done before it": (False, ["50"]),
            "would have asked for `ask` without the work that `count` had done before it": (False, [*PAST][1:]),
        },
    ),
    (with_script(f"{FAILS_ONCE} # none"), {}, {}),
    (with_script("true"), {}, {"would have run `pay` in a form that differs from the recorded one": (False, RAN)}),
    (
        with_script(f"{FAILS_ONCE} # none", {"env": {"KEY": "${{ secrets.KEY }}"}}),
        {},
        {"would have run `pay` in a form that differs from the recorded one": (False, RAN)},
    ),
    (
        changed(ask={"quorum": 2}),
        {},
        {"would have asked for `ask` in a form that differs from the recorded one": (False, ["200", "300", "900"])},
    ),
    (
        changed(count={"when": "inputs.amount != 50"}, ask={"when": "inputs.amount > 100"}),
        {},
        {
            "would have skipped `count`": (True, ["50"]),
            "would have run `pay` without the work that `count` had done before it": (False, ["50"]),
        },
    ),
    (changed(), {"outputs": {"paid": "200"}}, {"would not have given the same output `paid`": (True, ["50", "900"])}),
    (
        changed(),
        {"inputs": [INPUTS[0], {"name": "note", "default": "other"}]},
        {"may have left the input `note` to its default, which the draft changes": (False, list(PAST))},
    ),
    (
        changed(),
        {"inputs": [*INPUTS, {"name": "to", "required": True}]},
        {"would have been refused: The flow 'pay' needs the input 'to'": (True, list(PAST))},
    ),
]


def test_a_draft_is_told_what_would_have_differed_and_what_is_unknown(member, wait):
    flow, amounts = save(member, *STEPS.values(), **SPEC), {}
    for amount, verdict in PAST.items():
        amounts[start_execution(member, flow, {"amount": amount}).name] = amount
        wait(0), wait(600)
        if verdict:
            decide(member, verdict)
            work_until_idle()
    for steps, spec, expected in DRAFTS:
        result = backtest(member, flow, compile_flow(*steps, **SPEC | spec), 10)
        found = {
            each.text: (each.certain, [amounts[n] for n in names[::-1]]) for each, names in result.findings.items()
        }
        assert found == expected
        differing = {amount for certain, which in expected.values() for amount in which if certain}
        assert (result.different, result.same + result.different + result.unknown) == (len(differing), 4)


def test_a_longer_wait_than_was_recorded_is_unknown(member, wait):
    execution = launch(member, approval(wait_seconds=60))
    wait(61)
    result = backtest(member, execution.flow.name, compile_flow(approval(wait_seconds=600)), 10)
    assert (result.unknown, [each.text for each in result.findings]) == (
        1,
        ["would have given `ask` longer than it had then"],
    )


def test_each_execution_is_replayed_with_its_own_events(member, wait):
    steps = [event(timeout_seconds=60)]
    spec = {"outputs": {"n": "${{ steps.wait.outputs.n }}"}}
    flow = save(member, *steps, **spec)
    for n in ("1", None, None, "4", "5", None):
        execution = start_execution(member, flow, {})
        send_event(member, execution.name, "go", {"n": n}) if n else wait(61)
    assert backtest(member, flow, compile_flow(*steps, **spec), 10).same == 6


def test_the_queries_do_not_grow_with_the_executions(member):
    flow = save(member, event())
    for _ in range(6):
        send_event(member, start_execution(member, flow, {}).name, "go", {})

    def queries(limit):
        with CaptureQueriesContext(connection) as made:
            assert backtest(member, flow, compile_flow(event()), limit).same == limit
        return len(made)

    assert queries(1) == queries(6)


def test_a_queued_fan_out_replays_and_another_list_is_unknown(member):
    child = save(member, script("a", "[ ${{ inputs.n }} != 2 ]"), inputs=[{"name": "n"}])
    each = call("each", child, for_each="[1, 2]", inputs={"n": "${{ item }}"})
    alert = script("alert", "echo ${{ steps.each.outputs.failed }}", needs="each", run_on="failure")
    execution = launch(member, each, alert, concurrency={"limit": 1})
    tasks.admit_next(execution.pk)
    replays_as(member, execution, "Failed")
    for change in ({"for_each": "[1, 3]"}, {"inputs": {"n": "${{ item.n }}"}}):
        draft = compile_flow(each | change, alert, name=execution.flow.name)
        assert backtest(member, execution.flow.name, draft, 10).same == 0


class TestAnExecutionOfAnEarlierVersion:
    BUILD, ASK, DEPLOY = script("build", "echo n=1"), approval(needs=["build"]), script("deploy", needs=["ask"])
    REBUILT, UNASKED = script("build", "echo n=2"), DEPLOY | {"needs": ["build"]}

    @pytest.fixture
    def told(self, member):
        execution = launch(member, self.BUILD, self.ASK, self.DEPLOY, inputs=[{"name": "env", "default": "test"}])
        work_until_idle()
        decide(member)
        work_until_idle()

        def told(current, draft):
            spec = {"name": execution.flow.name, "inputs": [{"name": "env", "default": "prod"}]}
            save(member, *current, **spec)
            return [each.text for each in backtest(member, spec["name"], compile_flow(*draft, **spec), 10).findings]

        return told

    def test_what_the_current_version_changed_is_not_laid_to_the_draft(self, told):
        for current in ([self.REBUILT, self.ASK, self.DEPLOY], [self.BUILD, self.UNASKED]):
            assert told(current, current) == []

    @pytest.mark.parametrize("earlier", [[REBUILT], [script("lint"), BUILD | {"needs": ["lint"]}]])
    def test_nor_does_it_hide_a_lost_approval(self, told, earlier):
        assert "would have run `deploy` without asking" in told(
            [*earlier, self.ASK, self.DEPLOY], [*earlier, self.UNASKED]
        )

    def test_what_the_draft_changes_again_is_unknown(self, told):
        found = told([self.REBUILT, self.ASK, self.DEPLOY], [script("build", "echo n=3"), self.ASK, self.DEPLOY])
        assert found == ["would have run `build` in a form that differs from the recorded one"]

    def test_the_outputs_of_an_added_step_are_not_guessed(self, told):
        build = self.BUILD | {"needs": ["lint"], "when": "steps.lint.outputs.ok"}
        current = [script("lint"), build, self.ASK, self.DEPLOY]
        [finding] = told(current, current)
        assert finding.startswith("ran an earlier version")


def test_a_decision_holds_only_for_a_draft_that_would_have_asked_the_same_people(member):
    spec = {"inputs": [{"name": "boss", "default": "owner"}, {"name": "other", "default": "ana"}]}
    asked = approval(approvers=["user:${{ inputs.boss }}"])
    execution = launch(member, asked, **spec)
    decide(member)

    def is_same(**terms):
        return backtest(member, execution.flow.name, compile_flow(asked | terms, **spec), 10).same == 1

    assert is_same(approvers=["user:${{ execution.started_by }}"])
    assert not is_same(approvers=["user:${{ inputs.other }}"])
    assert not is_same(exclude=["user:${{ inputs.boss }}"])
