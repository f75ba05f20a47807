"""Finding Docker or Podman, and running its short commands."""

import json
import shutil
import subprocess
import time
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from executions.worker.programs.job import RefusalError

_PATIENCE_SECONDS = 60
_POLL_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class ContainerEngine:
    kind: Literal["docker", "podman"]
    client: str
    # Whether root in a container is the server's user outside it.
    rootless: bool
    # Whether the engine can limit memory and processes, which without root takes a delegated cgroup.
    has_cgroups: bool

    def state_of(self, container: str) -> dict[str, Any]:
        """Return a container's state, which is empty if there is no such container."""
        return _ask(self.client, "container", "inspect", "--format", "{{json .State}}", container)

    def signal(self, container: str, name: str) -> bool:
        """Signal a container's first process. Returns whether the container was running."""
        return not _run(self.client, "kill", f"--signal={name}", container).returncode

    def remove(self, container: str) -> bool:
        """Remove a container, and return whether it is gone.

        With `--force`, one that never existed counts as removed.
        """
        at_once = ("--time", "0") if self.kind == "podman" else ()
        argv = self.client, "rm", "--force", "--volumes", *at_once, container
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while (done := _run(*argv)).returncode:
            # Docker refuses while another of the host's workers is removing it.
            if b"already in progress" not in done.stderr or time.monotonic() > deadline:
                # Podman can remove it and still fail, over a mount that a killed client left. Asking again tells.
                return bool(done.stderr) and not _run(*argv).returncode
            time.sleep(_POLL_SECONDS)
        return True


@cache
def find_engine(first: Literal["docker", "podman"] = "docker") -> ContainerEngine:
    """The first engine that answers. A refusal is not cached, so one that is started later is found."""
    clients = {name: path for name in (first, "docker", "podman") if (path := shutil.which(name))}
    for client in clients.values():
        if engine := _engine_behind(client):
            return engine
    if clients:
        trials = " or ".join(f"`{name} info`" for name in clients)
        raise RefusalError(f"This step has an image, but neither Docker nor Podman answers; {trials} will say why.")
    raise RefusalError("This step has an image, but neither Docker nor Podman is installed.")


def _engine_behind(client: str) -> ContainerEngine | None:
    """Identify the engine by its answer, not by its name: `docker` is often Podman under another name."""
    info = _ask(client, "info", "--format", "{{json .}}")
    if "host" in info:
        host, rootless = info["host"], info["host"]["security"]["rootless"]
        has_cgroups = not rootless or {"memory", "pids"} <= set(host.get("cgroupControllers") or ())
        return ContainerEngine("podman", client, rootless, has_cgroups)
    if info.get("ServerVersion"):
        rootless = "name=rootless" in (info.get("SecurityOptions") or ())
        return ContainerEngine("docker", client, rootless, bool(info.get("MemoryLimit") and info.get("PidsLimit")))
    return None


def _ask(*argv: str) -> dict[str, Any]:
    done = _run(*argv)
    try:
        return {} if done.returncode else dict(json.loads(done.stdout))
    except (ValueError, TypeError):
        return {}


def _run(*argv: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(argv, input=b"", capture_output=True, timeout=_PATIENCE_SECONDS, check=False)
    except (OSError, subprocess.SubprocessError):
        return subprocess.CompletedProcess(argv, 1, b"", b"")
