"""What reaches a program through the shell that waits for it, and the helper that makes Landlock's launchers."""

import os
import shutil
import signal
import subprocess

import pytest

from executions.worker.programs import landlock, waiting_shell
from executions.worker.programs.processes import is_alive
from tests.executions.worker.programs.rig import ON_THE_HOST, is_sleeping, under, unique_duration
from tests.support.client import until

AWKWARD = "'\"\\ $(touch ran) `touch ran`\n}\ntouch ran\n" + "".join(map(chr, range(1, 256))) + "ぁ\n\n"


@under(*ON_THE_HOST)
@pytest.mark.parametrize("value", ["", AWKWARD, AWKWARD * 200], ids=["empty", "awkward", "longer than a pipe holds"])
def test_arguments_variables_and_the_prompt_arrive_unchanged(rig, value):
    given = "${{ inputs.x }}"
    script = 'printf "%s|%s|" "$1" "$V"; cat'

    answer = rig.run(script, args=[given], env={"V": given}, prompt=f"exit 3\n{given}", inputs={"x": value}).answer

    assert answer == f"{value}|{value}|exit 3\n{value}"
    assert not (rig.folder / "ran").exists()


@pytest.fixture(params=["sh", "bash"])
def any_sh(request, monkeypatch):
    """Bash is sh on Fedora and macOS."""
    if request.param == "bash":
        for module in (waiting_shell, landlock):
            monkeypatch.setattr(module, "SHELL", (shutil.which("bash", path=os.defpath), "--posix", "-s"))


@under(*ON_THE_HOST)
@pytest.mark.usefixtures("any_sh")
def test_a_step_can_set_uid(rig):
    assert rig.output_of(command=["printenv", "UID"], env={"UID": "1234"}) == "1234\n"


@under(*ON_THE_HOST)
@pytest.mark.usefixtures("any_sh")
@pytest.mark.parametrize("value", ["a b", "a[$(echo > ran)]"])
def test_a_name_that_a_shell_reserves_costs_no_other_variable_and_runs_nothing(rig, value):
    names = subprocess.check_output(["bash", "-c", "compgen -v"], env={"PATH": os.defpath}, text=True).split()
    env = dict.fromkeys({*names, "OPTIND"} - {"PATH"}, value) | {"LAST": "here"}

    answer = rig.run(command=["printenv", "LAST"], env=env, prompt="echo > ran\n").answer

    assert answer.strip() == "here"
    assert not (rig.folder / "ran").exists()


@under(*ON_THE_HOST)
def test_a_program_has_no_input(rig):
    assert rig.output_of("test /dev/stdin -ef /dev/null; cat") == ""


@under("landlock")
def test_steps_end_with_the_helper_and_the_next_gets_a_new_one(rig):
    nap = unique_duration()
    with rig.running(command=["sleep", nap]) as (future, _):
        until(lambda: is_sleeping(nap))
        os.kill(helper := landlock._LAUNCHERS._helper[0].pid, signal.SIGKILL)

        assert future.result(timeout=60).result.retryable
    assert not is_sleeping(nap)
    until(lambda: not is_alive(helper))
    assert rig.output_of("echo fine") == "fine\n"
