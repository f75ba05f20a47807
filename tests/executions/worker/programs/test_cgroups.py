"""Which cgroup Sayso takes as its own. Under `systemd-run --scope -p Delegate=yes`, the tests of limits use it too."""

import os

import pytest

from executions.engine.result import Success
from executions.worker.programs import cgroups
from executions.worker.programs.processes import family, read_proc
from tests.executions.worker.programs.rig import ON_THE_HOST, under
from tests.support.client import until


@pytest.fixture
def group(tmp_path, monkeypatch):
    """The files that are read of a group which is delegated to an ordinary user."""
    own = tmp_path / "services/sayso"
    own.mkdir(parents=True)
    (own / "cgroup.controllers").write_text("cpu memory pids\n")
    (own / "cgroup.procs").write_text(f"{os.getpid()}\n")
    if not os.geteuid():
        os.chown(own, 1234, 1234)
    monkeypatch.setattr(cgroups, "MOUNT", tmp_path)
    monkeypatch.setattr(cgroups, "own_group", lambda: own)
    monkeypatch.setattr(os, "geteuid", lambda: own.stat().st_uid)
    return own


def test_a_delegated_group_is_taken(group):
    assert cgroups.delegated_group() == group


@pytest.mark.parametrize(("file", "text"), [("cgroup.controllers", "pids"), ("cgroup.procs", f"{os.getppid()}")])
def test_a_group_that_lacks_a_controller_or_holds_other_programs_is_left_alone(group, file, text):
    (group / file).write_text(text)

    assert cgroups.delegated_group() is None


@pytest.mark.skipif(not hasattr(os, "listxattr"), reason="Needs Linux.")
@pytest.mark.parametrize("user", [0, 4321])
def test_a_group_that_was_not_delegated_to_this_user_is_left_alone(group, monkeypatch, user):
    monkeypatch.setattr(os, "geteuid", lambda: user)

    assert cgroups.delegated_group() is None


def test_the_memory_is_the_least_that_a_group_above_allows(group):
    (group / "memory.max").write_text("max\n")
    (group.parent / "memory.max").write_text("268435456\n")

    assert cgroups.machine_memory() == 268435456


@under("none")
def test_a_step_runs_in_a_group_that_goes_with_it(rig):
    if not (own := cgroups.claim_group()):
        pytest.skip("Needs a delegated cgroup: run the tests under `systemd-run --scope -p Delegate=yes`.")

    assert rig.output_of("cat /proc/self/cgroup").endswith(f"/{own.name}/step-{rig.last_job.key}\n")
    assert not (own / f"step-{rig.last_job.key}").exists()


@under(*ON_THE_HOST)
def test_a_program_starts_only_once_it_has_joined_its_group(rig, monkeypatch):
    (group := rig.folder / "group").mkdir()
    (group / "memory.events").write_text("oom_kill 0\n")
    (group / "pids.events").write_text("max 0\n")
    monkeypatch.setattr("executions.worker.programs.confinement.step_group", lambda _: group)

    assert "cgroup.procs" in rig.run("touch ran").result.reason
    assert not (rig.folder / "ran").exists()

    (group / "cgroup.procs").touch()
    with rig.running("cat group/cgroup.procs; until test -e go; do sleep 0.01; done") as (future, _):
        until(lambda: rig.log)
        # The process that joined is the program or its parent.
        assert any(b"cat group" in read_proc(f"{pid}/cmdline") for pid in family(int(rig.log)))
        (rig.folder / "go").touch()
        assert future.result().result == Success()
