import json
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from executions.actions.backtest import backtest
from executions.actions.control import cancel_execution, send_event
from executions.actions.deletion import delete_execution
from executions.actions.keyed_events import delete_event, delete_expired_events, send_keyed_event
from executions.actions.start import start_execution
from executions.coordinator import tasks
from executions.coordinator.sweeper import sweep
from executions.models import Execution, KeyedEvent, KeyedWait, Taking
from executions.runtime import dispatch
from executions.simulation.rehearsal.playing import rehearse
from executions.simulation.rehearsal.reading import case_from
from executions.store.creation import AlreadyStartedError
from flows.base.errors import ConflictError, InvalidError, TooOftenError
from flows.workspaces.accounts import add_user
from flows.workspaces.roles import Role
from tests.executions.by_hand import deliver_wakeups, fresh, launch, save, work_until_idle
from tests.support.flow_builders import approval, call, compile_flow, event, script

ORDER = "${{ inputs.order }}"
INPUTS = [{"name": "order"}]
WAIT = event(name="paid", key=ORDER)


def send(member, key="A", idempotency_key="", **data):
    return send_keyed_event(member, "paid", key, json.dumps(data, separators=(",", ":")), idempotency_key)


def got(execution, step="wait"):
    state = fresh(execution).steps[step]
    return state.get("outputs", {}) if state["state"] == "Succeeded" else state["state"]


def move_clock(monkeypatch, **time):
    later = timezone.now() + timedelta(**time)
    monkeypatch.setattr(timezone, "now", lambda: later)


@pytest.fixture
def start(member):
    flow = save(member, WAIT, inputs=INPUTS)
    return lambda order="A": start_execution(member, flow, {"order": order})


def test_in_each_flow_the_oldest_waiting_step_takes_an_event_once(member, start):
    other, first, second = start("B"), start(), start()
    elsewhere = launch(member, event(name="paid", key="A"))
    stranger = launch(add_user("stranger", "other", Role.ADMIN), event(name="paid", key="A"))
    send(member, n=1)
    assert list(map(got, (other, first, second, elsewhere, stranger))) == [
        "Waiting",
        {"n": "1"},
        "Waiting",
        {"n": "1"},
        "Waiting",
    ]
    send(member, n=2)
    assert (got(second), got(start())) == ({"n": "2"}, "Waiting")


@pytest.mark.parametrize(("limit", "value"), [("MOST_UNTAKEN", 2), ("MOST_UNTAKEN_BYTES", 14)])
def test_a_full_workspace_takes_only_the_events_that_steps_wait_for(member, start, monkeypatch, limit, value):
    monkeypatch.setattr(f"executions.actions.keyed_events.{limit}", value)
    waiting = start("W")
    send(member, "A", n=1), send(member, "B", n=2)
    with pytest.raises(TooOftenError, match="no room"):
        send(member, "C", n=3)
    send(add_user("stranger", "other", Role.ADMIN), "C", n=3)
    send(member, "W", n=4)
    assert (got(waiting), got(start("A"))) == ({"n": "4"}, {"n": "1"})
    send(member, "C", n=5)
    assert got(start("C")) == {"n": "5"}


def test_early_events_are_taken_in_order_also_after_their_taker_is_deleted(member, start):
    send(member, n=1), send(member, n=2)
    first = start()
    assert got(first) == {"n": "1"}
    delete_execution(member, first.name)
    assert (got(start()), got(start())) == ({"n": "2"}, "Waiting")
    assert got(launch(member, event(name="paid", key="A"))) == {"n": "1"}


def test_an_early_event_is_kept_for_seven_days(member, start, monkeypatch):
    send(member, "A"), send(member, "B")
    move_clock(monkeypatch, days=6, hours=23)
    delete_expired_events()
    assert got(start("A")) == {}
    move_clock(monkeypatch, hours=1)
    assert got(start("B")) == "Waiting"
    delete_expired_events()
    assert not KeyedEvent.objects.exists()


def test_a_wait_that_is_over_takes_nothing(member, monkeypatch):
    flow = save(member, WAIT | {"timeout_seconds": 60}, inputs=INPUTS)
    cancelled, late = (start_execution(member, flow, {"order": "A"}) for _ in range(2))
    cancel_execution(member, cancelled.name)
    move_clock(monkeypatch, seconds=30)
    in_time = start_execution(member, flow, {"order": "A"})
    move_clock(monkeypatch, seconds=31)
    send(member)
    assert (got(late), got(in_time), KeyedWait.objects.count()) == ("Failed", {}, 0)


def test_an_event_that_is_sent_to_the_execution_leaves_the_one_by_key_alone(member):
    execution = launch(member, event("first"), event(name="paid", key="A", needs=["first"]))
    send(member, n=1)
    send_event(member, execution.name, "paid", {"n": "direct"})
    send_event(member, execution.name, "go", {})
    assert (got(execution), Taking.objects.count()) == ({"n": "direct"}, 0)


def test_each_round_takes_an_event_of_its_own(member):
    for n in range(3):
        send(member, n=n)
    execution = launch(member, event(name="paid", key="A", repeat={"until": "steps.wait.outputs.n == 1", "max": 5}))
    assert (got(execution), Taking.objects.count()) == ({"n": "1"}, 2)


