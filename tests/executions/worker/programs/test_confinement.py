"""What a confined step can reach, and what it cannot."""

import os
import secrets
import socket
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from executions.engine.result import Failure, Success
from executions.worker.programs import landlock
from executions.worker.programs import landlock_launcher as launcher
from executions.worker.programs.forked import Forker
from executions.worker.programs.job import Mount, RefusalError
from executions.worker.programs.processes import descendants, session_of
from executions.worker.programs.scratch import scratch_root
from tests.executions.worker.programs.rig import SANDBOXES, Rig, command_lines, under
from tests.support.client import until
from tests.support.programs import require

CONFINED = (*SANDBOXES, "podman")


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def own_children():
    """The /proc folders of the processes that confinements of this process have started."""
    leaders = [Path(f"/proc/{pid}") for pid in descendants(os.getpid()) if session_of(pid) == pid]
    return [folder for folder in leaders if f"PPid:\t{os.getpid()}\n" in (folder / "status").read_text()]


def require_landlock(confinement, version):
    if confinement == "landlock" and launcher.call("syscall", launcher.CREATE_RULESET, None, 0, 1) < version:
        pytest.skip(f"This needs version {version} of Landlock.")


@under(*CONFINED)
def test_the_server_is_out_of_reach(rig):
    database = rig.host.data_dir / "database"
    database.write_text("private")
    script = """
        cat "$DATABASE" ../../database "/proc/$SERVER/environ" "/proc/$SERVER/root/$DATABASE" || true
        truncate -s 0 "$DATABASE" || true
        ln "$DATABASE" link || true
        grep CapEff /proc/self/status
    """

    output = rig.output_of(f"exec 2>/dev/null; {script}", env={"DATABASE": str(database), "SERVER": str(os.getpid())})

    assert output.endswith("CapEff:\t0000000000000000\n")
    assert "private" not in output
    assert "PYTEST" not in output
    assert database.read_text() == "private"
    assert not (rig.folder / "link").exists()


@under(*SANDBOXES)
def test_the_system_is_read_only_and_its_secrets_are_hidden(rig):
    script = "for f in /usr/bin/env /etc/passwd /proc/sys/kernel/hostname; do (: >> $f) && echo $f; done"

    assert rig.output_of(f"exec 2>/dev/null; {script}; cat /etc/shadow || true") == ""


@under(*SANDBOXES)
def test_git_works_without_the_systems_settings(rig):
    commit = "git -c user.name=step -c user.email=step@localhost commit -q --allow-empty -m first"

    assert rig.output_of(f"git init -q -b main; {commit}; git log --format=%s").strip() == "first"


@under(*SANDBOXES)
def test_the_server_cannot_be_signalled(rig, confinement):
    require_landlock(confinement, launcher.SCOPES_VERSION)

    assert rig.run(f"kill -0 {os.getpid()}").result == Failure("Exited with code 1.")


@under(*SANDBOXES)
def test_a_socket_file_of_the_host_is_out_of_reach(rig, confinement, tmp_path, monkeypatch):
    require_landlock(confinement, 9)
    require("perl", "apt-get install perl")
    monkeypatch.chdir(tmp_path)
    connect = "socket(S, AF_UNIX, SOCK_STREAM, 0); print connect(S, pack_sockaddr_un($ARGV[0])) ? 'in' : 'out'"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("service")
        listener.listen()

        assert rig.output_of(command=["perl", "-MSocket", "-e", connect, "../../../service"]) == "out"


