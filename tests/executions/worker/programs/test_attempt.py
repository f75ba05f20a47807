"""What holds for a step whatever runs it."""

import gc
import os
from pathlib import Path

import pytest

from executions.engine.result import Failure, Success
from executions.worker.programs import attempt, log
from executions.worker.programs.scratch import scratch_path
from tests.executions.worker.programs.rig import ON_THE_HOST, template, under


def test_a_step_gives_its_log_its_files_and_its_outputs(rig, confinement):
    run_result = rig.run('echo out; echo err >&2; echo made > /flow/file; echo "size=3" >> "$ASTRAEUS_OUTPUTS"')

    assert run_result == attempt.RunResult(Success({"size": "3"}))
    assert sorted(rig.log.split()) == ["err", "out"]
    assert [(path.name, path.read_text(), path.stat().st_uid) for path in rig.folder.iterdir()] == [
        ("file", "made\n", os.geteuid())
    ]
    assert not scratch_path(rig.last_job.key).exists()
    assert rig.prepare("true").confinement.kind == confinement


def test_a_step_starts_in_its_working_dir_and_gives_json(rig):
    (rig.folder / "a b").mkdir()
    script, store = """echo "[\\"${PWD##*/}\\"]" > "$SAYSO_JSON" """, rig.host.data_dir / "store"

    assert rig.run(script, working_dir=template("/flow/a b"), store=store).result.json.text == '["a b"]'
    failure = rig.run(script, working_dir=template("gone"), store=store).result
    assert ("working_dir is not a folder" in failure.reason, failure.retryable) == (True, False)


def test_the_environment_is_the_steps_own(rig, confinement, monkeypatch):
    monkeypatch.setenv("SERVER_SETTING", "private")
    monkeypatch.setenv("https_proxy", "private")

    lines = rig.output_of(command=["env"], env={"COLOUR": " né #${{ inputs.x }} "}, inputs={"x": '"7"'}).splitlines()

    env = dict(line.split("=", 1) for line in lines)
    assert "private" not in env.values()
    assert (env["COLOUR"], env["LANG"]) == (' né #"7" ', "C.UTF-8")
    assert (env["SAYSO_EXECUTION"], env["SAYSO_STEP"], env["SAYSO_ATTEMPT"]) == ("demo-0a1b2c", "work", "2")
    assert env["SAYSO_FLOW_DIR"] == ("/flow" if confinement in ("bubblewrap", "podman") else str(rig.folder))
    assert env["SAYSO_OUTPUTS"] == env["ASTRAEUS_OUTPUTS"]
    assert not Path(env["SAYSO_OUTPUTS"]).is_relative_to(env["SAYSO_FLOW_DIR"])


def test_home_and_the_outputs_file_are_new_for_each_attempt(rig):
    script = """
        test "$PWD" -ef "$SAYSO_FLOW_DIR"
        ls -A "$HOME"; cat "$SAYSO_OUTPUTS"
        touch "$HOME/note"; echo n=1 > "$SAYSO_OUTPUTS"; rm "$(mktemp)"
    """
    assert [rig.output_of(script, key="same-" + str(os.getpid())) for _ in range(2)] == ["", ""]


def test_a_value_stays_one_piece_of_text(rig):
    value = "$(touch hacked) 'a  b' *\n\"é\" /flow/x ${{ inputs.x }}"
    script = """printf '[%s]' ${{ inputs.x }} '${{ inputs.x }}' "${{ inputs.x }}" "$1" "$V" """

    output = rig.output_of(script, args=["${{ inputs.x }}"], env={"V": "${{ inputs.x }}"}, inputs={"x": value})

    assert output == f"[{value}]" * 5


@under(*ON_THE_HOST)
@pytest.mark.parametrize("script", ["false; true", 'echo "$UNSET"', "false | true"])
def test_a_script_stops_at_its_first_mistake(rig, script):
    assert rig.run(script).result == Failure("Exited with code 1.")


