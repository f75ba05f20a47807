"""Which flows a channel hears of, and how bursts, failures and recoveries become few messages."""

import json

import pytest

from executions.actions.channels import set_channel
from executions.actions.start import start_execution
from executions.notifications.outbox import Topic
from flows.base.errors import InvalidError
from flows.definitions.renaming import rename
from flows.definitions.versions import save_version
from tests.executions.by_hand import decide, launch, save, work_until_idle
from tests.support.flow_builders import approval, call, script


@pytest.fixture
def heard(hook, send_all):
    """The titles of the messages that arrive once that much time has passed."""

    def after(seconds=0):
        hook.received.clear()
        send_all(seconds=seconds)
        return [message["title"] for message in hook.received]

    return after


@pytest.fixture
def run(member, time_machine):
    save(member, script("a", "${{ inputs.program }}"), name="sync", inputs=[{"name": "program"}])

    def each(*programs):
        for program in programs:
            name = start_execution(member, "sync", {"program": program}).name
            work_until_idle()
        return name

    return each


def test_failures_together_are_one_message_and_so_are_those_of_the_next_minutes(run, heard, hook):
    run(*["false"] * 7)
    assert heard() == ["Failed: 7 executions of sync"]
    assert hook.received[0]["message"].endswith(
        "And 2 more.\n\nhttps://sayso.test/w/default/executions?flow=sync&state=Failed"
    )
    for _ in range(2):
        run("false")
        assert heard(60) == []
    assert heard(180) == ["Failed: 2 executions of sync"]


def test_a_recovery_is_told_once_and_a_flow_that_goes_back_and_forth_stays_quiet(run, heard, hook):
    run("true")
    assert heard() == []
    failed = run("false")
    assert heard() == [f"Failed: {failed}"]
    run("false", "true", "true")
    assert (heard(), "1 more had failed" in hook.received[0]["message"]) == (["Recovered: sync"], True)
    for program in ("false", "true", "false", "true"):
        run(program)
        assert heard() == []
    assert (heard(300), "has recovered since" in hook.received[0]["message"]) == (
        ["Failed: 2 executions of sync"],
        True,
    )
    run("true")
    assert heard(600) == []


def test_a_channel_hears_of_its_flows_their_children_and_its_labels(member, heard):
    save(member, call("sub", save(member, approval())), name="chosen")
    set_channel(member, "hook", None, list(Topic), ["chosen"], ["team=pay"])
    rename(member, "Flow", "chosen", "renamed")
    start_execution(member, "renamed", {})
    for team in ("pay", "web"):
        document = {"metadata": {"name": team, "labels": {"team": team}}, "spec": {"steps": [script("a", "false")]}}
        save_version(member, "Flow", json.dumps(document))
        start_execution(member, team, {})
    launch(member, approval())
    work_until_idle()
    assert sorted(title.partition("-")[0] for title in heard()) == ["Approval needed: flow", "Failed: pay"]
    for wrong in ({"flows": ["absent"]}, {"labels": ["team"]}):
        with pytest.raises(InvalidError):
            set_channel(member, "hook", None, [], **wrong)


def test_a_burst_of_requests_is_one_message_without_those_that_have_closed(member, heard, hook, send_after):
    launch(member, *(approval(f"ask{n}", target=f"<b>Order {n}?") for n in range(5)))
    send_after(seconds=0)
    decide(member, step="ask0")
    assert heard() == ["Approval needed: 4 requests"]
    text = hook.received[0]["message"]
    assert ("Order 0" in text, "Order 4" in text, "<b>" in text, text.endswith("/inbox")) == (False, True, False, True)
