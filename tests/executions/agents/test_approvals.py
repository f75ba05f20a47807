"""Tool calls that wait for people."""

import json
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from console.presenters import approvals as present
from console.presenters.executions import whole
from console.presenters.insights import insights
from console.schemas.insights import InsightsFilter
from executions.actions.control import cancel_execution
from executions.actions.decisions import Decision, decide_approval
from executions.agents.ledger import Ledger
from executions.coordinator import sweeper, tasks
from executions.engine.states import State
from executions.models import Approval, Attempt, Bookmark, Receipt
from executions.runtime import dispatch
from executions.runtime.dispatch import Task
from flows.base.errors import ConflictError, ForbiddenError
from flows.definitions.joining import is_ever_named
from flows.workspaces.accounts import add_user
from flows.workspaces.roles import Role
from tests.executions.agents.desk import Run
from tests.executions.by_hand import decide, fresh, launch, open_request, queued, run_attempt, save, work_until_idle
from tests.support.flow_builders import agent, approval, call, script
from tests.support.model_server import Reply, calls

GATED = {"tools": ["files", "shell"], "approve_tools": ["shell"]}


def append(word):
    return "shell", {"command": f"echo {word} >> done"}


def done(run):
    return (run.folder / "done").read_text().split() if (run.folder / "done").exists() else []


def after(monkeypatch, method, action):
    """Have something happen just after each of the ledger's commits of one kind."""
    original = getattr(Ledger, method)

    def followed(*arguments):
        original(*arguments)
        action()

    monkeypatch.setattr(Ledger, method, followed)


@pytest.fixture
def paused(desk):
    return desk.run(Reply(calls=[append("one")]), "Done.", **GATED)


def test_a_paused_attempt_holds_no_lease_and_shows_the_exact_call(desk):
    run = desk.run(calls("shell", command="echo 'é\u202e' > done"), **GATED)
    assert (fresh(run.execution).state, run.attempt.state, run.attempt.lease_until) == ("Waiting", "Waiting", None)
    shown = present.request(desk.member, run.requests[0])
    assert shown.tool_call.arguments == '{\n  "command": "echo \'é\\u202e\' > done"\n}'
    assert shown.tool_call.arguments in shown.target
    assert (shown.tool_call.run, shown.decisions) == (run.receipt.run, ["approve", "deny"])
    [consequence] = present.briefing(desk.member, run.requests[0]).consequences
    assert [detail.words[0][0].text for detail in consequence.details] == ["shell", shown.tool_call.arguments]


def test_several_calls_are_each_decided_and_run_in_order(desk):
    reply = Reply(
        calls=[("list_files", {}), append("one"), append("two"), ("read_file", {"path": "done"}), append("3")]
    )
    run = desk.run(reply, "Done.", **GATED)
    assert (len(run.requests), run.call_states) == (3, ["Succeeded"] + ["Pending"] * 4)
    run.decide()
    run.decide("deny", comment="Not that one.")
    assert (queued(), done(run)) == ([], [])
    run.decide()
    work_until_idle()
    assert (run.step.state, done(run), run.results[3]) == (State.SUCCEEDED, ["one", "3"], "one\n")
    assert "denied this call, so it was not run. They said: Not that one." in desk.last_told
    decided = [(each.approved_by, each.denied_by) for each in run.receipt.tool_calls[:3]]
    assert (decided, Bookmark.objects.exists()) == ([(None, None), ("owner", None), (None, "owner")], False)


def test_an_approval_covers_one_call_however_often_the_message_comes(desk):
    run = desk.run(Reply(calls=[append("one")]), **GATED)
    started_at = run.attempt.started_at
    run.decide()
    for _ in range(3):
        run_attempt(run.attempt.pk)
    assert (done(run), len(run.requests), run.attempt.started_at) == (["one"], 1, started_at)


def test_only_the_agents_approvers_decide(desk):
    editor = add_user("editor", "default", Role.EDITOR)
    run = desk.run(Reply(calls=[append("one")]), approvers=["role:admin", "user:on-call"], **GATED)
    with pytest.raises(ForbiddenError):
        decide_approval(editor, run.requests[0].name, Decision("approve"))
    assert is_ever_named(desk.member.workspace, "on-call")


