"""Running a step in a container, through the Docker or Podman client."""

import json
import math
import os
import posixpath
import re
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from executions.content.folders import status_of
from executions.engine.result import Failure
from executions.worker.programs.command import BASH_OPTIONS, SH_OPTIONS, Surroundings, build_command
from executions.worker.programs.confinement import (
    NAME,
    NAP,
    Child,
    Confinement,
    check_mount_paths,
    clean_environment,
    handed_over,
    lingering,
    start_error,
)
from executions.worker.programs.container_engine import ContainerEngine
from executions.worker.programs.filling import FLOW
from executions.worker.programs.job import Job, RefusalError
from executions.worker.programs.limits import FIRST_TO_BE_KILLED, lease_script
from executions.worker.programs.network.access import Link, proxy_variables
from executions.worker.programs.network.namespace import Maker, NetworkError, plain_maker
from executions.worker.programs.processes import family, send_signal
from executions.worker.programs.reasons import exit_failure, last_line, out_of_memory, start_failure, too_many_processes
from executions.worker.programs.scratch import MOUNT_POINT, scratch_path
from executions.worker.programs.waiting_shell import BECOME, NO_WORKING_DIR
from flows.language.shebang import is_shell

# Neither a flag, nor one of Podman's ways to name a path on the host, such as `dir:/srv/image`.
_IMAGE = re.compile(r"[A-Za-z0-9][\w.-]*(:[0-9]+)?(/[A-Za-z0-9][\w.-]*)*(:\w[\w.-]*)?(@\w+:[0-9a-f]+)?", re.ASCII)
_SHELL = "/bin/sh"
# Only the container knows whether it has bash. This is given all that follows the shell's options.
_PICK_SHELL = (
    f'if command -v bash >/dev/null; then set -- bash {" ".join(BASH_OPTIONS)} "$@"; '
    f'else set -- {_SHELL} {" ".join(SH_OPTIONS)} "$@"; fi; '
)
# How catatonit (Podman) and tini (Docker) say that they could not start the program.
_EXEC_ERROR = re.compile(r"(?:\(catatonit:\d+\): failed to exec pid1|\[FATAL tini \(\d+\)\] exec .* failed): (.+)\Z")
# A stopped first process collects no zombies, so /proc must say who is alive.
_TERMINATE_ALL = f"""
kill -TERM -1
any_alive() {{
  for file in /proc/[0-9]*/stat; do
    case $file in /proc/1/*|/proc/$$/*) continue;; esac
    read -r fields < "$file" && case ${{fields##*) }} in Z*) ;; *) return 0;; esac
  done
  return 1
}}
while any_alive || any_alive; do {NAP}; done
"""
_NO_SUCH_IMAGE = re.compile(r"image not known|no such image|manifest unknown|repository does not exist", re.IGNORECASE)
_CANNOT_FORK = re.compile(r"(fork|thread).*resource temporarily unavailable|can(no|')t (fork|start new thread)", re.I)
_ENGINE_FAILED = 125
_KILLED = 137

# Both clients read the file through a buffer of 64 KiB.
_MAX_LINE_BYTES = 60_000
_OWN_PREFIX = "SAYSO_"
_CONFIG = "config.json"


def container_name(key: str) -> str:
    return f"sayso-{key}"


def not_removed(key: str) -> str:
    """The reason to give when a container cannot be removed. A retry could overlap it, so there is none."""
    return f"The container {container_name(key)} could not be removed, and may still run. Remove it, then retry."


