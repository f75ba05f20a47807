"""A step's limits on memory and processes. Each program here is bounded by itself, should the limit fail."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from msgspec import structs

from executions.engine.result import Failure, Success
from executions.worker.programs import container_engine, launch, scratch
from executions.worker.programs.job import Limits
from executions.worker.programs.limiter import start_limited
from tests.executions.worker.programs.rig import LIMITS, ON_THE_HOST, is_sleeping, under, unique_duration
from tests.support.client import until
from tests.support.programs import require

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Steps are limited only on Linux.")

MIB = 2**20
OVER = "memory under its limit of 67,108,864 bytes. To allow more, raise the step's requested_resources.memory_bytes."
# Holds 24 MiB, in a way that busybox has too. In a container the kernel kills only `dd`, and the rest must follow.
HOLD = "{ dd if=/dev/zero bs=24M count=1 || kill -KILL 0; } | sleep 30"
FOUR_HOLDERS = f'for i in 1 2 3 4; do {HOLD} & all="${{all:-}} $!"; done; for each in $all; do wait $each; done'


def python(rig, code, **fields):
    require("/usr/bin/python3", "apt-get install python3")
    return rig.run(f"#!/usr/bin/python3\nimport mmap, os, subprocess, threading, time\n{code}", **fields).result


@pytest.fixture
def engine_without_cgroups(rig, monkeypatch):
    engine = replace(container_engine.find_engine(), has_cgroups=False)
    monkeypatch.setattr(launch, "find_engine", lambda _: engine)


def test_memory_is_limited(rig):
    hog = "BEGIN { text = 1; for (i = 0; i < 29; i++) text = text text }"

    assert rig.run(command=["awk", hog], memory_bytes=64 * MIB).result.reason.endswith(OVER)


def test_memory_is_counted_over_all_processes(rig):
    assert rig.run(FOUR_HOLDERS, memory_bytes=64 * MIB).result.reason.endswith(OVER)


@under("podman")
@pytest.mark.parametrize("script", [FOUR_HOLDERS, f"head -c 50000000 /dev/zero > /dev/big; {HOLD}"])
def test_a_container_is_measured_where_its_engine_has_no_cgroups(rig, engine_without_cgroups, script):
    assert rig.run(script, memory_bytes=64 * MIB).result == Failure(f"Ran out of {OVER}")


@under(*ON_THE_HOST)
def test_a_process_whose_parent_has_gone_counts(rig):
    script = f"for i in 1 2 3 4; do (setsid sh -c '{HOLD}' &); done; sleep 30"

    assert rig.run(script, memory_bytes=64 * MIB).result.reason.endswith(OVER)


@under("bubblewrap")
@pytest.mark.parametrize("folder", ["/dev/shm", "/dev"])
def test_files_in_a_tmpfs_count(rig, folder):
    result = rig.run(f"head -c 100M /dev/zero > {folder}/big; sleep 30", memory_bytes=64 * MIB).result

    assert result.reason.endswith(OVER)


@under(*ON_THE_HOST)
def test_its_home_counts_if_that_is_in_memory(rig, monkeypatch):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        monkeypatch.setattr(scratch.tempfile, "tempdir", folder)

        result = rig.run("head -c 100M /dev/zero > ~/big; sleep 30", memory_bytes=64 * MIB).result

    assert result.reason.endswith(OVER)


@under(*ON_THE_HOST)
@pytest.mark.parametrize("place", ["open(os.memfd_create('big'), 'wb')", "mmap.mmap(-1, 100 << 20)"])
def test_memory_with_no_name_counts(rig, place):
    code = f"file = {place}\nfor _ in range(100): file.write(b'x' * 2**20)\ntime.sleep(30)"

    assert python(rig, code, memory_bytes=64 * MIB).reason.endswith(OVER)


@under(*ON_THE_HOST)
@pytest.mark.parametrize(
    "code",
    [
        "held = b'x' * (50 << 20)\nfor _ in range(3): os.fork()\ntime.sleep(1)",
        "held = b'x' * (70 << 20)\nfor _ in range(300): subprocess.run('true')",
        "reserved = mmap.mmap(-1, 1 << 30, mmap.MAP_PRIVATE)\ntime.sleep(0.5)",
        "file = open('big', 'wb')\nfor _ in range(150): file.write(b'x' * 2**20); os.fsync(file.fileno())",
    ],
    ids=["shared by forks", "shared until exec", "only reserved", "on a disk"],
)
def test_what_takes_no_more_memory_is_not_counted(rig, code):
    assert python(rig, code, memory_bytes=128 * MIB) == Success()


def test_a_step_cannot_ask_for_more_than_the_operator_allows(rig):
    rig.configure(limits=structs.replace(LIMITS, memory_bytes=64 * MIB))

    reason = rig.run(FOUR_HOLDERS, memory_bytes=2**40).result.reason

    assert reason.endswith("of 67,108,864 bytes. Whoever runs the server can raise SAYSO_STEP_MEMORY_BYTES.")


def test_processes_are_limited_and_all_are_ended(rig):
    rig.configure(limits=Limits(memory_bytes=2**30, processes=20))
    duration = unique_duration()

    reason = rig.run(f"for i in $(seq 40); do sleep {duration} & done; sleep 30").result.reason

    assert reason.endswith("of 20 processes and threads. Whoever runs the server can raise SAYSO_STEP_PROCESSES.")
    assert not is_sleeping(duration)


@under(*ON_THE_HOST)
def test_threads_count_as_processes(rig):
    rig.configure(limits=Limits(memory_bytes=2**30, processes=20))

    result = python(rig, "for _ in range(40): threading.Thread(target=time.sleep, args=[30]).start()")

    assert "limit of 20 processes" in result.reason


def test_the_kernel_picks_a_step_before_the_server(rig):
    own = Path("/proc/self/oom_score_adj")
    before = own.read_text()

    assert (rig.output_of(command=["cat", str(own)]), own.read_text()) == ("1000\n", before)


@under(*ON_THE_HOST)
def test_a_program_with_no_supervisor_is_limited_too(rig):
    confinement = rig.prepare(FOUR_HOLDERS, memory_bytes=64 * MIB).confinement
    with scratch.fresh_scratch(confinement.job.key), start_limited(confinement) as (child, limiter), limiter.watching():
        until(lambda: child.process.poll() is not None)

        assert limiter.breach().reason.endswith(OVER)
