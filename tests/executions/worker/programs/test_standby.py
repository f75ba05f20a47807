"""What is made ready for the next step serves that step alone, and nothing of it stays."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

from executions.engine.result import Success
from executions.worker.programs import scratch
from executions.worker.programs.attempt import run
from executions.worker.programs.job import Mount, Stop
from executions.worker.programs.processes import family, is_alive
from executions.worker.programs.standby import Standby
from tests.executions.worker.programs.rig import ON_THE_HOST, under
from tests.support.client import until

pytestmark = [pytest.mark.skipif(sys.platform != "linux", reason="Needs /proc."), under(*ON_THE_HOST)]

SERVER = """
import sys
from contextlib import closing
from pathlib import Path
from executions.worker.programs.standby import Standby
from tests.executions.worker.programs.rig import Rig

rig = Rig(Path(sys.argv[1]), sandbox=sys.argv[2])
with closing(Standby()) as rig.standby:
    rig.run("true", is_followed=True)
    rig.standby._next.shell.wait_until_ready()
    print(flush=True)
    sys.stdin.read()
"""


FRESH_SECONDS = "executions.worker.programs.standby.FRESH_SECONDS"


@pytest.fixture(autouse=True)
def standby(rig, tmp_path, monkeypatch):
    monkeypatch.setattr(scratch.tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(FRESH_SECONDS, 3600)
    with closing(Standby()) as rig.standby:
        yield rig.standby


@pytest.fixture
def sandboxed(confinement):
    if confinement == "none":
        pytest.skip("Needs a sandbox.")


def spare_after(rig, script="true", **fields):
    rig.output_of(script, is_followed=True, **fields)
    return rig.standby._next


def homes():
    """Another thread removes the empty folders of a step that has ended, which `os.walk` does not mind."""
    return [folder for folder, _, _ in os.walk(scratch.scratch_root()) if folder.endswith("/home")]


def test_the_next_step_gets_the_spare_and_nothing_of_the_step_before(rig):
    spare = spare_after(rig, 'touch ~/note "$(mktemp -p ~)"; echo a=1 > "$SAYSO_OUTPUTS"', env={"TOKEN": "private"})
    started = []
    spare.shell.run = lambda *order, run=spare.shell.run: started.append(run(*order))

    result = rig.run('ls -A ~; env | grep private || true; echo b=2 >> "$SAYSO_OUTPUTS"').result

    assert (result, rig.log, len(started)) == (Success({"b": "2"}), "", 1)
    until(lambda: not homes())


def test_a_spare_gets_the_limits_of_the_step_that_takes_it(rig):
    spare_after(rig)

    assert rig.output_of("nproc; cat /proc/self/oom_score_adj", cpu_cores=1) == "1\n1000\n"


def test_a_step_of_another_execution_gets_its_own_folder(rig):
    spare = spare_after(rig, "touch theirs")
    rig.folder = rig.folder.with_name("other")
    rig.folder.mkdir()

    assert rig.output_of("ls -A") == ""
    assert spare.shell.process.returncode is not None


def test_a_folder_that_was_replaced_is_not_kept(rig):
    spare_after(rig, "touch old").shell.wait_until_ready()
    rig.folder.rename(rig.folder.with_name("aside"))
    rig.folder.mkdir()

    assert rig.output_of("ls -A") == ""


def test_a_tool_that_was_installed_again_during_a_long_step_is_found(rig, monkeypatch, tmp_path_factory):
    tools = tmp_path_factory.mktemp("tools")
    rig.configure(readable_paths=(tools,))
    spare_after(rig).shell.wait_until_ready()
    tools.rmdir()
    tools.mkdir()
    (tools / "version").write_text("2")
    monkeypatch.setattr(FRESH_SECONDS, 0)

    assert rig.output_of(f"cat {tools}/version") == "2"


def test_an_agent_can_follow_a_program(rig):
    spare_after(rig)

    assert rig.run("cat; echo aside >&2", prompt="hello").answer == "hello"


def test_a_spare_with_a_network_or_a_drive_goes_to_no_step_without(rig, confinement):
    if confinement != "bubblewrap":
        pytest.skip("Needs namespaces.")
    spare_after(rig)
    assert rig.output_of("readlink /proc/self/ns/net", network=False).strip() != str(
        Path("/proc/self/ns/net").readlink()
    )
    spare_after(rig, "touch /tmp/note", mounts=(Mount(source=rig.folder, path="/data", read_only=True),))
    assert rig.output_of("ls -A /tmp; test ! -e /data") == ""


def test_a_step_in_a_spare_changes_the_modes_of_its_own_files_and_no_others(rig, sandboxed):
    (servers := rig.host.data_dir / "servers").touch(0o600)
    spare = spare_after(rig)
    own = 'for file in ~/a "$(mktemp)" b; do touch "$file"; chmod 751 "$file"; stat -c %a "$file"; done'

    assert rig.output_of(f"{own}; ! chmod 777 {servers} 2>/dev/null") == "751\n" * 3
    assert (spare.shell.process.returncode, servers.stat().st_mode & 0o777) == (0, 0o600)


def test_a_step_cannot_reach_the_spare_of_the_step_after_it(rig, sandboxed):
    spare = spare_after(rig)
    spare.shell.wait_until_ready()
    shell = family(spare.shell.process.pid)[-1]
    with closing(Standby()) as rig.standby:
        for path in (f"/proc/{shell}/fd/0", spare.scratch / "home" / "note"):
            assert rig.output_of(f"(: > {path}) 2>/dev/null || echo refused") == "refused\n"


def test_a_spare_without_a_network_goes_to_no_step_with_one_nor_the_reverse(rig, sandboxed):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"bash -c ': </dev/tcp/127.0.0.1/{server.getsockname()[1]}' 2>/dev/null && echo yes || echo no"
        said = [rig.output_of(connect, network=has_it, is_followed=True) for has_it in (True, False, False, True)]

    assert said == ["yes\n", "no\n", "no\n", "yes\n"]


def test_a_spare_whose_folder_another_step_had_is_not_used(rig):
    spare = spare_after(rig)
    with Stop() as stop:
        stop.request()
        run(rig.prepare("true"), stop)

    assert spare.shell.process.returncode is not None
    until(lambda: not homes())


@pytest.mark.parametrize("is_ready", [False, True])
def test_a_spare_that_died_costs_no_step(rig, confinement, is_ready):
    spare = spare_after(rig)
    if is_ready:
        spare.shell.wait_until_ready()
    until(lambda: len(family(spare.shell.process.pid)) > (confinement != "none"))
    for pid in reversed(family(spare.shell.process.pid)):
        # A sandbox may have gone with its shell.
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    spare.shell.process.wait()

    assert rig.output_of("echo fine") == "fine\n"


def test_an_unused_spare_goes(rig):
    with closing(Standby()) as rig.standby:
        spare = spare_after(rig)

    assert spare.shell.process.returncode is not None
    until(lambda: not homes())


def test_what_a_crash_leaves_goes_and_what_a_live_server_keeps_stays(rig, tmp_path):
    def another_server_runs():
        subprocess.run(argv, input=b"", stdout=subprocess.DEVNULL, check=True, **options)

    argv = [sys.executable, "-c", SERVER, rig.host.data_dir, rig.host.sandbox]
    options = {"cwd": Path(__file__).parents[4], "env": os.environ | {"TMPDIR": str(tmp_path)}}
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as server:
        server.stdout.readline()
        waiting = family(server.pid)[1:]
        another_server_runs()
        assert waiting
        until(lambda: len(homes()) == 1)
        server.kill()

    until(lambda: not any(map(is_alive, waiting)))
    another_server_runs()
    assert not list(scratch.scratch_root().iterdir())
