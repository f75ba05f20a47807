"""A private Podman for tests. It has a store of its own and never pulls: its images are made from busybox."""

import os
import shutil
import subprocess
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.programs import require, unavailable

BUSYBOX = "localhost/busybox:test"

CONTAINERS_CONF = """
[containers]
# Podman's defaults are higher than many CI machines allow.
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]

[engine]
cgroup_manager = "cgroupfs"
events_logger = "none"
pull_policy = "never"
tmp_dir = "{folder}/tmp"
"""
STORAGE_CONF = """
[storage]
driver = "vfs"
graphroot = "{folder}/store"
rootless_storage_path = "{folder}/store"
runroot = "{folder}/run"
"""
REGISTRIES_CONF = """
[[registry]]
location = "localhost"
blocked = true
"""


class Podman:
    def __init__(self, folder):
        self.folder = folder
        # The variables that make Sayso, or any `podman` command, use this Podman and find no Docker.
        self.env = {
            "CONTAINERS_CONF": self._write("containers.conf", CONTAINERS_CONF),
            "CONTAINERS_STORAGE_CONF": self._write("storage.conf", STORAGE_CONF),
            "CONTAINERS_REGISTRIES_CONF": self._write("registries.conf", REGISTRIES_CONF),
            "DOCKER_HOST": f"unix://{folder}/no-docker.sock",
        }

    def __call__(self, *arguments):
        done = subprocess.run(["podman", *arguments], env=os.environ | self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def import_busybox(self, name, *, programs=None, changes=(), without=()):
        """Make an image. `programs` maps more names in /bin to shell scripts; `changes` are Dockerfile lines."""
        busybox = require("busybox", "apt-get install busybox-static")
        root = Path(tempfile.mkdtemp(dir=self.folder))
        for folder in ("bin", "tmp"):
            (root / folder).mkdir()
        (root / "tmp").chmod(0o1777)
        shutil.copy(busybox, root / "bin/busybox")
        for applet in set(subprocess.check_output([busybox, "--list"], text=True).split()) - {"busybox", *without}:
            (root / "bin" / applet).symlink_to("busybox")
        for program, script in (programs or {}).items():
            (root / "bin" / program).write_text(f"#!/bin/sh\n{script}\n")
            (root / "bin" / program).chmod(0o755)
        archive = root.with_suffix(".tar")
        with tarfile.open(archive, "w") as tar:
            for folder in root.iterdir():
                tar.add(folder, folder.name, filter=lambda member: member.replace(uid=0, gid=0, deep=False))
        self("import", *(f"--change={line}" for line in changes), str(archive), name)
        return name

    def container_names(self):
        return self("ps", "--all", "--format", "{{.Names}}").split()

    def _write(self, name, text):
        path = self.folder / name
        path.write_text(text.format(folder=self.folder))
        return str(path)


@contextmanager
def private_podman():
    require("podman", "apt-get install podman runc catatonit")
    # Not under pytest's own folder: Podman refuses long paths.
    with tempfile.TemporaryDirectory(prefix="podman-", ignore_cleanup_errors=True) as folder:
        podman = Podman(Path(folder))
        trial = subprocess.run(["podman", "info"], env=os.environ | podman.env, capture_output=True, text=True)
        if trial.returncode:
            unavailable(f"Podman does not work for this user: {trial.stderr.strip()}")
        try:
            yield podman
        finally:
            podman("rm", "--all", "--force", "--time=0")
            podman("rmi", "--all", "--force")


@pytest.fixture(scope="session")
def podman():
    """A private Podman that has the image BUSYBOX. Give `podman.env` to whatever should use it."""
    with private_podman() as podman:
        podman.import_busybox(BUSYBOX)
        yield podman
