"""Parents and children, while their messages to each other are late."""

import pytest

from executions import tasks
from executions.actions.control import cancel_execution
from executions.actions.decisions import Decision, decide_approval
from executions.models import Approval, Execution
from flows.workspaces.errors import ConflictError
from tests.executions.by_hand import deliver_wakeups, fresh, launch, queued, save, work_until_idle
from tests.flow_builders import approval, call, script


def launch_three_deep(member, *steps):
    root = launch(member, call("sub", save(member, call("sub", save(member, *steps)))))
    deliver_wakeups()
    return root


def test_a_grandchild_starts_nothing_once_the_root_is_cancelled(member):
    root = launch_three_deep(member, script("deploy"))
    [attempt] = queued()
    cancel_execution(member, root.name)
    tasks.run_attempt.run(attempt.pk)
    assert (fresh(attempt).state, attempt.started_at) == ("Cancelled", None)


def test_a_grandchilds_approval_cannot_be_given_once_the_root_is_cancelled(member):
    root = launch_three_deep(member, approval())
    assert fresh(root).state == "Waiting"
    cancel_execution(member, root.name)
    with pytest.raises(ConflictError, match="already cancelled"):
        decide_approval(member, Approval.objects.get().name, Decision("approve"))
    deliver_wakeups()
    assert set(Execution.objects.values_list("state", flat=True)) == {"Cancelled"}


def test_a_denial_at_any_depth_is_not_asked_again_by_a_retry(member):
    root = launch_three_deep(member, approval())
    decide_approval(member, Approval.objects.get().name, Decision("deny", "Not today."))
    deliver_wakeups()
    assert (fresh(root).state, Execution.objects.count()) == ("Failed", 3)
    assert root.reason.endswith("Denied by owner: Not today.")


def test_a_failed_child_is_retried_as_a_new_execution(member):
    root = launch(member, call("sub", save(member, script("a", "false"))))
    work_until_idle()
    assert fresh(root).state == "Failed"
    assert len({attempt.children.get().name for attempt in root.attempts.all()}) == 3


def test_a_child_that_refuses_its_inputs_fails_the_step_at_once(member):
    child = save(member, script("a"), inputs=[{"name": "env", "choices": ["test", "prod"]}])
    root = launch(member, call("sub", child, inputs={"env": "moon"}))
    assert (root.state, root.attempts.count()) == ("Failed", 1)
    assert "must be one of: test, prod" in root.reason