@pytest.mark.parametrize("is_approved", [False, True])
def test_a_cancel_withdraws_the_call(desk, paused, is_approved):
    if is_approved:
        paused.decide()
    cancel_execution(desk.member, paused.execution.name)
    run_attempt(paused.attempt.pk)
    assert (done(paused), paused.requests, paused.call_states) == ([], [], ["Cancelled"])
    assert paused.receipt.digest


@pytest.mark.parametrize("spec", [GATED, {"tools": ["shell"]}], ids=["gated", "free"])
def test_nothing_begins_after_a_cancel_that_the_worker_has_not_heard_of(desk, monkeypatch, spec):
    run = desk.start(Reply(calls=[append("one")]), **spec)
    after(monkeypatch, "settle", lambda: cancel_execution(desk.member, run.execution.name))
    work_until_idle()
    assert (done(run), Approval.objects.exists(), run.call_states) == ([], False, ["Cancelled"])
    assert (run.receipt.state, run.attempt.lease_until, bool(run.receipt.digest)) == ("Cancelled", None, True)


def test_a_childs_call_does_not_run_once_its_parent_is_cancelled(desk):
    desk.model.script(Reply(calls=[append("one")]))
    parent = launch(desk.member, call("sub", save(desk.member, agent("a", desk.save_agent(**GATED)))))
    work_until_idle()
    child = Run(desk.member, parent.attempts.get().children.get())
    assert fresh(parent).state == "Waiting"
    child.decide()
    cancel_execution(desk.member, parent.name)
    run_attempt(child.attempt.pk)
    assert (done(child), child.step.state) == ([], State.CANCELLED)


def test_a_worker_that_was_given_up_changes_nothing_and_its_call_is_asked_again(desk, monkeypatch):
    run = desk.run(Reply(calls=[append("one")]), step={"retry": {"max": 1}}, **GATED)
    run.decide()
    with monkeypatch.context() as patch:
        after(patch, "start_call", sweeper.recover)
        run_attempt(run.attempt.pk)
    lost = run.execution.attempts.get(n=1).receipt
    assert ([each.state for each in lost.tool_calls.all()], lost.requests, bool(lost.digest)) == (
        ["Interrupted"],
        1,
        True,
    )
    work_until_idle()
    assert (done(run), run.attempt.n, len(run.requests)) == (["one"], 2, 1)


def test_the_sweeper_resumes_a_run_whose_message_was_lost(paused, monkeypatch, django_capture_on_commit_callbacks):
    paused.decide()
    messages = []
    monkeypatch.setattr(dispatch, "senders", [lambda *message: messages.append(message)])
    with time_machine.travel(timezone.now() + sweeper.PATIENCE), django_capture_on_commit_callbacks(execute=True):
        sweeper.sweep()
    assert messages == [(Task.RUN_ATTEMPT, paused.attempt.pk)]


def test_a_call_expires_after_a_day_and_the_wait_is_not_timed(desk):
    run = desk.run(Reply(calls=[append("one"), append("two")]), "Done.", step={"timeout_seconds": 60}, **GATED)
    run.decide()
    assert fresh(run.execution).due_at == run.requests[0].expires_at
    with time_machine.travel(timezone.now() + timedelta(days=1)):
        with pytest.raises(ConflictError, match="expired"):
            run.decide()
        tasks.wake_execution(run.execution.pk)
        work_until_idle()
    assert (run.step.state, run.call_states, done(run)) == (State.SUCCEEDED, ["Succeeded", "Expired"], ["one"])
    assert "Nobody decided" in desk.last_told


def test_time_run_before_a_pause_counts(desk):
    run = desk.run(Reply(calls=[append("one")]), Reply(ending="hang"), step={"timeout_seconds": 3600}, **GATED)
    Bookmark.objects.update(seconds_run=3599.9)
    run.decide()
    work_until_idle()
    assert run.step.reason == "Timed out after 1 hour."


def test_a_restart_withdraws_the_call(desk):
    before = [script("draft"), approval(needs=["draft"], restart_from="draft")]
    run = desk.run(Reply(calls=[append("one")]), before=before, step={"needs": ["draft"]}, **GATED)
    first = open_request("a")
    decide(desk.member, "request_changes", comment="Again.")
    work_until_idle()
    assert (fresh(first).state, open_request("a").attempt.n, done(run)) == ("Cancelled", 2, [])


