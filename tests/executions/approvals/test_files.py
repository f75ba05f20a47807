"""An approval is for the files that were shown."""

import pytest

from executions.actions.control import retry_step, send_event
from executions.approvals import attachments
from executions.engine.result import Success
from executions.files.paths import flow_folder
from executions.models import Approval, Execution
from flows.base.errors import ConflictError
from tests.executions.by_hand import (
    claim,
    decide,
    fresh,
    launch,
    open_request,
    release,
    run_attempt,
    save,
    work_until_idle,
)
from tests.support.flow_builders import approval, call, event, script

APPLY = "cp plan.txt applied"


def launch_plan(member, *later, make="echo one > plan.txt", files=("/flow/plan.txt",), **fields):
    execution = launch(member, script("plan", make), approval(needs=["plan"], files=list(files), **fields), *later)
    work_until_idle()
    return fresh(execution), flow_folder(execution) / "plan.txt"


def test_a_file_that_changes_before_the_decision_is_asked_about_again(member, team):
    execution, plan = launch_plan(member, quorum=2)
    shown = open_request()
    decide(team[0])
    plan.write_text("two\n")
    with pytest.raises(ConflictError, match=r"'plan\.txt' changed"):
        decide(team[1])

    again = open_request()
    assert (fresh(shown).state, again.votes.count(), again.expires_at) == ("Cancelled", 0, shown.expires_at)
    assert (again.digest != shown.digest, again.attempt.name) == (True, again.name)
    copies = [execution.store.path(each.attachments.get().digest).read_text() for each in (shown, again)]
    assert copies == ["one\n", "two\n"]
    decide(team[0])
    decide(team[1])
    assert fresh(execution).state == "Succeeded"


def test_a_file_that_is_gone_by_then_fails_the_step(member):
    execution, plan = launch_plan(member)
    plan.unlink()
    with pytest.raises(ConflictError, match="no such regular file"):
        decide(member)
    assert (fresh(execution).state, Approval.objects.get().state) == ("Failed", "Cancelled")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        ("true", "no such regular file"),
        ("ln -s /etc/passwd plan.txt", "no such regular file"),
        ("mkfifo plan.txt", "no such regular file"),
        ("mkdir plan.txt", "For a folder, show"),
        ("head -c 101 /dev/zero > plan.txt", "over 32 MiB"),
    ],
)
def test_a_file_that_cannot_be_shown_fails_the_step_and_asks_nobody(member, monkeypatch, make, cause):
    monkeypatch.setattr(attachments, "MAX_BYTES", 100)
    execution, _ = launch_plan(member, make=make)
    assert (execution.state, cause in execution.reason, Approval.objects.count()) == ("Failed", True, 0)


def test_a_path_from_a_value_cannot_leave_the_folder(member):
    make = 'echo "name=../../../../../sayso.sqlite3" > "$SAYSO_OUTPUTS"'
    execution, _ = launch_plan(member, make=make, files=["${{ steps.plan.outputs.name }}"])
    assert "no such regular file" in execution.reason


def test_a_change_while_the_next_step_is_queued_stops_it_and_a_retry_asks_again(member):
    execution, plan = launch_plan(member, script("apply", APPLY, needs=["ask"], retry={"max": 3}))
    decide(member)
    plan.write_text("one\nand more\n")
    work_until_idle()
    assert "'plan.txt' has changed since 'ask' approved it" in fresh(execution).reason
    assert (execution.attempts.filter(step="apply").count(), plan.with_name("applied").exists()) == (1, False)

    retry_step(member, execution.name, "apply")
    work_until_idle()
    assert not plan.with_name("applied").exists()
    decide(member)
    work_until_idle()
    assert plan.with_name("applied").read_text() == "one\nand more\n"


def test_a_wait_between_the_approval_and_the_program_leaves_no_gap(member):
    execution, plan = launch_plan(member, event(needs=["ask"]), script("apply", APPLY, needs=["wait"]))
    decide(member)
    plan.write_text("two\n")
    send_event(member, execution.name, "go", {})
    work_until_idle()
    assert (fresh(execution).state, plan.with_name("applied").exists()) == ("Failed", False)


def test_a_child_flow_does_not_start_on_a_changed_file(member):
    child = call("sub", save(member, script("a")), needs=["ask", "wait"])
    execution, plan = launch_plan(member, event(), child)
    decide(member)
    plan.write_text("two\n")
    send_event(member, execution.name, "go", {})
    assert (fresh(execution).state, Execution.objects.count()) == ("Failed", 1)


def test_no_later_step_finds_other_bytes(member):
    later = script("notice", needs="ask"), event(needs="notice"), script("apply", APPLY, needs="wait")
    execution, plan = launch_plan(member, *later)
    decide(member)
    work_until_idle()
    plan.write_text("two\n")
    send_event(member, execution.name, "go", {})
    work_until_idle()
    assert ("'plan.txt' has changed" in fresh(execution).reason, plan.with_name("applied").exists()) == (True, False)


