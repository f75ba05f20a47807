"""`for_each`, with the workers' part done by hand."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from executions.actions.control import cancel_execution, retry_step
from executions.actions.decisions import Decision, decide_approval
from executions.actions.deletion import delete_execution
from executions.actions.start import start_execution
from executions.coordinator import tasks
from executions.files.paths import flow_folder
from executions.models import Approval, Execution, Item, Wakeup
from executions.models.snapshots import steps_of
from flows.workspaces.secrets import set_secret
from tests.executions.by_hand import decide, deliver_wakeups, fresh, launch, queued, run_attempt, save, work_until_idle
from tests.support.flow_builders import approval, call, script

ITEM = {"n": "${{ item }}"}
ONCE = {"max": 0}


def each(member, items, *steps, inputs=ITEM, **fields):
    child = save(member, *steps, inputs=[{"name": name} for name in inputs], outputs={"got": "${{ inputs.n }}"})
    return call("each", child, for_each=items, inputs=inputs, **fields)


def children():
    return list(Execution.objects.exclude(parent_attempt=None).order_by("pk"))


def given():
    return [child.inputs["n"] for child in children()]


def results(root):
    return json.loads((flow_folder(root) / "each/results.json").read_text())


def answer(member, n, verdict="approve"):
    [request] = (each for each in Approval.objects.filter(state="Pending") if each.attempt.execution.inputs["n"] == n)
    decide_approval(member, request.name, Decision(verdict))
    deliver_wakeups()


def test_one_failed_item_stops_no_other_and_only_it_is_retried(member):
    step = each(member, "[1, 2, 3]", script("a", "[ ${{ inputs.n }} != 2 ]"), retry={"max": 1})
    root = launch(member, step)
    work_until_idle()
    assert given() == ["1", "2", "3", "2"]
    assert fresh(root).reason.startswith("Step 'each' failed. 1 of 3 items failed. Item 2 (2): ")
    assert fresh(root).reason.endswith("Exited with code 1. Step 'each' itself was tried 2 times.")
    assert steps_of(root)["each"].outputs == {"total": "3", "succeeded": "2", "failed": "1"}
    first, _, third, again = (child.name for child in children())
    assert results(root) == [
        {"item": 1, "execution": first, "state": "Succeeded", "outputs": {"got": "1"}},
        {"item": 2, "execution": again, "state": "Failed", "outputs": {}},
        {"item": 3, "execution": third, "state": "Succeeded", "outputs": {"got": "3"}},
    ]
    delete_execution(member, root.name)
    assert not Execution.objects.exists()


def test_inputs_read_the_item_and_its_parts(member):
    inputs = {"n": "${{ item.id }}", "tag": "${{ item.tags.1 || 'none' }}", "all": "${{ item }}"}
    items = '[{"id": 1.10, "tags": ["a", "é"]}, {"id": "${{ inputs.who }}"}]'
    flow = save(member, each(member, items, approval(), inputs=inputs), inputs=[{"name": "who"}])
    start_execution(member, flow, {"who": 'x"}, {"id": "y'})
    assert [child.inputs for child in children()] == [
        {"n": "1.10", "tag": "é", "all": '{"id":1.10,"tags":["a","é"]}'},
        {"n": 'x"}, {"id": "y', "tag": "none", "all": '{"id":"x\\"}, {\\"id\\": \\"y"}'},
    ]


def test_no_more_than_max_parallel_are_under_way_and_their_waits_show(member):
    root = launch(member, each(member, "[1, 2, 3]", approval(), max_parallel=2))
    deliver_wakeups()
    assert (given(), fresh(root).state) == (["1", "2"], "Waiting")
    answer(member, "2")
    assert given() == ["1", "2", "3"]
    answer(member, "1")
    answer(member, "3")
    assert fresh(root).state == "Succeeded"


def test_only_a_person_asks_a_denied_item_again(member):
    root = launch(
        member,
        each(member, "[1, 2, 3]", approval(), script("a", "[ ${{ inputs.n }} != 2 ]", needs="ask"), retry={"max": 1}),
    )
    deliver_wakeups()
    answer(member, "1", "deny")
    answer(member, "2")
    answer(member, "3")
    work_until_idle()
    answer(member, "2")
    work_until_idle()
    assert (given(), fresh(root).state) == (["1", "2", "3", "2"], "Failed")
    retry_step(member, root.name, "each")
    assert given()[4:] == ["1", "2"]


def test_each_round_runs_the_whole_list(member):
    launch(member, each(member, "[1, 1]", script("a"), repeat={"until": "false", "max": 2}))
    work_until_idle()
    assert given() == ["1"] * 4


def test_an_empty_list_succeeds(member):
    root = launch(member, each(member, "[]", script("a")))
    assert (root.state, results(root)) == ("Succeeded", [])
    assert steps_of(root)["each"].outputs == {"total": "0", "succeeded": "0", "failed": "0"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "It is empty."),
        ('{"a": 1}', 'It is an object: {"a": 1}'),
        ("7", "It is a single value: 7"),
        ("a, b", "This is not valid JSON"),
        ("[NaN]", "NaN is not a JSON value"),
        ("[" * 5000, "nested too deeply"),
        (json.dumps([0] * 10_001), "It has 10,001 items, and the limit is 10,000."),
    ],
    ids=range(7),
)
def test_what_is_not_a_list_fails_with_the_cause(member, text, cause):
    flow = save(member, each(member, "${{ inputs.list }}", script("a")), inputs=[{"name": "list"}])
    root = start_execution(member, flow, {"list": text})
    assert (root.state, children()) == ("Failed", [])
    assert cause in root.reason


@pytest.mark.parametrize(
    ("making", "cause"),
    [
        ("true", "no such regular file"),
        ("echo [1] > real; ln -s real list.json", "no such regular file"),
        ("head -c 5000000 /dev/zero > list.json", "over 4 MiB"),
        (r"printf '[\377]' > list.json", "invalid Unicode"),
    ],
)
def test_a_file_that_is_no_list_fails_with_the_cause(member, making, cause):
    root = launch(member, script("make", making), each(member, {"file": "list.json"}, script("a"), needs="make"))
    work_until_idle()
    assert cause in fresh(root).reason


def test_a_retry_reads_the_file_again_and_keeps_what_succeeded(member):
    step = each(
        member, {"file": "/flow/list.json"}, script("a", "[ ${{ inputs.n }} != typo ]"), needs="make", retry=ONCE
    )
    root = launch(member, script("make", r"""printf '\357\273\277["a", "typo"]\r\n' > list.json"""), step)
    work_until_idle()
    (flow_folder(root) / "list.json").write_text('["b", "a"]')
    retry_step(member, root.name, "each")
    work_until_idle()
    assert (given(), fresh(root).state) == (["a", "typo", "b"], "Succeeded")


def test_a_list_that_holds_a_secret_starts_no_child(member):
    set_secret(member, "KEY", "hunter2")
    make = script("make", 'echo "[1, \\"$KEY\\"]" > list.json', {"env": {"KEY": "${{ secrets.KEY }}"}})
    root = launch(member, make, each(member, {"file": "list.json"}, script("a"), needs="make"))
    work_until_idle()
    assert (given(), "holds the value of a secret, in item 2" in fresh(root).reason) == ([], True)


def test_a_retry_cannot_run_a_list_that_changed_after_its_approval(member):
    step = each(member, {"file": "list.json"}, script("a", "false"), needs="ask", retry={"max": 1})
    root = launch(member, script("make", "echo [1] > list.json"), approval(needs="make", files="list.json"), step)
    work_until_idle()
    decide(member)
    (flow_folder(root) / "list.json").write_text("[1, 666]")
    work_until_idle()
    assert given() == ["1"]
    assert "has changed since 'ask' approved it" in fresh(root).reason


def test_items_that_the_child_refuses_fail_alone(member):
    child = save(member, script("a"), inputs=[{"name": "n", "choices": ["ok"]}])
    root = launch(member, call("each", child, for_each='["no", "no", "ok"]', inputs=ITEM, max_parallel=1))
    work_until_idle()
    assert [result["state"] for result in results(root)] == ["Failed", "Failed", "Succeeded"]
    assert "must be one of: ok" in fresh(root).reason


def test_cancelling_stops_the_children_and_starts_no_more(member):
    root = launch(member, each(member, "[1, 2, 3]", script("a"), max_parallel=2))
    deliver_wakeups()
    attempts = queued()
    cancel_execution(member, root.name)
    run_attempt(attempts[0].pk)
    deliver_wakeups()
    assert [child.state for child in children()] == ["Cancelled"] * 2
    assert [result["state"] for result in results(root)] == ["Cancelled"] * 3
    assert fresh(attempts[0]).started_at is None


def test_a_repeated_wake_up_starts_nothing_twice(member):
    root = launch(member, each(member, json.dumps(list(range(40))), approval(), max_parallel=35))
    for _ in range(15):
        tasks.wake_execution(root.pk)
    assert given() == [str(n) for n in range(35)]


def test_an_item_costs_the_same_however_long_the_list(member):
    def cost(length):
        root = launch(member, each(member, json.dumps(list(range(length))), script("a"), max_parallel=1))
        deliver_wakeups()
        run_attempt(queued()[-1].pk)
        with CaptureQueriesContext(connection) as queries:
            tasks.wake_execution(Wakeup.objects.get().execution_id)
        assert Item.objects.filter(attempt__execution=root, state="Succeeded").count() == 1
        Wakeup.objects.all().delete()
        return len(queries), len(json.dumps(fresh(root).steps))

    assert cost(1000) == cost(10)


def test_a_denied_item_is_not_asked_again_by_a_retry_further_up(member):
    leaf = save(member, script("a", "[ ${{ inputs.n }} = 1 ]"), approval(needs=["a"]), inputs=[{"name": "n"}])
    middle = save(member, call("each", leaf, for_each="[1, 2]", inputs={"n": "${{ item }}"}, retry={"max": 0}))
    root = launch(member, call("all", middle))
    work_until_idle()
    decide(member, "deny")
    work_until_idle()
    assert (fresh(root).state, root.attempts.count()) == ("Failed", 1)


def test_what_an_item_or_a_step_lacks_leaves_the_childs_default(member):
    child = save(member, script("a"), inputs=[{"name": "n", "default": "safe"}])
    items = call("each", child, for_each='[{"n": 1}, {}, {"n": null}, {"n": ""}]', inputs={"n": "${{ item.n }}"})
    single = call("one", child, needs=["each", "quiet"], inputs={"n": "${{ steps.quiet.outputs.n }}"})
    launch(member, items, script("quiet"), single)
    work_until_idle()
    assert given() == ["1", "safe", "safe", "", "safe"]
