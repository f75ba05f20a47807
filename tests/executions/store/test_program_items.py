"""`for_each` on steps that run a program, with the workers' part done by hand."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from executions.actions.access import access_attempt
from executions.actions.control import cancel_execution, retry_step
from executions.actions.deletion import delete_execution
from executions.coordinator import sweeper
from executions.engine.result import Failure, Success
from executions.files.paths import flow_folder, log_file
from executions.models import Attempt, Item
from executions.models.snapshots import steps_of
from tests.executions.by_hand import claim, decide, fresh, launch, queued, release, work_until_idle
from tests.support.flow_builders import approval, script

NOTE = "echo ${{ item }} >> seen; "


def each(items, text="", **fields):
    return script("each", NOTE + text, for_each=json.dumps(list(items)), **fields)


def seen(execution):
    return [int(word) for word in (flow_folder(execution) / "seen").read_text().split()]


def states():
    last = Attempt.objects.filter(step="each", item=0).latest("n")
    return list(last.items.order_by("n").values_list("state", flat=True))


def test_items_share_the_folder_and_only_the_failed_one_is_retried(member):
    text = 'echo "item ${{ item }}"; echo n=${{ item }} >> "$SAYSO_OUTPUTS"; [ ${{ item }}$SAYSO_ATTEMPT != 21 ]'
    execution = launch(member, each([1, 2, 3], text, retry={"max": 1}))
    work_until_idle()
    assert (fresh(execution).state, seen(execution)) == ("Succeeded", [1, 2, 3, 2])
    results = json.loads((flow_folder(execution) / "each/results.json").read_text())
    assert [each["outputs"] for each in results] == [{"n": "1"}, {"n": "2"}, {"n": "3"}]
    kept = access_attempt(member, execution.name, "each", None, 3)
    assert (kept.n, log_file(kept).read_text()) == (1, "item 3\n")
    delete_execution(member, execution.name)
    assert (Attempt.objects.count(), Item.objects.count()) == (0, 0)


def test_the_results_are_the_steps_json_and_can_feed_another_list(member):
    give = """printf '{"half": %s.50, "pad": "%05000d"}' ${{ item }} 0 > "$SAYSO_JSON"; [ ${{ item }} != 2 ]"""
    after = script("after", "echo ${{ item.state }} >> states", needs=["each"], for_each="${{ steps.each.json }}")
    outputs = {"third": "${{ steps.each.json.2.json.half }}"}
    execution = launch(member, each([1, 2, 3], give, max_failed=1), after, outputs=outputs)
    work_until_idle()
    assert fresh(execution).outputs == {"third": "3.50"}
    assert (flow_folder(execution) / "states").read_text().split() == ["Succeeded", "Failed", "Succeeded"]


def test_no_more_are_queued_than_max_parallel_and_a_cancel_ends_them_all(member):
    execution = launch(member, each(range(9), max_parallel=5))
    first, *others = queued()
    assert (len(others), claim(first, "token")) == (4, True)
    cancel_execution(member, execution.name)
    assert (queued(), set(states()), claim(others[0], "late")) == ([], {"Cancelled"}, False)
    release(first, "token", Success())
    assert (fresh(first).state, first.lease_until, set(states())) == ("Cancelled", None, {"Cancelled"})


def test_failures_within_max_failed_are_retried_and_then_tolerated(member):
    execution = launch(member, each([1, 2, 3], "[ ${{ item }} != 2 ]", max_failed=1, retry={"max": 1}))
    work_until_idle()
    assert (fresh(execution).state, seen(execution)) == ("Succeeded", [1, 2, 3, 2])
    assert steps_of(execution)["each"].outputs == {"total": "3", "succeeded": "2", "failed": "1"}


@pytest.mark.parametrize(("hosts", "state"), [([1, 3], "Skipped"), ([1, 2], "Waiting")])
def test_a_check_of_which_an_item_failed_cannot_waive_an_approval(member, hosts, state):
    gate = approval(needs=["each"], when="steps.each.json.1.json.risky", optional=True)
    execution = launch(member, each(hosts, "[ ${{ item }} != 2 ]", max_failed=1), gate)
    work_until_idle()
    assert steps_of(fresh(execution))["ask"].state == state


def test_past_max_failed_no_item_starts_though_it_was_queued(member):
    execution = launch(member, each(range(1, 7), max_failed=1, max_parallel=4, retry={"max": 0}))
    runs = queued()[:3]
    assert all(claim(run, f"token-{run.item}") for run in runs)
    for run in runs[:2]:
        release(run, f"token-{run.item}", Failure("It broke."))
    assert (queued(), states()) == ([], ["Failed", "Failed", "Running", "Skipped", "Skipped", "Skipped"])
    release(runs[2], "token-3", Success())
    assert "2 of 6 items failed, so 3 did not start. Item 1 (1): It broke." in fresh(execution).reason
    retry_step(member, execution.name, "each")
    work_until_idle()
    assert (fresh(execution).state, sorted(seen(execution))) == ("Succeeded", [1, 2, 4, 5, 6])


def test_behind_an_approval_an_item_that_is_lost_does_not_run_again(member):
    step = each([1, 2], needs=["ask"])
    del step["retry"]
    execution = launch(member, approval(), step)
    decide(member)
    assert claim(queued()[0], "token")
    sweeper.recover()
    work_until_idle()
    assert (fresh(execution).state, states(), seen(execution)) == ("Failed", ["Failed", "Succeeded"], [2])


def test_items_run_side_by_side_on_approved_files_and_each_checks_them(member):
    write = script("write", "echo 1 > plan")
    execution = launch(member, write, approval(needs=["write"], files=["plan"]), each([1, 2, 3], needs=["ask"]))
    work_until_idle()
    decide(member)
    first, second, _ = queued()
    assert (claim(first, "one"), claim(second, "two")) == (True, True)
    (flow_folder(execution) / "plan").write_text("2")
    work_until_idle()
    assert "The file 'plan' has changed" in Item.objects.get(n=3).reason


@pytest.mark.parametrize("length", [20, 2000])
def test_an_items_queries_do_not_grow_with_the_list(member, length):
    launch(member, each(range(length)))
    run = queued()[0]
    claim(run, "token")
    with CaptureQueriesContext(connection) as queries:
        release(run, "token", Success())
    assert len(queries) <= 14