def test_nor_does_a_steps_own_retry(member):
    apply = script("apply", "cat plan.txt >> applied; echo two > plan.txt; false", needs="ask", retry={"max": 1})
    execution, plan = launch_plan(member, apply)
    decide(member)
    work_until_idle()
    assert ("has changed" in fresh(execution).reason, plan.with_name("applied").read_text()) == (True, "one\n")


@pytest.mark.parametrize(
    ("approved_work", "meanwhile", "state"),
    [
        ("rm plan.txt", lambda plan: None, "Succeeded"),
        ("rm plan.txt", lambda plan: plan.write_text("two\n"), "Failed"),
        ("rm plan.txt", lambda plan: plan.symlink_to("other.txt"), "Failed"),
        ("true", lambda plan: plan.unlink(), "Failed"),
    ],
    ids=["deleted", "put back changed", "put back as a link", "deleted by another"],
)
def test_only_approved_work_may_delete_the_file(member, approved_work, meanwhile, state):
    later = script("apply", approved_work, needs="ask"), event(needs="apply"), script("report", needs="wait")
    execution, plan = launch_plan(member, *later)
    decide(member)
    work_until_idle()
    meanwhile(plan)
    send_event(member, execution.name, "go", {})
    work_until_idle()
    assert fresh(execution).state == state


def test_a_request_that_is_asked_again_shows_a_deleted_file_as_it_was(member, team):
    report = script("report", '[ "$SAYSO_ATTEMPT" = 2 ]', needs="apply")
    execution, _ = launch_plan(member, script("apply", "rm plan.txt", needs="ask"), report, approvers=["role:admin"])
    shown = open_request().attachments.get().digest
    decide(member)
    work_until_idle()
    retry_step(team[0], execution.name, "report")
    assert (open_request().attachments.get().digest, "since deleted 'plan.txt'" in open_request().note) == (shown, True)
    decide(member)
    work_until_idle()
    assert fresh(execution).state == "Succeeded"


@pytest.mark.parametrize(("by_approved_work", "applied"), [(True, True), (False, False)])
def test_a_second_approval_covers_only_what_approved_work_wrote(member, by_approved_work, applied):
    replan = script("replan", "echo two > plan.txt" if by_approved_work else "true", needs="ask")
    again = approval("again", needs="wait", files="plan.txt")
    execution, plan = launch_plan(member, replan, event(needs="replan"), again, script("apply", APPLY, needs="again"))
    decide(member)
    work_until_idle()
    plan.write_text("two\n")
    send_event(member, execution.name, "go", {})
    decide(member, step="again")
    work_until_idle()
    assert plan.with_name("applied").exists() == applied


@pytest.mark.parametrize(("first", "second"), [("beside", "apply"), ("apply", "beside")])
def test_no_program_runs_beside_a_step_that_works_on_approved_files(member, first, second):
    execution, _ = launch_plan(member, script("apply", needs="ask"), event(), script("beside", needs="wait"))
    decide(member)
    send_event(member, execution.name, "go", {})
    running, waiting = (execution.attempts.get(step=step) for step in (first, second))
    assert claim(running, "token")
    run_attempt(waiting.pk)
    assert (fresh(waiting).state, waiting.reason.startswith(f"Waiting for step '{first}' to end")) == ("Pending", True)
    release(running, "token", Success())
    work_until_idle()
    assert (fresh(execution).state, fresh(waiting).reason) == ("Succeeded", "")


def test_programs_run_side_by_side_until_then(member):
    execution = launch(member, script("a"), script("b"), approval(needs=["a", "b"], files="plan.txt"))
    assert [claim(attempt, attempt.step) for attempt in execution.attempts.all()] == [True, True]


def test_a_persons_retry_asks_again_for_a_file_that_changed_after_the_step_first_ran(member):
    execution, plan = launch_plan(member, script("apply", f'[ "$SAYSO_ATTEMPT" = 2 ] && {APPLY}', needs=["ask"]))
    decide(member)
    work_until_idle()
    plan.write_text("two\n")
    retry_step(member, execution.name, "apply")
    work_until_idle()
    assert (open_request().attempt.n, plan.with_name("applied").exists()) == (2, False)


def test_a_handler_runs_on_changed_files_and_does_not_vouch_for_them(member):
    execution = launch(
        member,
        script("plan", "echo safe > plan.txt"),
        approval(needs="plan", files="plan.txt"),
        script("between", "echo unsafe > plan.txt", needs="ask", run_on="always"),
        script("apply", needs="between"),
        script("alert", needs=["ask", "apply"], run_on="failure"),
    )
    work_until_idle()
    decide(member)
    work_until_idle()
    assert "Step 'apply' failed. The file 'plan.txt' has changed" in fresh(execution).reason
    assert execution.attempts.get(step="alert").state == "Succeeded"
