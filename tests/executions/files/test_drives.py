import pytest

from executions.actions.control import cancel_execution
from executions.files.drives import mount_for
from flows.base.errors import ConflictError
from flows.language.program import DriveMount
from tests.executions.by_hand import launch, queued
from tests.support.flow_builders import approval, script

WRITABLE = DriveMount(drive="shared", path="/data")


def test_a_drive_that_holds_executions_mounts_read_only(member):
    launch(member, approval(), drive="shared")
    launch(member, script("a"))
    assert mount_for(queued()[0], WRITABLE).read_only


def test_a_drive_takes_no_executions_while_a_step_can_write_it(member):
    writer = launch(member, script("a"))
    assert not mount_for(queued()[0], WRITABLE).read_only
    with pytest.raises(ConflictError, match="mounted writable"):
        launch(member, approval(), drive="shared")
    cancel_execution(member, writer.name)
    assert launch(member, approval(), drive="shared").state == "Waiting"