def test_a_failed_attempt_has_its_exit_code_and_no_outputs(rig):
    assert rig.run('echo a=1 >> "$SAYSO_OUTPUTS"; exit 127').result == Failure("Exited with code 127.")


def test_death_by_a_signal_names_it(rig):
    assert "SIGUSR1" in rig.run("kill -USR1 $$").result.reason


def test_a_missing_program_is_not_retried(rig):
    result = rig.run(command=["kubctl", "get"]).result

    assert result.reason.startswith("The program 'kubctl' was not found on PATH")
    assert not result.retryable


@under(*ON_THE_HOST)
def test_a_missing_program_is_named_under_limits_too(rig):
    result = rig.run(command=["./kubctl"], memory_bytes=2**30, cpu_cores=1).result

    assert result.reason.startswith("The program './kubctl' was not found; a step starts in /flow")
    assert not result.retryable


def test_a_file_that_may_not_be_run(rig):
    (rig.folder / "tool").write_text("#!/bin/sh\n")

    result = rig.run(command=["./tool"]).result

    assert result.reason.startswith("The program './tool' could not be run: permission denied")
    assert not result.retryable


@pytest.mark.parametrize("place", [{"args": ["${{ inputs.x }}"] * 3}, {"env": {"V": "${{ inputs.x }}"}}])
def test_more_text_than_a_program_can_be_given(rig, place):
    result = rig.run(command=["true"], inputs={"x": "x" * 2**20}, **place).result

    assert "too long" in result.reason
    assert not result.retryable


@under("none")
def test_trouble_on_the_server_is_a_failure_and_not_an_exception(rig):
    rig.folder.rmdir()

    assert rig.run("true").result == Failure(f"The step could not be run: No such file or directory ({rig.folder}).")


@under(*ON_THE_HOST)
@pytest.mark.parametrize("replacement", ["ln -s /etc/os-release", "mkfifo", "mkdir"])
def test_the_outputs_file_must_stay_a_file(rig, replacement):
    assert "replaced" in rig.run(f'rm "$SAYSO_OUTPUTS"; {replacement} "$SAYSO_OUTPUTS"').result.reason


@under("none")
@pytest.mark.parametrize("prompt", [None, "go"], ids=["program", "agent"])
@pytest.mark.parametrize("slip", ["echo RECEIPT=7 >", "echo words >", "seq -f 'k%g=1' 2000 >", "seq 999999 >", "rm"])
def test_a_program_that_succeeded_is_not_run_again_for_its_outputs_file(rig, slip, prompt):
    result = rig.run(f'{slip} "$SAYSO_OUTPUTS"', prompt=prompt).result

    assert result.reason.endswith("The work itself was done, so it is not tried again.")
    assert not result.retryable


@under("none")
def test_a_huge_outputs_file_is_not_read_whole(rig):
    script = 'dd if=/dev/null of="$SAYSO_OUTPUTS" bs=1 seek=100000000000'

    assert "over 1 MiB" in rig.run(script).result.reason


@under(*ON_THE_HOST)
def test_cores_are_limited(rig):
    assert rig.output_of(command=["nproc"], cpu_cores=0.5) == "1\n"


@under(*ON_THE_HOST)
def test_a_long_log_keeps_its_start_and_its_end(rig, monkeypatch):
    monkeypatch.setattr(log, "HEAD_BYTES", 6)
    monkeypatch.setattr(log, "TAIL_BYTES", 7)

    output = rig.output_of("seq 100000")

    assert output.startswith("1\n2\n3\n\n[sayso: ")
    assert output.endswith("[sayso: 588,882 bytes are left out here.]\n100000\n")


@under(*ON_THE_HOST)
def test_no_descriptor_leaks_in_or_out(rig):
    rig.run("true")
    # What earlier tests left behind would otherwise be closed at any moment.
    gc.collect()
    before = len(list(Path("/dev/fd").iterdir()))

    output = rig.output_of("for n in $(seq 3 60); do if test -e /dev/fd/$n; then echo $n; fi; done")

    assert output == ""
    assert len(list(Path("/dev/fd").iterdir())) == before
