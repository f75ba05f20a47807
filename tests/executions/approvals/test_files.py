"""An approval is for the files that were shown."""

import pytest

from executions.actions.control import retry_step
from executions.actions.events import send_event
from executions.approvals import attachments
from executions.models import Approval, Execution
from executions.paths import attachment_file, flow_folder
from flows.workspaces.errors import ConflictError
from tests.executions.by_hand import decide, fresh, launch, open_request, save, work_until_idle
from tests.flow_builders import approval, call, event, script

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
    copies = [attachment_file(execution, each.attachments.get().digest).read_text() for each in (shown, again)]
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


def test_the_approved_work_may_change_the_file_itself(member):
    apply = script("apply", 'echo used > plan.txt; [ "$SAYSO_ATTEMPT" = 2 ]', needs=["ask"], retry={"max": 1})
    execution, _ = launch_plan(member, apply, script("report", needs=["apply"]))
    decide(member)
    work_until_idle()
    assert fresh(execution).state == "Succeeded"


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
