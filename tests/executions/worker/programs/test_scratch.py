import os

import pytest

from executions.worker.programs.scratch import scratch_root
from tests.executions.worker.programs.rig import under
from tests.support.client import until


@under("none")
@pytest.mark.parametrize("planted", ["link", "open folder"])
def test_a_scratch_root_that_someone_else_prepared_is_not_used(rig, tmp_path, monkeypatch, planted):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    if planted == "link":
        scratch_root().symlink_to(rig.folder)
    else:
        scratch_root().mkdir()
        scratch_root().chmod(0o777)

    assert "Not a private folder" in rig.run("true").result.reason
    assert not list(scratch_root().iterdir())


@under("none")
@pytest.mark.parametrize("script", ["true", "echo secret > ~/note", "mkdir -p ~/a/b; chmod 0 ~/a ~", "chmod 0 ~/.."])
def test_a_steps_files_are_gone_when_it_ends_and_its_folders_soon_after(rig, tmp_path, monkeypatch, script):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    rig.run(script)
    assert not [name for _, _, files in os.walk(scratch_root()) for name in files]
    [own] = scratch_root().iterdir()
    until(lambda: not list(own.iterdir()))
