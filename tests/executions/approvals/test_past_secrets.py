"""Values that were replaced or deleted."""

from importlib import import_module

from django.apps import apps

from executions.actions.access import why_files_are_closed
from executions.actions.control import cancel_execution
from executions.actions.deletion import delete_execution
from executions.approvals.masking import mask_of
from executions.approvals.protection import closure, closure_in_drive
from executions.models import Drive
from flows.workspaces.accounts import add_user
from flows.workspaces.models import PastSecret
from flows.workspaces.roles import Role
from flows.workspaces.secrets import delete_secret, set_secret
from tests.executions.by_hand import launch, open_request, work_until_idle
from tests.support.flow_builders import approval, script

STEPS = (
    script("make", 'echo "$KEY" > conf', {"env": {"KEY": "${{ secrets.KEY }}"}}),
    approval(needs=["make"], files=["conf"], approvers=["role:viewer"]),
)


def upgrade():
    """Forget what 0.1.0 did not store, and have the migrations work it out."""
    PastSecret.objects.all().delete()
    Drive.objects.update(secrets=[], unvouched_writer="")
    import_module("flows.workspaces.migrations.0002_release_0_2").note_past_secrets(apps, None)
    import_module("executions.migrations.0002_release_0_2").describe_drives(apps, None)


def test_one_is_erased_with_the_last_execution_that_could_hold_it(member):
    set_secret(member, "KEY", "first-value")
    executions = [launch(member, approval()) for _ in range(2)]
    set_secret(member, "KEY", "first-value")
    delete_secret(member, "KEY")
    launch(member, approval())
    for execution in executions:
        assert PastSecret.objects.get().encrypted
        cancel_execution(member, execution.name)
        delete_execution(member, execution.name)
    assert not PastSecret.objects.get().encrypted


def test_files_that_may_hold_a_value_that_0_1_0_dropped_are_not_for_viewers(member):
    editor, viewer = (add_user(role.value, "default", role) for role in (Role.EDITOR, Role.VIEWER))

    def refused():
        return [why_files_are_closed(each, open_request(), mask_of(execution)) for each in (member, editor, viewer)]

    set_secret(member, "KEY", "first-value")
    execution = launch(member, *STEPS)
    work_until_idle()
    upgrade()
    assert refused() == [None, None, None]
    set_secret(member, "KEY", "second-value")
    upgrade()
    assert (refused()[:2], "cannot be masked" in refused()[2]) == ([None, None], True)


def test_a_protected_secret_that_0_1_0_deleted_still_closes_files(member):
    set_secret(member, "KEY", "first-value", flows=["release"])
    execution = launch(member, *STEPS, name="release", drive="work")
    work_until_idle()
    delete_secret(member, "KEY")
    upgrade()
    assert "protected secret KEY" in closure(execution)
    assert "protected secret KEY" in closure_in_drive(Drive.objects.get(), "deleted-123456")
