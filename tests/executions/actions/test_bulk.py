"""Acting on many executions, and backfills."""

from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from executions.actions.asks import Ask, ask
from executions.actions.bulk import proposals
from executions.actions.bulk.working import work_through
from executions.actions.control import retry_what_failed
from executions.actions.start import start_execution
from executions.content.members import member_holding
from executions.coordinator.sweeper import sweep
from executions.files.backup_lock import backing_up
from executions.files.uploads import from_members
from executions.models import BulkAction, BulkTarget, Execution
from executions.runtime import dispatch
from flows.workspaces.accounts import add_user
from flows.workspaces.members import set_role
from flows.workspaces.models import AuditEntry
from flows.workspaces.roles import Role
from flows.workspaces.tokens import issue_token, revoke_token
from tests.executions.by_hand import decide, fresh, launch, open_request, save, work_until_idle
from tests.executions.worker.contracts.running import run
from tests.support.contract_builders import shell
from tests.support.flow_builders import approval, call, script

FAILS = script("a", "false", retry={"max": 0})


@pytest.fixture
def kim(member):
    return add_user("kim", "default", Role.EDITOR)


@pytest.fixture
def propose(send, member):
    return lambda kind, by=member, **wanted: send("POST", "/bulk-actions", {"kind": kind, "filter": wanted}, by=by)


@pytest.fixture
def finish(send, member):
    """Confirms an action and works through it. Returns each target's outcome and reason, oldest first."""

    def finish(action, by=member):
        send("POST", f"/bulk-actions/{action['id']}/confirm", by=by)
        work_through(action["id"])
        targets = send("GET", f"/bulk-actions/{action['id']}/targets")["items"]
        return [f"{each['outcome']} {each['reason']}".strip() for each in reversed(targets)]

    return finish


def waiting(member, count):
    flow = save(member, approval(), inputs=[{"name": "n"}])
    return [start_execution(member, flow, {"n": str(n)}) for n in range(count)]


def states(executions):
    return [fresh(each).state for each in executions]


def test_the_set_is_fixed_when_it_is_counted_and_holds_no_ask(member, propose, finish, send):
    early, request = waiting(member, 2), ask(member, Ask("May I?", {}, {}, {}, {}))
    action = propose("cancel")
    late = waiting(member, 1)
    work_through(action["id"])
    assert (action["total"], states(early), send("GET", "/bulk-actions")["items"]) == (2, ["Waiting"] * 2, [])

    assert finish(action) == ["done", "done"]
    assert (states(early + late), fresh(request).state) == (["Cancelled", "Cancelled", "Waiting"], "Pending")
    assert send("GET", f"/bulk-actions/{action['id']}")["state"] == "finished"
    audited = AuditEntry.objects.filter(action__in=("bulk.start", "execution.cancel"), actor="owner")
    assert audited.count() == 3


def test_a_retry_asks_again_for_an_approval_that_its_person_could_not_give(member, kim, propose, finish):
    execution = launch(member, approval(approvers=["role:admin"]), FAILS | {"needs": ["ask"]})
    decide(member)
    work_until_idle()
    assert finish(propose("retry", kim), kim) == ["done"]
    work_until_idle()
    assert (open_request().attempt.n, execution.attempts.filter(step="a").count()) == (2, 1)


@pytest.mark.parametrize("kind", ["retry", "run_again", "delete"])
def test_children_and_what_has_run_again_since_are_left_alone(member, propose, finish, kind):
    flow = save(member, call("child", save(member, FAILS), retry={"max": 0}))
    first, _ = (start_execution(member, flow, {}) for _ in range(2))
    work_until_idle()
    action = propose(kind, state="Failed")
    retry_what_failed(member, first.name)
    work_until_idle()
    assert finish(action) == [f"refused {first.name} has run again since.", "done"]
    assert Execution.objects.filter(depth=0).count() == {"retry": 2, "run_again": 3, "delete": 1}[kind]


def test_a_crash_repeats_nothing_and_the_sweeper_takes_it_up(
    member, kim, propose, finish, at, monkeypatch, django_capture_on_commit_callbacks
):
    waiting(member, 3)
    finish(propose("cancel"))
    action, calls = propose("run_again", kim), []

    def crash_at_the_second():
        calls.append(None)
        if len(calls) == 2:
            raise OperationalError

    at("bulk action: acted", crash_at_the_second)
    with pytest.raises(OperationalError):
        finish(action, kim)
    monkeypatch.setattr(
        dispatch, "senders", [lambda task, id: task is dispatch.Task.RUN_BULK_ACTION and work_through(id)]
    )
    with django_capture_on_commit_callbacks(execute=True):
        sweep()
    again = Execution.objects.filter(started_by=kim.user).order_by("pk")
    assert [each.inputs["n"] for each in again] == ["0", "1", "2"]


