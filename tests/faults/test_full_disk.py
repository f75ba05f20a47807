"""A server on a small disk: a tmpfs, in a mount namespace that only the server is in."""

import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from flows.base.disk import MIB, disk_at
from tests.support.client import body_of, refusal, until
from tests.support.flow_builders import event, script
from tests.support.mailboxes import webhook_receiver
from tests.support.server import SAYSO, Server, clean_environment

UNTIL_TOLD = "touch begun; until [ -e go ]; do sleep 0.02; done"
RETRIED = {"retry": {"max": 3}}


class SmallDisk:
    """`inside` goes before a command that should see it at `mount`. Tests reach it through `path`."""

    def __init__(self, mount, holder):
        self.mount, self.path = mount, Path(f"/proc/{holder.pid}/root{mount}")
        self.inside = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]

    def fill(self, leaving=0):
        with (self.path / "filler").open("ab", buffering=0) as file:
            while (room := disk_at(self.path).free - leaving) > 0:
                # The server may take the last of it first.
                with suppress(OSError):
                    file.write(bytes(min(room, MIB)))

    def empty(self):
        (self.path / "filler").unlink()

    def flow_folder(self, execution):
        return until(lambda: list(self.path.glob(f"workspaces/*/executions/{execution.name}/flow/begun")))[0].parent


@contextmanager
def small_disk(mount):
    if not shutil.which("unshare"):
        pytest.skip("Needs unshare, from util-linux.")
    mount.mkdir()
    hold = 'mount -t tmpfs -o size=128m small "$0" && echo mounted && read -r _'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", hold, mount]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("Needs user namespaces.")
        yield SmallDisk(mount, holder)


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path / "data") as disk:
        yield disk


def server_on(disk, folder, **env):
    server = Server(folder, **env)
    server.program = [*disk.inside, SAYSO]
    return server


@pytest.fixture
def server(disk, tmp_path):
    with server_on(disk, tmp_path) as server:
        server.admin = lambda *arguments: run_inside(disk, server, "admin", *arguments).stdout.strip()
        yield server


def run_inside(disk, server, *arguments, stdin=""):
    command, env = [*disk.inside, SAYSO, *arguments], clean_environment(**server.env)
    return subprocess.run(command, env=env, input=stdin, capture_output=True, text=True, timeout=120)


def health(server):
    return httpx.get(f"{server.url}/healthz", trust_env=False, timeout=60)


def check_stopped_for_good(execution, step="hog"):
    [attempt] = execution.ended()["steps"][step]["attempts"]
    assert attempt["state"] == "Failed"
    assert "was writing while the disk was nearly full" in attempt["reason"]


@pytest.mark.parametrize(
    "writing",
    [
        "while :; do head -c 300K /dev/zero >> big; sleep 0.02; done",
        "exec 3> big; rm big; while :; do head -c 300K /dev/zero >&3; sleep 0.02; done",
        "while :; do head -c 300K /dev/zero; sleep 0.02; done",
    ],
    ids=["a file", "a file with no name", "its log"],
)
def test_near_the_reserve_only_the_step_that_writes_is_stopped(disk, server, writing):
    admin = server.client()
    # It writes much, but to no disk.
    quiet = admin.launch(script("quiet", "touch begun; until [ -e go ]; do head -c 2M /dev/zero | cksum > sum; done"))
    folder = disk.flow_folder(quiet)
    disk.fill(leaving=20 * MIB)
    both = admin.launch(script("hog", writing, **RETRIED), script("sibling", UNTIL_TOLD), on_failure="continue")

    until(lambda: both.states()["hog"] == "Failed")
    for each in (folder, disk.flow_folder(both)):
        (each / "go").touch()

    check_stopped_for_good(both)
    assert (quiet.outcome(), both.states()["sibling"]) == ("Succeeded", "Succeeded")


def test_after_a_step_fills_the_disk_results_cancels_and_deletions_still_work(disk, server):
    admin = server.client()
    waiting, flow = admin.launch(event()), admin.save_flow(script("a"))
    quiet = admin.launch(script("quiet", f"{UNTIL_TOLD}; seq 5000", **RETRIED), script("next", needs=["quiet"]))
    folder = disk.flow_folder(quiet)
    hog = admin.launch(script("hog", "fallocate -l $(($(stat -f -c '%a * %S' .) - 65536)) big; yes >> big", **RETRIED))
    check_stopped_for_good(hog)
    disk.fill()

    (folder / "go").touch()
    until(lambda: "Waiting for room" in str(quiet.read()["steps"]["next"]))
    assert [each["state"] for each in quiet.read()["steps"]["quiet"]["attempts"]] == ["Succeeded"]
    assert health(server).status_code == 503
    assert "disk is full" in refusal(admin.post("/flow-executions", json={"flow": flow}), 503)
    disk.fill()
    assert body_of(waiting.post("cancel"))["status"]["state"] == "Cancelled"
    disk.fill()
    assert admin.delete(hog.path).status_code == 204

    assert (quiet.outcome(), admin.start(flow).outcome()) == ("Succeeded", "Succeeded")
    assert health(server).status_code == 200
    until(lambda: (disk.path / "ballast").stat().st_size == 16 * MIB)


def test_a_start_on_a_full_disk_uses_the_ballast_or_says_what_to_do(disk, server):
    server.stop()
    disk.fill()
    server.launch()
    server.wait_until_started()
    assert health(server).json()["detail"] == "There is no room on the server's disk."

    server.stop()
    (disk.path / "ballast").unlink()
    disk.fill()
    done = run_inside(disk, server, "serve", "--port", str(server.port))
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert f"The disk of {disk.mount} is full. Enlarge it, or delete" in done.stderr
    assert "Nothing new starts" in run_inside(disk, server, "doctor").stdout


def test_an_upload_is_kept_out_of_the_reserve(disk, server):
    admin = server.client()
    disk.fill(leaving=24 * MIB)

    def upload(size):
        return admin.post("/uploads", params={"kind": "file", "name": "data"}, content=bytes(size))

    assert "no room for this upload" in refusal(upload(10 * MIB), 503)
    assert list(disk.path.glob("workspaces/*/incoming/*")) == []
    assert upload(MIB).is_success


def test_the_folder_for_temporary_files_has_a_reserve_too(tmp_path):
    with small_disk(tmp_path / "tmp") as disk, server_on(disk, tmp_path, TMPDIR=str(disk.mount)) as server:
        admin = server.client()
        disk.fill(leaving=20 * MIB)
        writing = 'while :; do head -c 300K /dev/zero >> "$HOME/big"; sleep 0.02; done'
        check_stopped_for_good(admin.launch(script("hog", writing, **RETRIED)))
        refused = admin.post("/uploads", params={"kind": "file", "name": "data"}, content=bytes(10 * MIB))
        assert "no room for this upload" in refusal(refused, 503)


def test_admins_are_told_once_each_time(disk, server):
    admin = server.client()
    with webhook_receiver() as receiver:
        channel = {"url": f"json://127.0.0.1:{receiver.port}", "topics": ["execution_failed"]}
        body_of(admin.put("/notifications/chat", json=channel))
        for times in (1, 2):
            disk.fill()
            until(lambda times=times: len(receiver.received) >= times)
            disk.empty()
            until(lambda: not (disk.path / "disk-low").exists())

    assert [each["title"] for each in receiver.received] == ["The server's disk is nearly full"] * 2
