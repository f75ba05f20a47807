"""What Landlock alone would leave open: the modes, owners, times and attributes of files, and socket files."""

import os
import resource
import socket
import subprocess

import pytest

from executions.worker.programs import landlock
from executions.worker.programs.job import RefusalError
from tests.executions.worker.programs.rig import SANDBOXES, under
from tests.support.programs import require

# Prints the changes that the file took, by each way to name it.
CHANGES = """#!/usr/bin/python3
import os, sys
path, ids = sys.argv[1], (os.getuid(), os.getgid())
changes = {
    "mode": lambda file, **how: os.chmod(file, 0o751, **how),
    "owner": lambda file, **how: os.chown(file, *ids, **how),
    "times": lambda file, **how: os.utime(file, ns=(1_000_000_005, 2_000_000_007), **how),
    "removal": lambda file, **how: os.removexattr(file, "user.old", **how),
    "attribute": lambda file, **how: os.setxattr(file, "user.new", b"a\\0b", **how),
}
os.symlink(path, "link")
ways = [
    lambda change: change(path),
    lambda change: change("link"),
    lambda change: change(path, follow_symlinks=False),
    lambda change: change(os.path.basename(path), dir_fd=os.open(os.path.dirname(path), os.O_PATH)),
    lambda change: change(f"/proc/self/fd/{os.open(path, os.O_PATH)}"),
    lambda change: change(os.open(path, os.O_RDONLY)),
]
for name, change in changes.items():
    taken = 0
    for way in ways:
        try:
            way(change)
            taken += 1
        except (OSError, TypeError):
            pass
    print(name, taken)
"""


@pytest.fixture(autouse=True)
def _python():
    require("/usr/bin/python3", "apt-get install python3")


def marked(path):
    path.parent.mkdir(exist_ok=True)
    path.write_text("text")
    try:
        os.setxattr(path, "user.old", b"kept")
    except OSError:
        pytest.skip("This file system keeps no attributes.")
    return path


@under(*SANDBOXES)
def test_a_step_lowers_its_own_limits_but_not_those_of_another_process(rig):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        before = resource.prlimit(other.pid, resource.RLIMIT_NOFILE)
        script = f"prlimit --pid {other.pid} --nofile=3:3 2> /dev/null || echo refused; ulimit -n 50; ulimit -n"
        assert rig.output_of(script) == "refused\n50\n"
        assert resource.prlimit(other.pid, resource.RLIMIT_NOFILE) == before


@under(*SANDBOXES)
@pytest.mark.parametrize("place", ["app data/key", "tools/manual", "app data/drives/demo-0a1b2c-next/file"])
def test_a_file_of_the_server_cannot_be_changed(rig, tmp_path, place):
    file = marked(tmp_path / place)
    rig.configure(readable_paths=(tmp_path / "tools",))
    before = file.stat()

    assert rig.output_of(CHANGES, args=[str(file)]) == "mode 0\nowner 0\ntimes 0\nremoval 0\nattribute 0\n"
    assert (file.stat().st_ctime_ns, os.listxattr(file)) == (before.st_ctime_ns, ["user.old"])


@under(*SANDBOXES)
def test_a_steps_own_file_can_be_changed(rig):
    file = marked(rig.folder / "tool")

    # An attribute is removed once, and Python cannot name its file by a folder.
    assert rig.output_of(CHANGES, args=["./tool"]) == "mode 6\nowner 6\ntimes 6\nremoval 1\nattribute 5\n"
    status = file.stat()
    assert (status.st_mode & 0o777, status.st_mtime_ns, os.getxattr(file, "user.new")) == (
        0o751,
        2 * 10**9 + 7,
        b"a\0b",
    )


@under(*SANDBOXES)
def test_everyday_tools_keep_modes_and_times(rig):
    script = """
        printf '#!/bin/sh\\necho ran' > tool; chmod +x tool; touch -d @1000 tool; ln -s /etc/passwd link
        touch -h -d @2000 link; tar cf ~/all.tar tool link; mkdir ~/out; tar xf ~/all.tar -C ~/out; cp -a ~/out copy
        chmod -R go-rwx .; copy/tool; stat -c '%a %Y' copy/tool copy/link; chmod +x missing 2>&1 || true
    """

    *lines, error = rig.output_of(script).splitlines()

    assert lines == ["ran", "700 1000", "777 2000"]
    assert "No such file" in error


@under("landlock")
def test_flags_cannot_be_set_on_a_file_that_may_be_read(rig, tmp_path):
    file = marked(tmp_path / "tools/manual")
    rig.configure(readable_paths=(file.parent,))
    no_dump = "import fcntl, sys; fcntl.ioctl(open(sys.argv[1]), 0x40086602, bytes([0x40, 0, 8, 0, 0, 0, 0, 0]))"

    rig.run(command=["/usr/bin/python3", "-c", no_dump, str(file)])

    assert "Operation not supported" in rig.log


@under("landlock")
@pytest.mark.parametrize(
    ("kind", "attempt"),
    [
        (socket.SOCK_STREAM, "socket(AF_UNIX).connect(path)"),
        (socket.SOCK_STREAM, "a, b = socketpair(); b.close(); a.connect(path)"),
        (socket.SOCK_DGRAM, "socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b'x', path)"),
        (socket.SOCK_DGRAM, "socketpair(AF_UNIX, SOCK_RAW)[0].sendto(b'x', path)"),
    ],
)
def test_an_older_landlock_reaches_no_socket_file(rig, monkeypatch, kind, attempt):
    """The socket is in /flow, which Landlock itself allows, so only the filter stands in the way."""
    monkeypatch.setattr(landlock, "seccomp_filter", lambda: landlock.compile_filter(unix_sockets=False))
    monkeypatch.chdir(rig.folder)
    code = f"from socket import *; path = 'service'; socketpair(); print('paired', flush=True); {attempt}"
    with socket.socket(socket.AF_UNIX, kind) as service:
        service.bind("service")
        if kind == socket.SOCK_STREAM:
            service.listen()

        rig.run(command=["/usr/bin/python3", "-c", code])

    assert rig.log.startswith("paired\n")
    assert rig.log.endswith(("Permission denied\n", "already connected\n"))


@under("landlock")
def test_without_libseccomp_landlock_is_for_a_person_alone(rig, monkeypatch):
    monkeypatch.setattr(landlock, "seccomp_filter", lambda: None)
    with pytest.raises(RefusalError, match="Install bubblewrap, or libseccomp"):
        rig.prepare("true")
    rig.configure(may_run_unconfined=True)

    assert rig.output_of("touch mine; chmod +x mine; echo done") == "done\n"
