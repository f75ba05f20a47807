import pytest

from executions.worker.programs.scratch import scratch_root
from tests.executions.worker.programs.rig import under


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