class Container(Confinement):
    def __init__(self, job: Job, image: str, engine: ContainerEngine) -> None:
        if not _IMAGE.fullmatch(image):
            raise RefusalError(f"{image[:200]!r} is not the name of an image, such as 'debian:12'.")
        check_mount_paths(job)
        env = clean_environment(MOUNT_POINT) | proxy_variables(job)
        self.job = job
        self.command = build_command(job, Surroundings.mounted(env, find_program=lambda name: name))
        self.kind = engine.kind
        self.engine = engine
        self.is_limited_by_engine = engine.has_cgroups
        self.image = image
        self.name = container_name(job.key)
        self._delivery = plan_delivery(self.command.env)
        self.entrypoint, self._arguments = self._entry()
        self._options = [*self._isolation(), *self._limits(), *self._volumes()]

    def cgroup(self) -> None:
        """The step gets no cgroup from Sayso, since the new process is only the engine's client."""

    @contextmanager
    def start(self, deadline: float = math.inf) -> Iterator[Child]:
        self._check_working_dir()
        carried = self._delivery.through_client
        with (
            self.network.opened(self._namespace_maker) as link,
            handed_over(self._delivery.env_file) as env_file,
            without_proxies(self.engine) as (configuration, descriptors),
        ):
            argv = [self.engine.client, "run", f"--name={self.name}", *self._options, f"--env-file=/dev/fd/{env_file}"]
            argv += _network_options(link)
            argv += [f"--env={name}" for name in carried]
            argv += [f"--entrypoint={self.entrypoint}"] if self.entrypoint else []
            argv += ["--interactive"] if self.command.prompt is not None else []
            argv += ["--", self.image, *self._arguments]
            env = {**os.environ, **carried, **configuration}
            with self._spawn(argv, env, deadline, [env_file, *descriptors]) as process:
                try:
                    yield _Client(process, self)
                finally:
                    # Only a client that succeeded has certainly seen its container end.
                    if not self.engine.remove(self.name) and process.poll() != 0:
                        raise RefusalError(not_removed(self.job.key))

    @contextmanager
    def _spawn(
        self, argv: list[str], env: dict[str, str], deadline: float, pass_fds: list[int]
    ) -> Iterator[subprocess.Popen[bytes]]:
        is_agent, check = self.command.prompt is not None, lease_script(deadline)
        with subprocess.Popen(
            ["/bin/sh", "-c", check + BECOME, "sh", *argv] if check else argv,
            env=env,
            # Podman would look for an image such as `oci:name` in the working directory, so that must hold none.
            cwd=scratch_path(self.job.key),
            bufsize=0,
            stdin=subprocess.PIPE if is_agent else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if is_agent else subprocess.STDOUT,
            pass_fds=pass_fds,
            start_new_session=True,
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def _check_working_dir(self) -> None:
        """An engine would make a missing folder, which under /flow could then belong to root."""
        if (folder := posixpath.normpath(self.command.working_dir or FLOW)).startswith(f"{FLOW}/"):
            try:
                status_of(self.job.folder, folder.removeprefix(f"{FLOW}/"))
            except FileNotFoundError:
                raise RefusalError(f"The program could not be run: {NO_WORKING_DIR}.") from None

    def _namespace_maker(self) -> Maker:
        if self.engine.kind == "docker":
            raise NetworkError("Docker cannot join a private one. Install Podman, which is then used for such steps.")
        # Without root, Podman can join only a namespace that was made inside its own user namespace.
        return (self.engine.client, "unshare", *plain_maker()) if self.engine.rootless else plain_maker()

    def _entry(self) -> tuple[str | None, tuple[str, ...]]:
        """The entrypoint, unless it is the image's own, and its arguments."""
        program, argv = self.job.program, self.command.argv
        renaming = self._delivery.renaming_script()
        if self.command.takes_any_shell:
            return _SHELL, ("-c", renaming + _PICK_SHELL + lingering(), NAME, *argv[1 + len(BASH_OPTIONS) :])
        has_program = program.command or program.script or program.python
        if renaming and not has_program:
            name = next(iter(self._delivery.aliases))
            raise RefusalError(f"{name} is very long or has several lines, so this step needs a command or a script.")
        if renaming:
            return _SHELL, ("-c", renaming + lingering(), NAME, *argv)
        if not has_program:
            return None, argv
        # An engine reads an empty entrypoint as none, and one in brackets as a JSON list.
        if not argv[0] or argv[0].startswith('["'):
            raise RefusalError(f"{argv[0][:200]!r} is not the name of a program.")
        # An image need not have a shell, so the log drains only where the step asks for one.
        return argv[0], ("-c", lingering(), NAME, *argv) if is_shell(argv[0]) else argv[1:]

    def _isolation(self) -> Iterator[str]:
        # As process 1, the program would ignore SIGTERM unless it had a handler.
        yield "--init"
        yield from (
            "--cap-drop=ALL",
            "--security-opt=no-new-privileges",
            "--log-driver=none",
            f"--workdir={self.command.working_dir or FLOW}",
        )
        yield "--user=0:0" if self.engine.rootless else f"--user={os.geteuid()}:{os.getegid()}"
        if self.engine.kind == "podman":
            yield "--http-proxy=false"  # It would copy the server's proxy settings, which can hold a password.

    def _limits(self) -> Iterator[str]:
        program, limits = self.job.program, self.job.limits
        yield f"--oom-score-adj={FIRST_TO_BE_KILLED}"
        if self.is_limited_by_engine:
            yield from (f"--memory={limits.memory_bytes}", f"--memory-swap={limits.memory_bytes}")
            yield f"--pids-limit={limits.processes}"
        if program.cpu_cores:
            # Docker refuses more cores than the machine has.
            yield f"--cpus={min(max(program.cpu_cores, 0.01), os.cpu_count() or 1):.2f}"

    def _volumes(self) -> Iterator[str]:
        yield _volume(self.job.folder, FLOW)
        yield _volume(scratch_path(self.job.key), MOUNT_POINT)
        for mount in self.job.all_mounts:
            yield _volume(mount.source, mount.path, read_only=mount.read_only)


def _network_options(link: Link) -> Iterator[str]:
    if link.namespace:
        yield f"--network=ns:{link.namespace.path}"
    else:
        yield "--network=host" if link.is_hosts else "--network=none"
    if link.resolv_conf:
        yield _volume(link.resolv_conf, "/etc/resolv.conf", read_only=True)


def _volume(source: Path, target: str, *, read_only: bool = False) -> str:
    for path in (str(source), target):
        if ":" in path:
            raise RefusalError(f"A container cannot mount {path}, since the path holds a colon.")
    # `z` lets the container in where SELinux is on.
    return f"--volume={source.absolute()}:{target}:{'ro' if read_only else 'rw'},z"


class _Client(Child):
    """The engine's client. Killing it leaves the container running."""

    process: subprocess.Popen[bytes]

    def __init__(self, process: subprocess.Popen[bytes], confinement: Container) -> None:
        super().__init__(process)
        self._confinement = confinement
        self._terminator: subprocess.Popen[bytes] | None = None
        self._first = 0

    def pids(self) -> list[int]:
        confinement = self._confinement
        if confinement.is_limited_by_engine:
            return super().pids()
        self._first = self._first or confinement.engine.state_of(confinement.name).get("Pid", 0)
        return family(self._first) if self._first else []

    def terminate(self) -> None:
        """The container's first process signals only the program, and ends all when that exits, so it is stopped."""
        engine, name = self._confinement.engine, self._confinement.name
        if engine.signal(name, "STOP"):
            entrypoint = self._confinement.entrypoint or ""
            shell = entrypoint if is_shell(entrypoint) else _SHELL
            argv, nothing = [engine.client, "exec", name, shell, "-c", _TERMINATE_ALL], subprocess.DEVNULL
            self._terminator = subprocess.Popen(
                argv, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True
            )
        else:
            # Before the program has started, there is nothing to be gentle with.
            self.process.kill()

    def is_running(self) -> bool:
        if self._terminator and (code := self._terminator.poll()) is not None:
            self._terminator = None
            engine, name = self._confinement.engine, self._confinement.name
            if code:
                # The image has no shell, so only the program can be reached.
                engine.signal(name, "TERM")
            # The container then ends by itself, and the client gives the last of the log.
            engine.signal(name, "CONT")
        return super().is_running()

    def end(self) -> None:
        for client in filter(None, (self.process, self._terminator)):
            if client.poll() is None:
                send_signal(-client.pid, signal.SIGKILL)
            client.wait()

    def failure(self, last_words: str) -> Failure:
        confinement, code = self._confinement, self.process.returncode
        state = confinement.engine.state_of(confinement.name)
        limits = confinement.job.limits
        if state.get("OOMKilled"):
            return out_of_memory(limits)
        # Podman does not always notice the kernel's kill.
        if code == _KILLED and confinement.is_limited_by_engine:
            return out_of_memory(limits, "Killed by SIGKILL, most likely for want of memory")
        if state.get("Status") not in ("exited", "stopped") and code >= _ENGINE_FAILED:
            return self._engine_failure(last_words)
        if error := _EXEC_ERROR.search(last_words):
            return start_failure(confinement.entrypoint or "the image's entrypoint", error[1], " in the image")
        if cause := start_error(code, last_words):
            return start_failure(confinement.command.argv[0], cause, " in the image")
        # No engine tells that a container has met this limit.
        if _CANNOT_FORK.search(last_words):
            return too_many_processes(limits, f"Exited with code {code}, most likely at")
        return exit_failure(code)

    def _engine_failure(self, last_words: str) -> Failure:
        image, engine = self._confinement.image, self._confinement.engine.kind.title()
        if _NO_SUCH_IMAGE.search(last_words):
            return Failure(f"The image {image!r} was not found.", retryable=False)
        # Docker ends its errors with a line of advice on --help.
        error = re.sub(r"\s*(Run|See) 'docker run --help'.*", "", last_words)
        return Failure(f"{engine} could not run the image {image!r}: {last_line(error)}.")


@dataclass(frozen=True, slots=True)
class EnvDelivery:
    env_file: bytes
    through_client: Mapping[str, str]
    # For each real name, the name under which its value arrives.
    aliases: Mapping[str, str]

    def renaming_script(self) -> str:
        return "".join(f'export {name}="${alias}"; unset {alias}; ' for name, alias in self.aliases.items())


def plan_delivery(env: Mapping[str, str]) -> EnvDelivery:
    """Get a step's variables into a container, past the engine's client.

    In the client's arguments anyone could read them, and in its environment names like DOCKER_HOST or LD_PRELOAD would
    steer it. So they go in an env file. That holds one short line a variable; any other value travels in the client's
    environment under a name of Sayso's own, and a shell in the container gives it its real name.
    """
    lines, through_client, aliases = [], {}, {}
    for name, value in env.items():
        line = f"{name}={value}".encode()
        if len(line) <= _MAX_LINE_BYTES and b"\n" not in line and b"\r" not in line:
            lines.append(line + b"\n")
        elif name.startswith(_OWN_PREFIX):
            through_client[name] = value
        else:
            aliases[name] = f"{_OWN_PREFIX}CARRIES_{name}"
            through_client[aliases[name]] = value
    return EnvDelivery(b"".join(lines), through_client, aliases)


@contextmanager
def without_proxies(engine: ContainerEngine) -> Iterator[tuple[dict[str, str], list[int]]]:
    """Variables and descriptors for the client, with which it finds its own configuration less the `proxies`.

    Docker's would put those into the container, passwords and all, over the step's own. No option turns that off.
    """
    config = {}
    with suppress(OSError, RuntimeError, ValueError, TypeError):
        own = Path(os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker").absolute()
        config = dict(json.loads((own / _CONFIG).read_bytes())) if engine.kind == "docker" else {}
    if not config.pop("proxies", None):
        yield {}, []
        return
    # The configuration holds the passwords of registries, so it gets no name on the disk.
    with TemporaryDirectory(prefix="sayso-docker-") as folder, handed_over(json.dumps(config).encode()) as descriptor:
        for entry in own.iterdir():
            Path(folder, entry.name).symlink_to(f"/dev/fd/{descriptor}" if entry.name == _CONFIG else entry)
        yield {"DOCKER_CONFIG": folder}, [descriptor]