@pytest.fixture
def folder_apart():
    """Hiding a folder takes a mount for each neighbour on the way to it, and `tmp_path` has one for each test run."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        yield Path(folder)


@under(*SANDBOXES)
@pytest.mark.parametrize("given", ["parent", "link to the parent", "itself", "inside", "root"])
def test_no_readable_path_opens_the_data_folder(confinement, folder_apart, given):
    rig = Rig(folder_apart / "app data", sandbox="auto", image=None)
    data_dir = rig.host.data_dir
    (data_dir / "drives/key").write_text("private")
    (folder_apart / "shortcut").symlink_to(data_dir)
    (folder_apart / "up").symlink_to(folder_apart)
    paths = {"parent": folder_apart, "link to the parent": folder_apart / "up", "itself": data_dir, "root": Path("/")}
    rig.configure(readable_paths=(paths.get(given, data_dir / "drives"),))
    routes = [data_dir, folder_apart / "shortcut", folder_apart / "up" / data_dir.name]

    output = rig.output_of(
        'for d; do cat "$d/drives/key" || true; done 2>/dev/null; touch mine; ls "$ROOT" 2>/dev/null || true',
        args=list(map(str, routes)),
        env={"ROOT": str(scratch_root())},
    )

    assert output == ""


@under(*SANDBOXES)
def test_a_readable_path_can_be_read_and_not_written(rig, tmp_path):
    (tmp_path / "manual").write_text("page\n")
    rig.configure(readable_paths=(tmp_path, tmp_path / "missing"))

    assert rig.output_of('cat "$1"; (echo x >> "$1") 2>/dev/null || true', args=[f"{tmp_path}/manual"]) == "page\n"
    assert (tmp_path / "manual").read_text() == "page\n"


@under(*SANDBOXES)
def test_programs_are_found_past_the_folders_that_the_sandbox_hides(rig, tmp_path, monkeypatch):
    for name in ("bash", "cat", "only-here"):
        program(tmp_path / "shims" / name, "echo shim")
    program(tmp_path / "tools/greet", "echo hello")
    monkeypatch.setenv("PATH", f"{tmp_path}/shims:{tmp_path}/tools:{os.environ['PATH']}")
    rig.configure(readable_paths=(tmp_path / "tools",))

    assert rig.output_of("greet | cat") == "hello\n"
    assert rig.output_of(command=["cat"]) == ""
    assert "SAYSO_SANDBOX_PATHS" in rig.run(command=["only-here"]).result.reason


@under(*CONFINED)
@pytest.mark.parametrize("ending", ["", "\nsecond line"], ids=["one line", "two lines"])
def test_a_steps_variables_show_nowhere_outside_and_steer_nothing(rig, ending):
    secret = secrets.token_hex(8)
    names = ["DOCKER_HOST", "CONTAINERS_CONF", "PYTHONHOME", "LD_LIBRARY_PATH", "XDG_RUNTIME_DIR"]
    env = dict.fromkeys(names, f"/{secret}{ending}") | {"PATH": f"/bin:/usr/bin:/{secret}{ending}"}
    with rig.running('echo "$DOCKER_HOST"; until test -e go; do sleep 0.01; done', env=env) as (future, _):
        until(lambda: rig.log == f"/{secret}{ending}\n")

        assert secret not in str(list(command_lines()))
        # One may be the helper of which Landlock's launchers are copies.
        wrappers = own_children()
        assert wrappers
        for wrapper in wrappers:
            given = dict(item.partition("=")[::2] for item in (wrapper / "environ").read_text().split("\0"))
            assert not [name for name in env if secret in given.get(name, "")]
        (rig.folder / "go").touch()
        assert future.result().result == Success()


@under("bubblewrap")
def test_tmp_is_fresh(rig):
    assert [rig.output_of("ls -A /tmp; touch /tmp/note") for _ in range(2)] == ["", ""]


@under("bubblewrap", "podman")
@pytest.mark.parametrize("network", [True, False])
def test_the_network_is_the_hosts_or_none(rig, network):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        knock = f"nc 127.0.0.1 {port} -e true" if rig.image else f": < /dev/tcp/127.0.0.1/{port}"

        assert isinstance(rig.run(knock, network=network).result, Success) == network


@under("bubblewrap", "podman")
def test_other_drives_are_mounted(rig):
    cache, archive = rig.folder.with_name("cache"), rig.folder.with_name("archive")
    cache.mkdir()
    archive.mkdir()
    (archive / "old").write_text("kept")
    mounts = (
        Mount(source=cache, path="/mnt/my cache", read_only=False),
        Mount(source=archive, path="/archive", read_only=True),
    )

    rig.output_of("cp /archive/old '/mnt/my cache/new'; ! touch /archive/new", mounts=mounts)

    assert (cache / "new").read_text() == "kept"
    assert not (archive / "new").exists()


@under("bubblewrap", "podman")
@pytest.mark.parametrize("paths", [["/data", "/data/inner"], ["/proc/sys"], ["/.sayso"]])
def test_overlapping_mounts_are_refused(rig, paths):
    with pytest.raises(RefusalError, match="overlaps"):
        rig.prepare("true", mounts=tuple(Mount(source=rig.folder, path=path, read_only=True) for path in paths))


@under("bubblewrap")
def test_a_sandbox_that_cannot_be_built_says_why(rig):
    mounts = (Mount(source=rig.folder, path="/usr/no-such-folder", read_only=True),)

    reason = rig.run("true", mounts=mounts).result.reason

    assert reason.startswith("The sandbox could not start: ")
    assert "/usr/no-such-folder" in reason


@under("none")
@pytest.mark.parametrize("network", [False, ("example.com",)])
def test_a_narrower_network_is_refused_with_no_sandbox(rig, network):
    with pytest.raises(RefusalError, match=r"(network: false|list of hosts) needs bubblewrap"):
        rig.prepare("true", network=network)


@under("landlock", "none")
def test_what_needs_namespaces_is_refused_without_them(rig):
    with pytest.raises(RefusalError, match="datavolume_refs needs bubblewrap"):
        rig.prepare("true", mounts=(Mount(source=rig.folder, path="/data", read_only=True),))


@under("landlock")
def test_a_step_can_read_more_paths_than_its_launcher_may_hold_open(rig, tmp_path, monkeypatch):
    # They lie beside the data folder, so each needs a rule of its own.
    for n in range(100):
        (tmp_path / f"tool{n}").write_text(str(n))
    rig.configure(readable_paths=(tmp_path,))
    limited = ("/bin/sh", "-c", 'ulimit -n 64; exec "$@"', "sh")
    with closing(Forker(Path(launcher.__file__), limited)) as forker:
        monkeypatch.setattr(landlock, "_LAUNCHERS", forker)

        assert rig.output_of(f"cat {tmp_path}/tool99") == "99"
