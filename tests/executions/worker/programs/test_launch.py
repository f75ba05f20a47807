"""Choosing a confinement, and filling in what it runs."""

import shutil

import pytest

from executions.worker.programs import launch
from executions.worker.programs.job import RefusalError
from executions.worker.programs.scratch import scratch_path
from tests.executions.worker.programs.rig import ON_THE_HOST, Rig, under


@pytest.fixture
def without_sandbox(tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "find_bubblewrap", lambda: None)
    monkeypatch.setattr(launch, "landlock_works", lambda: False)
    return Rig(tmp_path)


@under(*ON_THE_HOST)
def test_preparing_touches_nothing(rig, confinement):
    prepared = rig.prepare(command=["echo", "${{ inputs.x }}"], args=["b c"], inputs={"x": "a'"}, memory_bytes=2**30)

    assert prepared.shown == ("echo", "a'", "b c")
    assert prepared.confinement.kind == launch.sandbox_kind(rig.host) == confinement
    assert not rig.last_job.log.exists()
    assert not scratch_path(rig.last_job.key).exists()


def test_with_no_sandbox_a_step_is_refused(without_sandbox):
    assert launch.sandbox_kind(without_sandbox.host) == "none"
    with pytest.raises(RefusalError, match="Install bubblewrap"):
        without_sandbox.prepare("true")


def test_with_no_sandbox_a_person_alone_may_go_on(without_sandbox, monkeypatch):
    monkeypatch.setenv("LOGIN", "mine")
    without_sandbox.configure(may_run_unconfined=True)

    assert without_sandbox.output_of('echo "${LOGIN:-none}"') == "none\n"


def test_inherit_keeps_the_callers_environment_and_home(tmp_path, monkeypatch):
    monkeypatch.setenv("LOGIN", "mine")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SAYSO_STEP", "outer")

    assert Rig(tmp_path, sandbox="inherit").output_of("echo $LOGIN $HOME $SAYSO_STEP") == f"mine {tmp_path} work\n"


@under("none")
def test_a_script_falls_back_to_sh(rig, monkeypatch):
    assert rig.prepare("true").shown == (shutil.which("bash"), "-euo", "pipefail", "-c", "true")
    monkeypatch.setenv("PATH", str(rig.folder))
    assert rig.prepare("true").shown == ("/bin/sh", "-eu", "-c", "true")


@under("none")
def test_only_the_script_of_a_shell_command_is_shell_text(rig):
    prepared = rig.prepare(command=["sh", "-ec"], args=["echo ${{ inputs.x }}", "${{ inputs.x }}"], inputs={"x": "a b"})

    assert prepared.shown == ("sh", "-ec", 'echo "${SAYSO_VALUE_1}"', "a b")


@under("none")
@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"script": "${{ inputs.x }}" * 17, "inputs": {"x": "x" * 65_536}}, "longer than 1 MiB"),
        ({"script": "true", "env": {"V": "${{ inputs.x }}"}, "inputs": {"x": "a\0--bind"}}, "NUL"),
        ({"script": "true", "env": {"A=B": "c"}}, "cannot name a variable"),
    ],
)
def test_what_no_program_can_be_given_is_refused(rig, fields, message):
    with pytest.raises(RefusalError, match=message):
        rig.prepare(**fields)