def test_an_agent_may_change_an_approved_file_before_it_pauses(desk):
    before = [script("plan", "echo old > plan"), approval(needs=["plan"], files=["plan"])]
    reply = Reply(calls=[("write_file", {"path": "plan", "content": "new"}), append("one")])
    run = desk.run(reply, "Done.", before=before, step={"needs": ["ask"]}, budget={"usd": 2}, **GATED)
    [ahead] = present.briefing(desk.member, open_request()).consequences
    facts = {detail.label: detail.words[0][0].text for detail in ahead.details}
    assert facts.items() >= {"Model": "local/small", "Asks before": "shell", "Budget": "50 requests, $2"}.items()
    for _ in range(2):
        run.decide()
        work_until_idle()
    assert run.step.state is State.SUCCEEDED


def test_nothing_else_may_while_it_waits(desk):
    before = [script("plan", "echo old > plan"), approval(needs=["plan"], files=["plan"])]
    run = desk.run(Reply(calls=[append("one")]), "Done.", before=before, step={"needs": ["ask"]}, **GATED)
    run.decide()
    work_until_idle()
    (run.folder / "plan").write_text("new")
    run.decide()
    work_until_idle()
    assert ("'plan' has changed" in run.step.reason, done(run)) == (True, [])


def test_a_run_whose_provider_has_gone_fails_without_making_the_call(desk, paused):
    desk.member.workspace.providers.all().delete()
    paused.decide()
    work_until_idle()
    assert ("no provider 'local'" in paused.step.reason, done(paused)) == (True, [])


def test_what_runs_is_what_was_shown_when_a_key_is_repeated(desk):
    run = desk.run(Reply(calls=[("shell", '{"command": "echo a > done", "command": "echo b > done"}')]), "Ok.", **GATED)
    assert json.loads(run.requests[0].tool_call.arguments) == {"command": "echo b > done"}
    run.decide()
    work_until_idle()
    assert (done(run), Attempt.objects.count()) == (["b"], 1)


EACH = {"for_each": "[1, 2]", "input": "Do ${{ item }}."}


def test_each_item_of_an_agent_asks_for_itself_and_has_its_own_receipt_and_answer(desk):
    replies = Reply(calls=[append("one")]), Reply(calls=[append("two")]), "First.", "Second."
    run = desk.run(*replies, step=EACH, budget={"requests": 2}, **GATED)
    assert (fresh(run.execution).state, len(run.requests)) == ("Waiting", 2)
    run.decide()
    work_until_idle()
    assert (fresh(run.execution).state, done(run)) == ("Waiting", ["one"])
    run.decide("deny")
    work_until_idle()
    assert (fresh(run.execution).state, done(run)) == ("Succeeded", ["one"])
    assert [(run.folder / f"a/{n}/answer.md").read_text() for n in (1, 2)] == ["First.", "Second."]
    assert (Receipt.objects.exclude(digest="").count(), whole(run.execution.pk).steps["a"].usage.requests) == (2, 4)


def test_the_waits_of_an_agents_items_run_out(desk):
    run = desk.run(Reply(calls=[append("one")]), Reply(calls=[append("two")]), "Done.", step=EACH, **GATED)
    for request in run.requests:
        assert fresh(run.execution).due_at == request.expires_at
        with time_machine.travel(request.expires_at, tick=False):
            tasks.wake_execution(run.execution.pk)
            work_until_idle()
        assert fresh(request).state == "Expired"
    assert (fresh(run.execution).state, done(run)) == ("Succeeded", [])


def test_the_wait_for_a_person_does_not_make_the_step_slow_in_insights(desk, member, time_machine):
    run = desk.run(Reply(calls=[("list_files", {"path": "."})] * 2), "Done.", approve_tools=["files"])
    time_machine.move_to(timezone.now() + timedelta(hours=1))
    run.decide()
    run.decide()
    work_until_idle()
    found = insights(member.workspace, InsightsFilter(until=timezone.now() + timedelta(hours=1)))
    [step] = found.slowest_steps
    assert (0 < step.longest_seconds < 1800, found.waiting.count) == (True, 2)
