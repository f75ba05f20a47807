"""What a paused webhook holds, and what becomes of triggers when their starter leaves."""

from datetime import timedelta

import pytest

from executions.actions.access import waiting_for
from executions.actions.backtest import backtest
from executions.actions.channels import set_channel
from executions.actions.control import cancel_execution, send_event
from executions.coordinator import tasks
from executions.coordinator.sweeper import recover, sweep
from executions.models import Attempt, Delivery, Execution, QueueEntry
from executions.notifications.outbox import Topic
from executions.triggers import webhooks
from executions.triggers.firing import fire
from executions.triggers.pausing import RELEASED_AT_ONCE, held_by, pause, resume, take_over_all
from flows.base.errors import ForbiddenError
from flows.base.write import write
from flows.compiled import plan_of
from flows.models import Trigger
from flows.workspaces.accounts import add_user, create_service_account
from flows.workspaces.disabling import disable_member, enable_member
from flows.workspaces.members import assign_role, remove_member
from flows.workspaces.models import Member
from flows.workspaces.roles import Role
from tests.executions.by_hand import decide, fresh, save, work_until_idle
from tests.support.flow_builders import approval, call, event, script


def push():
    return Trigger.objects.get(name="push")


def states():
    return list(Execution.objects.order_by("pk").values_list("state", flat=True))


def demote(admin, name):
    assign_role(admin, name, Role.VIEWER)


@pytest.fixture
def author(member):
    return add_user("author", "default", Role.EDITOR)


@pytest.fixture
def alerts(member):
    set_channel(member, "alerts", "json://127.0.0.1/unsent", [Topic.EXECUTION_FAILED])


def test_a_held_delivery_starts_nothing_and_its_time_counts_from_its_release(member, hook, time_machine):
    time_machine.move_to("2026-01-01", tick=False)
    deliver = hook(event("paid", "paid"), script("a", needs=["paid"]), spec={"timeout_seconds": 60})
    pause(member, "deploy", push().pk)
    answer = deliver()
    held = Execution.objects.get(name=answer.json()["execution"])
    assert (answer.status_code, answer.json()["outcome"]) == (202, "held")

    send_event(member, held.name, "paid", {})
    time_machine.shift(timedelta(days=1))
    recover()
    sweep()
    tasks.wake_execution(held.pk)
    assert (fresh(held).state, held.reason, held.deadline) == ("Pending", "Held: the webhook 'push' is paused.", None)
    assert not Attempt.objects.exists()

    resume(member, "deploy", push().pk)
    work_until_idle()
    assert states() == ["Succeeded"]
    assert deliver().json()["outcome"] == "started"


def test_a_pause_holds_only_what_would_have_started(member, hook):
    deliver = hook(when="body.action != 'closed'", value="${{ body.text }}")
    pause(member, "deploy", push().pk)
    once = {"Idempotency-Key": "1"}
    answers = [deliver({"action": "closed"}), deliver(b"{oops"), deliver(headers=once), deliver(headers=once)]
    assert [answer.json()["outcome"] for answer in answers] == ["skipped", "failed", "held", "skipped"]
    assert deliver(path="default/deploy/other").json()["outcome"] == "started"
    assert held_by(push()).count() == 1


def test_held_deliveries_join_the_queue_in_order_and_only_on_release(member, hook):
    deliver = hook(spec={"concurrency": {"limit": 1}})
    pause(member, "deploy", push().pk)
    names = [deliver().json()["execution"] for _ in range(RELEASED_AT_ONCE + 3)]
    cancel_execution(member, names.pop(1))
    assert not QueueEntry.objects.exists()

    resume(member, "deploy", push().pk)
    names.append(deliver().json()["execution"])
    assert list(QueueEntry.objects.order_by("pk").values_list("execution__name", flat=True)) == names
    tasks.admit_next(Execution.objects.get(name=names[0]).pk)
    assert states() == ["Waiting", "Cancelled", *["Pending"] * (RELEASED_AT_ONCE + 2)]


def test_resuming_can_cancel_what_was_held(member, hook):
    deliver = hook(script("a"), script("tidy", needs=["a"], run_on="always"))
    pause(member, "deploy", push().pk)
    deliver()
    assert resume(member, "deploy", push().pk, "cancel").paused_by is None
    assert states() == ["Cancelled"]
    assert not Attempt.objects.exists()


def test_a_full_hold_is_announced_and_refuses_more(member, hook, alerts, monkeypatch):
    monkeypatch.setattr(webhooks, "MOST_HELD", 2)
    deliver = hook(when="body.action != 'closed'")
    pause(member, "deploy", push().pk)
    answers = [deliver(), deliver(), deliver(), deliver({"action": "closed"})]
    assert [answer.status_code for answer in answers] == [202, 202, 429, 200]
    assert "holds 2 deliveries" in answers[2].json()["detail"]
    assert "holds 2 deliveries" in Delivery.objects.get().body


