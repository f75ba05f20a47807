"""Old executions are deleted, and no others."""

import sys
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from executions.actions import deletion
from executions.actions.control import retry_step
from executions.actions.deletion import delete_execution, delete_expired, finish_deletions
from executions.content.folders import remove_tree
from executions.files.backup_lock import backing_up
from executions.files.paths import deletion_mark, deletion_marks, flow_folder
from executions.models import Execution
from flows.base.errors import ConflictError
from flows.workspaces import audit
from flows.workspaces.models import AuditEntry
from tests.executions.by_hand import launch, save, work_until_idle
from tests.support.flow_builders import approval, call, script


@pytest.fixture(autouse=True)
def _a_week(settings):
    settings.RETENTION_DAYS = 7


def long_ago(member, *steps, days=8, **spec):
    with time_machine.travel(timezone.now() - timedelta(days=days)):
        execution = launch(member, *steps, **spec)
        work_until_idle()
    return execution


def kept():
    return set(Execution.objects.all())


def test_an_old_execution_goes_with_its_children_and_files(member):
    long_ago(member, call("child", save(member, script("a", "echo hello"))))
    on_drive = long_ago(member, script("a", "echo kept > report"), drive="reports")
    folders = [each.own_folder for each in kept()]
    assert sum(folder.exists() for folder in folders) == 2
    delete_expired()
    assert (kept(), [folder for folder in folders if folder.exists()]) == (set(), [])
    assert (flow_folder(on_drive) / "report").read_text() == "kept\n"
    assert [entry.actor for entry in AuditEntry.objects.filter(action="execution.delete")] == ["", ""]
    audit.verify()


def test_age_counts_from_the_end_of_the_root(member):
    retry_step(member, long_ago(member, script("a", "false")).name, "a")
    work_until_idle()
    long_ago(member, script("a"), days=6)
    long_ago(member, call("child", save(member, script("a"))), approval(needs=["child"]))
    delete_expired()
    assert len(kept()) == 4


def test_everything_is_kept_by_default(member, settings):
    settings.RETENTION_DAYS = None
    execution = long_ago(member, script("a"), days=9000)
    delete_expired()
    assert kept() == {execution}


def test_one_round_deletes_only_so_many(member):
    for _ in range(3):
        long_ago(member, script("a"))
    delete_expired(most=2)
    assert len(kept()) == 1


def test_what_others_did_since_the_batch_was_chosen_is_respected(member, at):
    gone, retried, _old = (long_ago(member, script("a", "false")) for _ in range(3))

    def meddle():
        delete_execution(member, gone.name)
        retry_step(member, retried.name, "a")
        work_until_idle()

    at("retention: batch chosen", meddle)
    delete_expired()
    assert kept() == {retried}


def test_nothing_is_deleted_during_a_backup(member):
    execution = long_ago(member, script("a"))
    with backing_up():
        delete_expired()
        with pytest.raises(ConflictError, match="backup"):
            delete_execution(member, execution.name)
    assert kept() == {execution}
    delete_expired()
    assert kept() == set()


def test_a_deletion_that_a_crash_cut_off_is_finished_only_if_it_was_committed(member, at):
    committed, undone = (long_ago(member, script("a", "echo kept > file")) for _ in range(2))
    at("deletion: before files", sys.exit)
    with pytest.raises(SystemExit):
        delete_execution(member, committed.name)
    deletion_mark(undone).touch()
    assert committed.own_folder.exists()

    finish_deletions()

    assert not committed.own_folder.exists()
    assert (flow_folder(undone) / "file").read_text() == "kept\n"
    assert list(deletion_marks()) == []


def test_files_that_cannot_be_deleted_keep_no_others(member, monkeypatch, caplog):
    stuck, other = (long_ago(member, script("a")) for _ in range(2))

    def remove_unless_stuck(folder):
        if folder == stuck.own_folder:
            raise PermissionError("It belongs to another user.")
        remove_tree(folder)

    monkeypatch.setattr(deletion, "remove_tree", remove_unless_stuck)
    delete_expired()
    finish_deletions()

    assert (kept(), other.own_folder.exists()) == (set(), False)
    assert (list(deletion_marks()), stuck.name in caplog.text) == ([deletion_mark(stuck)], True)
