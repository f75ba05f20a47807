"""However an attempt ends, nothing of it goes on."""

import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from executions.engine.result import Failure, Success
from executions.worker.programs import processes
from executions.worker.programs.attempt import run
from executions.worker.programs.job import Stop
from executions.worker.programs.launch import end_leftovers
from executions.worker.programs.scratch import scratch_path
from executions.worker.programs.waiting_shell import WaitingShell
from tests.executions.worker.programs.rig import ON_THE_HOST, is_sleeping, under, unique_duration
from tests.support.client import until
from tests.support.programs import require

STOPPED = Failure("Stopped on request.")

SERVER = """
import sys
import time
import pytest
from pathlib import Path
from executions.worker.programs import launch
from tests.support.client import until
from tests.executions.worker.programs.rig import Rig

confinement, data_dir, image, key, script = sys.argv[1:]
if confinement == "landlock":
    launch.find_bubblewrap = lambda: None
Rig(Path(data_dir), sandbox="off" if confinement == "none" else "auto", image=image or None).run(script, key=key)
"""


def test_a_stop_reaches_the_programs_trap_and_the_log_is_live(rig):
    nap = unique_duration()
    script = f"trap 'echo tidied; exit 0' TERM; sleep {nap} & echo ready; wait"
    with rig.running(script, grace_seconds=600) as (future, stop):
        until(lambda: rig.log == "ready\n")
        stop.request()

        assert future.result().result == STOPPED
    assert rig.log == "ready\ntidied\n"
    assert not is_sleeping(nap)


TOOL = "trap 'sleep 0.3; rm lock; exit 1' TERM; sleep 100 & touch lock; wait"


@pytest.mark.parametrize(
    "step",
    [
        {"script": 'sh -c "$TOOL"; touch went-on'},
        {"script": 'sh -c "$TOOL" | cat || touch went-on'},
        {"script": '(setsid sh -c "$TOOL" >/dev/null 2>&1 &); sleep 100'},
        {"command": ["env", "sh", "-c", 'sh -c "$TOOL"; touch went-on']},
    ],
    ids=["not last", "piped", "daemon", "command"],
)
def test_every_process_gets_the_signal_and_the_grace_though_the_shell_exits_at_once(rig, step):
    with rig.running(**step, env={"TOOL": TOOL}, grace_seconds=600) as (future, stop):
        until((rig.folder / "lock").exists)
        stop.request()

        assert future.result(timeout=60).result == STOPPED
    assert not list(rig.folder.iterdir())


def test_what_outlives_the_shell_is_killed_when_the_grace_is_over(rig):
    nap = unique_duration()
    with rig.running(f"(trap '' TERM; setsid sleep {nap}); true", grace_seconds=1) as (future, stop):
        until(lambda: is_sleeping(nap))
        stop.request()

        assert future.result(timeout=60).result == STOPPED
    assert not is_sleeping(nap)


@pytest.mark.parametrize("as_command", [False, True], ids=["script", "command"])
def test_a_log_that_passes_through_a_filter_is_complete(rig, as_command):
    # The filter prints nothing until the script has ended.
    script = 'mkfifo pipe; (said=$(cat pipe); sleep 0.1; echo "[$said]") & exec > pipe; echo full; exit 3'
    run_result = rig.run(command=["sh", "-c", script]) if as_command else rig.run(script)

    assert (run_result.result, rig.log) == (Failure("Exited with code 3."), "[full]\n")


def test_a_daemon_that_keeps_writing_does_not_hold_the_step(rig):
    assert rig.run("while sleep 0.01; do echo tick; done & echo n=1 > $SAYSO_OUTPUTS").result == Success({"n": "1"})


def test_a_script_may_signal_its_own_group(rig):
    nap = unique_duration()
    script = f"trap '' TERM; sleep {nap} >/dev/null 2>&1 & kill 0"

    assert rig.run(script, timeout_seconds=60).result == Success()
    assert not is_sleeping(nap)


def test_a_program_with_no_trap_needs_no_grace(rig):
    nap = unique_duration()
    with rig.running(command=["sleep", nap], grace_seconds=600) as (future, stop):
        until(lambda: is_sleeping(nap))
        stop.request()

        assert future.result(timeout=60).result == STOPPED


def test_a_program_that_ignores_the_signal_is_killed_with_its_descendants(rig):
    naps = unique_duration(), unique_duration()
    with rig.running("trap '' TERM; setsid sleep {} & sleep {}".format(*naps), grace_seconds=0) as (future, stop):
        until(lambda: all(map(is_sleeping, naps)))
        stop.request()

        assert future.result(timeout=60).result == STOPPED
    assert not any(map(is_sleeping, naps))


def test_a_stop_in_the_middle_of_the_start(rig):
    nap = unique_duration()
    with rig.running(command=["sleep", nap], grace_seconds=1) as (future, stop):
        until(scratch_path(rig.last_job.key).exists)
        stop.request()

        assert future.result(timeout=60).result == STOPPED
    assert not is_sleeping(nap)


@under("none")
def test_a_stop_before_the_start_runs_nothing(rig):
    with Stop() as stop:
        stop.request()
        assert run(rig.prepare("touch ran"), stop).result == STOPPED
    assert not (rig.folder / "ran").exists()