def test_a_removed_webhook_keeps_its_deliveries_and_its_pause(member, hook):
    deliver = hook()
    trigger = pause(member, "deploy", push().pk)
    deliver()
    save(member, script("a"), name="deploy")
    assert (deliver().status_code, states()) == (401, ["Pending"])

    resume(member, "deploy", trigger.pk)
    assert states() == ["Waiting"]
    assert hook(value="changed")().json()["outcome"] == "held"


@pytest.mark.parametrize("choice", ["run", "cancel"])
def test_what_was_held_replays_as_it_went(member, hook, time_machine, choice):
    time_machine.move_to("2026-01-01", tick=False)
    deliver = hook(script("a"), spec={"timeout_seconds": 60})
    trigger = pause(member, "deploy", push().pk)
    deliver()
    time_machine.shift(timedelta(days=1))
    resume(member, "deploy", trigger.pk, choice)
    work_until_idle()
    assert backtest(member, "deploy", plan_of(trigger.version_id), 10).same == 1


@pytest.mark.parametrize("leave", [disable_member, remove_member, demote])
def test_the_triggers_of_someone_who_left_wait_for_a_new_starter(member, author, hook, alerts, leave):
    deliver = hook(by=author)
    save(author, script("a"), name="report", triggers=[{"cron": "@daily"}])
    leave(member, "author")

    assert not Trigger.objects.filter(due_at__isnull=False).exists()
    assert deliver().json()["outcome"] == "held"
    message = Delivery.objects.get()
    assert message.title == "Triggers paused: author is no longer an editor"
    assert all(f"/flows/{flow}/triggers" in message.body for flow in ("deploy", "report"))

    resume(member, "deploy", push().pk)
    deliver()
    assert set(Execution.objects.values_list("started_by", "starter")) == {(member.user_id, member.user.username)}


def test_neither_a_return_nor_a_save_resumes_them(member, author, hook):
    hook(by=author)
    disable_member(member, "author")
    enable_member(member, "author")
    assert hook(value="changed")().json()["outcome"] == "held"


def test_a_promotion_pauses_nothing_and_a_service_account_leaves_like_a_person(member, author, hook):
    hook(by=author)
    assign_role(member, "author", Role.ADMIN)
    assert push().paused_by is None
    hook(by=create_service_account(member, "ci", Role.EDITOR), value="changed")
    remove_member(member, "author")
    assert push().paused_by is None
    remove_member(member, "default:ci")
    assert push().orphaned


def test_taking_over_at_once_pauses_and_resumes_nothing(member, author, hook, alerts):
    deliver = hook(by=author)
    other = pause(author, "deploy", Trigger.objects.get(name="other").pk)
    with write():
        take_over_all(member, author.user)
        remove_member(member, "author")
    assert deliver().json()["outcome"] == "started"
    assert (Execution.objects.get().started_by, fresh(other).paused_by) == (member.user, author.user)
    assert not Delivery.objects.exists()


def test_a_trigger_never_fires_for_someone_who_left_unnoticed(author, alerts, time_machine):
    save(author, script("a"), triggers=[{"cron": "@daily"}])
    Member.objects.filter(pk=author.pk).delete()
    trigger = Trigger.objects.get()
    time_machine.move_to(trigger.due_at)
    fire(trigger.pk)
    assert (fresh(trigger).orphaned, states(), Delivery.objects.count()) == (True, [], 1)


@pytest.mark.parametrize("in_child", [False, True])
def test_a_takeover_lets_neither_the_author_nor_the_new_starter_approve(member, author, hook, in_child):
    third = add_user("third", "default", Role.VIEWER)
    ask = approval(self_approval=False, approvers=["role:viewer"])
    deliver = hook(call("child", save(member, ask)) if in_child else ask, by=author)
    demote(member, "author")
    deliver()
    resume(member, "deploy", push().pk)
    work_until_idle()

    for barred in (fresh(author), member):
        assert waiting_for(barred, 10) == []
        with pytest.raises(ForbiddenError, match="someone else"):
            decide(barred)
    assert len(waiting_for(third, 10)) == 1
    decide(third)


def test_resuming_an_ordinary_pause_leaves_the_starter(member, author, hook):
    deliver = hook(by=author)
    pause(author, "deploy", push().pk)
    deliver()
    resume(member, "deploy", push().pk)
    assert Execution.objects.get().started_by == author.user