@pytest.mark.parametrize("is_early", [False, True])
def test_a_large_event_is_read_as_json(member, is_early):
    outputs = {"sku": "${{ steps.wait.json.Lines.0.sku }}", "id": "${{ steps.wait.outputs.id }}"}
    acts = [
        lambda: launch(member, event(name="paid", key="A"), outputs=outputs),
        lambda: send(member, id=7, pad="x" * 50_000, Lines=[{"sku": "A-1"}]),
    ]
    for act in reversed(acts) if is_early else acts:
        act()
    assert Execution.objects.get().outputs == {"sku": "A-1", "id": "7"}


def test_a_send_that_is_cut_off_leaves_nothing_and_a_repeat_sends_once(member, start, at):
    first, second = start(), start()

    def crash():
        raise OperationalError

    at("keyed event: matched", crash)
    with pytest.raises(OperationalError):
        send(member, idempotency_key="k")
    assert (got(first), KeyedEvent.objects.count()) == ("Waiting", 0)
    at("keyed event: matched", lambda: None)
    assert send(member, idempotency_key="k") == send(member, idempotency_key="k")
    assert (got(first), got(second)) == ({}, "Waiting")
    with pytest.raises(ConflictError):
        send(member, "B", idempotency_key="k")


def test_the_sweeper_makes_up_for_a_wait_and_an_event_that_missed_each_other(
    member, start, monkeypatch, django_capture_on_commit_callbacks
):
    execution, now = start(), timezone.now()
    member.workspace.keyed_events.create(
        size=2, name="paid", key="A", body="{}", at=now, expires_at=now + timedelta(days=1)
    )
    sent = []
    monkeypatch.setattr(dispatch, "senders", [lambda *message: sent.append(message)])
    with django_capture_on_commit_callbacks(execute=True):
        sweep()
    [(task, wait_id)] = sent
    assert task is dispatch.Task.MATCH_WAIT
    tasks.match_wait(wait_id)
    assert got(execution) == {}


def test_a_deleted_event_is_not_taken(member, start):
    delete_event(member, "paid", send(member).pk)
    assert got(start()) == "Waiting"


@pytest.mark.parametrize(("key", "cause"), [(" ", "is empty"), ("x" * 257, "over the limit"), ("a\nb", "line break")])
def test_a_key_that_cannot_be_used_says_why(member, start, key, cause):
    assert cause in start(key).reason
    with pytest.raises(InvalidError, match=cause):
        send(member, key)
    with pytest.raises(InvalidError, match=cause):
        start_execution(member, save(member, approval(), inputs=INPUTS, unique_key=ORDER), {"order": key})


def test_a_backtest_and_a_rehearsal_follow_keys(member):
    flow = save(member, WAIT, inputs=INPUTS, name="ship")
    for _ in range(2):
        send(member, n=1)
        start_execution(member, flow, {"order": "A"})

    def counts(wait, **spec):
        result = backtest(member, flow, compile_flow(wait, inputs=INPUTS, name="ship", **spec), 10)
        return result.same, result.different, result.unknown

    assert counts(WAIT) == (2, 0, 0)
    assert counts(WAIT | {"key": f"x{ORDER}"}) == (0, 0, 2)
    assert counts(WAIT, unique_key=ORDER) == (1, 1, 0)
    plan = compile_flow(WAIT, event("other", "paid", key="B"), inputs=INPUTS)
    steps = rehearse(plan, case_from({"inputs": {"order": "A"}, "steps": {"other": {"result": "timeout"}}}, plan)).steps
    assert (steps["wait"].state, steps["other"].state) == ("Succeeded", "Waiting")


def test_a_unique_key_holds_across_versions_and_spellings_until_its_execution_is_deleted(member, client):
    spec = {"inputs": [{"name": "order", "type": "integer"}], "unique_key": ORDER, "name": "ship"}
    first = start_execution(member, save(member, approval(), **spec), {"order": "7"})
    cancel_execution(member, first.name)
    save(member, approval("other"), **spec)
    client.force_login(member.user)
    body = {"flow": "ship", "inputs": {"order": "007"}}
    again = client.post("/api/v1/workspaces/default/flow-executions", body, "application/json").json()
    assert (again["metadata"]["name"], again["already_started"], Execution.objects.count()) == (first.name, True, 1)
    delete_execution(member, first.name)
    assert start_execution(member, "ship", {"order": "7"}).name != first.name


def test_a_child_keeps_its_key_through_retries_and_no_other_gets_it(member, settings):
    settings.SANDBOX = "off"
    flaky = script("a", "false", retry={"max": 1})
    child = save(member, flaky, inputs=INPUTS, unique_key=ORDER)
    parent = launch(member, call("go", child, inputs={"order": "A"}, retry={"max": 1}))
    work_until_idle()
    assert fresh(parent).attempts.filter(children__isnull=False).count() == 2
    other = launch(member, call("go", child, inputs={"order": "A"}))
    deliver_wakeups()
    assert "already has the key 'A'" in fresh(other).reason
    with pytest.raises(AlreadyStartedError):
        start_execution(member, child, {"order": "A"})