def test_a_worker_that_is_frozen_at_the_spawn_starts_nothing_after_its_lease(rig, monkeypatch):
    launch = rig.prepare("touch ran")

    def frozen(start):
        def start_late(*arguments, **options):
            until(lambda: time.time() > stop.deadline + 0.02)
            return start(*arguments, **options)

        return start_late

    if rig.image:
        monkeypatch.setattr(subprocess, "Popen", frozen(subprocess.Popen))
    else:
        monkeypatch.setattr(WaitingShell, "run", frozen(WaitingShell.run))
    # Every check of the worker's own comes before the freeze.
    monkeypatch.setattr(Stop, "is_overdue", False)
    with Stop() as stop:
        stop.deadline = time.time() + 0.2
        assert run(launch, stop).result.retryable

    assert "lease had run out" in rig.log
    assert not (rig.folder / "ran").exists()


@pytest.mark.parametrize(
    ("program", "reason"), [("true", ""), ("kubctl", "was not found"), ("./notes", "permission denied")]
)
def test_a_lease_that_holds_changes_no_result(rig, program, reason):
    (rig.folder / "notes").touch()
    with Stop() as stop:
        stop.deadline = time.time() + 600
        result = run(rig.prepare(command=[program]), stop).result

    assert result == rig.run(command=[program]).result
    assert reason in result.reason


def test_a_stop_after_the_end_touches_no_descriptor():
    with Stop() as stop:
        pass
    stop.request()
    assert stop.requested


@under(*ON_THE_HOST)
def test_a_timeout_is_a_failure_to_retry(rig):
    run_result = rig.run("trap 'echo late; exit 0' TERM; sleep 100 & wait", timeout_seconds=1)

    assert run_result.result == Failure("Timed out after 1 second.", retryable=True)
    assert rig.log == "late\n"


@under("none")
def test_the_longest_timeout_can_be_waited_for(rig):
    assert rig.run("true", timeout_seconds=2_592_000).result == Success()


def test_what_is_left_in_the_background_ends_with_the_step(rig):
    naps = [unique_duration() for _ in range(3)]
    script = "sleep {} & env -i sleep {} & (setsid sleep {} >/dev/null 2>&1 &); until test -e go; do sleep 0.01; done"
    with rig.running(script.format(*naps)) as (future, _):
        until(lambda: all(map(is_sleeping, naps)))
        (rig.folder / "go").touch()

        assert future.result().result == Success()
    assert not any(map(is_sleeping, naps))


@pytest.mark.parametrize("seconds_ago", [0, 5])
def test_every_later_process_is_found_however_long_ago_the_first_began(seconds_ago):
    began = processes.Moment.now()._replace(time=time.monotonic() - seconds_ago)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as later:
        (gone := subprocess.Popen(["true"])).wait()
        found = processes.pids_since(began)
    assert later.pid in found
    assert not found & {1, gone.pid}


@under("none")
def test_a_system_with_no_proc_and_no_pidfds(rig, monkeypatch):
    monkeypatch.setattr(processes, "PROC", rig.folder / "missing")
    monkeypatch.delattr(os, "pidfd_open", raising=False)
    nap = unique_duration()

    assert rig.run(f"sleep {nap} & echo done; exit 4").result == Failure("Exited with code 4.")
    assert rig.log == "done\n"
    until(lambda: not is_sleeping(nap))


@contextmanager
def lost_attempt(rig, confinement):
    """Kill a server in the middle of a step. Gives the attempt's key, and a probe of whether the step goes on."""
    key, naps = f"lost-{secrets.token_hex(6)}", [unique_duration() for _ in range(3)]
    script = "setsid sleep {} & env -i sleep {} & sleep {}; true".format(*naps)
    arguments = [confinement, rig.host.data_dir, rig.image or "", key, script]
    with subprocess.Popen([sys.executable, "-c", SERVER, *arguments], cwd=Path(__file__).parents[4]) as server:
        try:
            until(lambda: all(map(is_sleeping, naps)))
        finally:
            server.kill()
    try:
        yield key, lambda: any(map(is_sleeping, naps))
    finally:
        end_leftovers(key, in_container=bool(rig.image))


@under("bubblewrap", "landlock")
def test_a_sandbox_dies_with_the_server(rig, confinement):
    with lost_attempt(rig, confinement) as (key, goes_on):
        until(lambda: not goes_on())
        assert scratch_path(key).exists()
    assert not scratch_path(key).exists()


@under("none")
def test_a_lost_process_is_ended_on_recovery(rig, confinement):
    bystander = unique_duration()
    with lost_attempt(rig, confinement) as (key, goes_on), rig.running(command=["sleep", bystander], key=f"{key}0"):
        until(lambda: is_sleeping(bystander))
        assert goes_on()

        assert end_leftovers(key, in_container=False)

        until(lambda: not goes_on())
        assert is_sleeping(bystander)


@under("none")
def test_a_lost_process_is_found_without_proc(rig, confinement, monkeypatch):
    require("ps", "apt-get install procps")
    monkeypatch.setattr(processes, "PROC", rig.folder / "missing")
    with lost_attempt(rig, confinement) as (key, goes_on):
        assert end_leftovers(key, in_container=False)

        until(lambda: not goes_on())


@under("podman")
def test_a_lost_container_is_removed_on_recovery(rig, confinement, podman):
    with lost_attempt(rig, confinement) as (key, goes_on):
        assert podman.container_names() == [f"sayso-{key}"]

        assert end_leftovers(key, in_container=True)

        assert not goes_on()
        assert podman.container_names() == []