@pytest.mark.parametrize("cause", ["stop", "role", "token"])
def test_it_ends_when_it_is_stopped_or_its_person_loses_standing(member, kim, propose, at, cause):
    executions, action = waiting(member, 3), propose("cancel", kim)
    kim.token, _ = issue_token(kim.user, "laptop")
    ends = {
        "stop": lambda: proposals.stop(member, action["id"]),
        "role": lambda: set_role(member.workspace, kim.user, Role.VIEWER, by=None),
        "token": lambda: revoke_token(kim.user, kim.token.pk, by=kim.user),
    }
    at("bulk action: acted", ends[cause])
    proposals.confirm(kim, action["id"])
    work_through(action["id"])
    assert states(executions) == ["Cancelled", "Waiting", "Waiting"]
    assert BulkAction.objects.values_list("state", "done").get() == ("stopped", 1)


def test_a_deletion_waits_for_a_backup(member, propose, finish):
    waiting(member, 1)
    finish(propose("cancel"))
    action = propose("delete")
    with backing_up():
        assert finish(action) == ["pending"]
    assert (finish(action), Execution.objects.count()) == (["done"], 0)


def test_what_is_refused(member, kim, propose, send, monkeypatch):
    waiting(member, 2)
    assert "admin role" in send("POST", "/bulk-actions", {"kind": "delete", "filter": {}}, by=kim, status=403)
    assert "flwo" in send("POST", "/bulk-actions", {"kind": "cancel", "filter": {"flwo": "x"}}, status=422)
    confirm = f"/bulk-actions/{propose('cancel')['id']}/confirm"
    assert "Only owner" in send("POST", confirm, by=kim, status=403)
    BulkAction.objects.update(created_at=timezone.now() - timedelta(hours=2))
    assert "Propose it again" in send("POST", confirm, status=409)
    proposals.delete_old_bulk_actions()
    assert not BulkTarget.objects.exists()
    monkeypatch.setattr(proposals, "MOST_TARGETS", 1)
    assert "Narrow the filter" in send("POST", "/bulk-actions", {"kind": "cancel", "filter": {}}, status=422)


def test_a_backfill_starts_past_times_in_turn_and_each_once(member, kim, send, finish):
    step = approval(target="For ${{ execution.scheduled_at }}?")
    path = f"/flows/{save(member, step, triggers=[{'cron': '0 3 * * *'}])}/backfills"
    period = {"since": "2024-02-28T03:00:00Z", "until": "2024-03-02T03:00:00Z"}
    action, rival = (send("POST", path, period, by=kim) for _ in range(2))
    for done, day in enumerate(["02-28", "02-29", "03-01"], 1):
        assert finish(action, kim).count("done") == done
        assert (open_request().target, open_request().attempt.execution.starter) == (
            f"For 2024-{day}T03:00:00Z?",
            "kim",
        )
        decide(member)
    assert ["meanwhile" in each for each in finish(rival, kim)] == [True] * 3
    assert [send("POST", path, period | {"again": again})["total"] for again in (False, True)] == [0, 3]
    assert "more than 1,000 times" in send("POST", path, {"since": "2001-01-01T00:00:00Z"}, status=422)
    assert "past times" in send("POST", path, {"since": "2999-01-01T00:00:00Z"}, status=422)


def test_running_again_takes_the_same_files(member, propose, finish):
    file = from_members("file", "notes.txt", [member_holding(b"Some notes.")])
    copies = shell('cp "$1" kept', takes={"notes": "$notes"})
    earlier = run(member, {"a": copies}, inputs={"notes": {"accepts": ["file"]}}, given={"notes": file})
    assert finish(propose("run_again")) == ["done"]
    again = Execution.objects.exclude(pk=earlier.pk).get()
    given = [list(each.artifacts.filter(attempt=None).values_list("key", "digest")) for each in (earlier, again)]
    work_until_idle()
    assert (given[0] == given[1] != [], fresh(again).state) == (True, "Succeeded")
