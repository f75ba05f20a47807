"""What happens while a backup is being made."""

import io
import json
import os
import tarfile

import pytest

from console.operations.backup import packing
from console.operations.backup.unpacking import unpack
from executions.files.paths import drive_folder, flow_folder
from flows.workspaces.accounts import add_user
from flows.workspaces.roles import Role
from tests.executions.by_hand import launch, work_until_idle
from tests.support.flow_builders import script

pytestmark = pytest.mark.django_db(transaction=True)


def packed():
    warnings = []
    packing.pack(archive := io.BytesIO(), warnings.append)
    archive.seek(0)
    return archive, warnings


def test_a_workspace_that_is_made_meanwhile_leaves_its_files_and_its_id_to_no_other(member, at, tmp_path):
    launch(member, script("a"))
    work_until_idle()
    late = []

    def add_a_newcomer():
        late.append(add_user("newcomer", "late", Role.ADMIN).workspace_id)
        drive_folder(late[0], "private").mkdir(parents=True)

    at("backup: before files", add_a_newcomer)
    (target := tmp_path / "target").mkdir()
    unpack(packed()[0], target)
    assert [each.name for each in (target / "workspaces").iterdir()] == [str(member.workspace_id)]
    assert json.loads((target / "last-ids.json").read_text())["workspaces_workspace"] == late[0]


def test_a_step_cannot_make_a_backup_fail_by_what_it_leaves_or_changes(member, monkeypatch, tmp_path):
    deep = "for _ in $(seq 20); do mkdir $(printf %0200d 0); cd $(printf %0200d 0); done"
    execution = launch(member, script("a", f"seq 9999 > shrinks; touch swapped vanishes; {deep}"))
    work_until_idle()
    folder, add_entry = flow_folder(execution), tarfile.TarFile.addfile

    def add_while_a_step_runs(archive, entry, *content):
        if entry.name.endswith("shrinks"):
            os.truncate(folder / "shrinks", 4)
            (folder / "vanishes").unlink()
            (folder / "swapped").unlink()
            os.mkfifo(folder / "swapped")
        add_entry(archive, entry, *content)

    monkeypatch.setattr(tarfile.TarFile, "addfile", add_while_a_step_runs)
    archive, [too_long, shrank] = packed()
    assert ("too long" in too_long, "shrank" in shrank) == (True, True)
    (target := tmp_path / "target").mkdir()
    unpack(archive, target)
    assert (target / folder.relative_to(tmp_path) / "shrinks").read_bytes().rstrip(b"\0") == b"1\n2\n"
