"""The files and drives that a protected secret is used with."""

import json

import pytest

from executions.actions.access import access_artifact, access_drive, access_drive_folder, access_files
from executions.actions.control import cancel_execution
from executions.actions.deletion import delete_execution
from executions.actions.start import start_execution
from executions.approvals.protection import closure, vouch_for
from executions.content.members import member_holding
from executions.coordinator.jobs import job_for
from executions.files.uploads import from_members
from executions.models import Artifact
from executions.worker.programs.job import RefusalError
from flows.base.errors import ConflictError, ForbiddenError, InvalidError
from flows.definitions.drafts import documents_of
from flows.definitions.versions import save_version
from flows.protection.diagnostics import diagnose_protection
from flows.workspaces.accounts import add_user
from flows.workspaces.roles import Role
from flows.workspaces.secrets import delete_secret, set_secret
from tests.executions.by_hand import decide, fresh, launch, open_request, queued, run_attempt, save, work_until_idle
from tests.executions.worker.contracts.running import save as save_toml
from tests.support.contract_builders import shell
from tests.support.flow_builders import agent, approval, call, flow_source, script

ENV = {"env": {"KEY": "${{ secrets.PROD }}"}}
ASK = approval(approvers=["role:admin"])
LOG_IN = script("log-in", 'echo "$KEY" > npmrc', ENV, needs=["ask"])
CLOSED = "protected secret PROD"


def mounting(drive="tools", **fields):
    return {"datavolume_refs": [{"name": drive, "mount_path": "/d"} | fields]}


WRITE, READ = script("write", template=mounting()), script("read", template=mounting(read_only=True))
DEPLOY = script("deploy", template=ENV | mounting(read_only=True), needs=["ask"])


@pytest.fixture
def writer(member):
    set_secret(member, "PROD", "prod-value", requires_approval_by="role:admin")
    return add_user("writer", "default", Role.EDITOR)


def log_in(member, writer, **spec):
    execution = launch(writer, ASK, LOG_IN, **spec)
    assert access_files(writer, execution.name) == execution
    decide(member)
    work_until_idle()
    assert fresh(execution).state == "Succeeded"
    return execution


def prepare_last():
    return job_for(queued()[-1], "token")


@pytest.mark.parametrize(
    "later",
    [lambda _: None, lambda admin: set_secret(admin, "PROD", "new"), lambda admin: delete_secret(admin, "PROD")],
)
def test_files_close_to_editors_once_a_step_has_the_secret(member, writer, later):
    name = log_in(member, writer, drive="work").name
    later(member)
    with pytest.raises(ForbiddenError, match=CLOSED):
        access_files(writer, name)
    for path in (name, f"./{name}//npmrc"):
        with pytest.raises(ForbiddenError, match=CLOSED):
            access_drive_folder(writer, "work", path)
    assert access_files(member, name).name == name
    assert access_drive_folder(writer, "work", "") == access_drive_folder(member, "work", name)


def test_files_that_were_copied_as_the_step_was_claimed_stay_open(member, writer):
    beside = approval("read", files=["plan"], needs=["make"])
    execution = launch(writer, ASK, script("make", "touch plan", needs=["ask"]), LOG_IN | {"needs": ["make"]}, beside)
    decide(member)
    run_attempt(queued()[0].pk, goes_on=True)
    assert CLOSED in closure(fresh(execution))
    assert closure(execution, before=open_request("read").created_at) is None


def test_files_follow_the_protection_as_it_is_now(member, writer):
    name = log_in(member, writer).name
    set_secret(member, "PROD", "new")
    set_secret(member, "PROD", None, requires_approval_by="role:editor")
    assert access_files(writer, name).name == name
    set_secret(member, "PROD", None, flows=[])
    with pytest.raises(ForbiddenError, match=CLOSED):
        access_files(writer, name)


def test_artifacts_close_too(member, writer):
    set_secret(member, "PROD", None, requires_approval_by=None)
    flow = save_toml(member, {"a": shell('echo "$KEY" > "$1"', makes=["note"], **ENV)})
    start_execution(writer, flow, {}, worktree=from_members("directory", "tree", [member_holding(b"", "given")]))
    work_until_idle()
    note = Artifact.objects.get(key="note")
    assert access_artifact(writer, note.pk) == note
    set_secret(member, "PROD", None, flows=[flow])
    with pytest.raises(ForbiddenError, match=CLOSED):
        access_artifact(writer, note.pk)
    assert access_artifact(writer, Artifact.objects.get(role="worktree").pk).name == "tree"


def test_a_folder_stays_closed_when_its_execution_is_deleted(member, writer):
    name, other = log_in(member, writer, drive="work").name, launch(writer, approval("other"), drive="work").name
    delete_execution(member, name)
    with pytest.raises(ForbiddenError, match=CLOSED):
        access_drive_folder(writer, "work", f"{name}/npmrc")
    assert access_drive_folder(writer, "work", other).name == "work"


def test_only_an_admins_version_mounts_the_drive_that_holds_such_files(member, writer):
    launch(writer, approval("wait"), READ | {"needs": ["wait"]})
    log_in(member, writer, drive="tools")
    with pytest.raises(InvalidError, match="only versions that an admin saved can mount it"):
        launch(writer, READ)
    decide(writer, step="wait")
    with pytest.raises(RefusalError, match="only versions that an admin saved can mount it"):
        prepare_last()

    copy = start_execution(writer, save(member, READ), {})
    assert prepare_last().mounts[0].read_only
    copy.attempts.update(confinement="bubblewrap")
    with pytest.raises(ForbiddenError, match="mounted the drive 'tools'"):
        access_files(writer, copy.name)


def test_the_secret_is_withheld_while_an_editors_step_can_read_the_folder(member, writer):
    launch(writer, ASK, LOG_IN, drive="tools")
    reader = launch(writer, READ)
    prepare_last()
    decide(member)
    with pytest.raises(RefusalError, match=f"{reader.name}.* has the drive `tools` mounted"):
        prepare_last()
    cancel_execution(member, reader.name)
    assert prepare_last().scope["secrets.PROD"] == "prod-value"


def guard(member):
    set_secret(member, "PROD", None, flows=["release"])
    save(member, ASK, DEPLOY, name="release")


def test_only_an_admins_version_writes_the_drive_of_a_flow_that_alone_has_a_secret(member, writer):
    source = json.dumps({"metadata": {"name": "tool"}, "spec": {"command": ["true"]}})
    save_version(writer, "Agent", source)
    child = save(writer, WRITE)
    launch(writer, approval("wait"), WRITE | {"needs": ["wait"]})
    guard(member)
    # An old version can still be started.
    save(writer, approval(), name="release")

    cause = "`tools` is mounted by `release`"
    [warning] = diagnose_protection(writer, documents_of(flow_source(WRITE), "Flow")[0])
    assert cause in warning.message
    for start in (
        lambda: launch(writer, WRITE),
        lambda: launch(writer, script("a"), drive="tools"),
        lambda: launch(member, call("call", child)),
        lambda: launch(member, WRITE, agent("work", "tool")),
    ):
        with pytest.raises(InvalidError, match=cause):
            start()
    decide(writer, step="wait")
    with pytest.raises(RefusalError, match=cause):
        prepare_last()

    launch(writer, READ)
    assert prepare_last().mounts[0].read_only
    start_execution(writer, save(member, WRITE), {})
    assert not prepare_last().mounts[0].read_only


def test_what_an_editor_wrote_earlier_takes_an_admins_word(member, writer):
    launch(member, ASK, DEPLOY, name="release")
    earlier = launch(writer, WRITE, name="build")
    prepare_last()
    guard(member)

    cause = "a version of `build` that no admin saved could write the drive `tools`"
    with pytest.raises(InvalidError, match=cause):
        start_execution(member, "release", {})
    decide(member)
    with pytest.raises(RefusalError, match=cause):
        prepare_last()
    with pytest.raises(ConflictError, match=f"{earlier.name} can still write"):
        vouch_for(member, access_drive(member, "tools"))
    cancel_execution(member, earlier.name)
    vouch_for(member, access_drive(member, "tools"))
    assert prepare_last().scope["secrets.PROD"] == "prod-value"
