"""Installing a Python step's packages with uv, and running the step with them.

A package can run code while it is built. So each stage is a job of its own, confined as a step is, with none of the
step's secrets or folders and with an empty cache of uv's. An environment then depends only on its lock, by which it is
kept: no package can change an environment that does not list it.
"""

import fcntl
import os
import platform
import re
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from msgspec import structs
from uv import find_uv_bin

from executions.content.folders import open_file, remove_tree, status_of
from executions.content.store import digest_of
from executions.engine.result import Failure
from executions.worker.programs.attempt import RunResult, run, run_into
from executions.worker.programs.job import PACKAGES, Host, Job, Mount, RefusalError, Stop
from executions.worker.programs.launch import prepare, refusal_of
from executions.worker.programs.log import Log
from executions.worker.programs.processes import is_readable
from executions.worker.programs.standby import Standby
from executions.worker.programs.supervision import STOPPED
from executions.worker.programs.view import view_of
from executions.worker.supplies import attempt_folder, entry_of, is_ready, keep
from flows.language.expressions.tree import Template
from flows.language.program import Program
from flows.language.wording import clipped

STAGE_SECONDS = 15 * 60
MAX_LOCK_BYTES = 4 * 1024 * 1024

# Given a lock or None, returns the one that the step's version holds. The first that it is given stays.
Settle = Callable[[str | None], str | None]

# The server's variables that say where packages come from.
_INDEX_VARIABLE = re.compile(
    r"UV_(DEFAULT_INDEX|INDEX|INDEX_URL|EXTRA_INDEX_URL|FIND_LINKS|INDEX_STRATEGY|INDEX_\w+_(USERNAME|PASSWORD)"
    r"|INSECURE_HOST|NATIVE_TLS|SYSTEM_CERTS|HTTP_TIMEOUT|HTTP_RETRIES|EXCLUDE_NEWER|OFFLINE)|(?i:(https?|all|no)_proxy)"
)
_SIGN_IN = re.compile(r"(?:^|//)([^/\s]+)@")
_LOCAL_PATH = re.compile(r"(?:^|[\s,=])(?:file://)?(/[^\s,]*)")
_FIXED_VARIABLES = {"UV_NO_CONFIG": "1", "UV_PYTHON_DOWNLOADS": "never", "UV_NO_PROGRESS": "1", "NO_COLOR": "1"}
# An option, an address or a variable. uv writes none here, but a package that was built beside the lock could.
_NOT_A_PIN = re.compile(r"[$@/]|^\s*-(?!-hash=)", re.MULTILINE)
_PIN = re.compile(r"^\w[\w.-]*==\S+", re.MULTILINE)

_ENVIRONMENT, _WANTED, _LOCK, _CERTIFICATES = "env", "requirements.in", "requirements.txt", "certificates.pem"
# The arguments are uv, the versions of Python that will do, and the options for building.
_BEGIN = f"""
uv=$1 versions=$2; shift 2
export UV_CACHE_DIR="$PWD/cache"
if [ -e {_CERTIFICATES} ]; then export SSL_CERT_FILE="$PWD/{_CERTIFICATES}"; fi
"$uv" venv --quiet --no-project --relocatable --python "$versions" {_ENVIRONMENT}
set -- --quiet --python {_ENVIRONMENT}/bin/python3 "$@"
"""
# For every platform, since a cluster's workers need not be alike.
_RESOLVE = (
    f'{_BEGIN}"$uv" pip compile "$@" --universal --generate-hashes --no-header --no-annotate -o {_LOCK} {_WANTED}'
)
_INSTALL = f'{_BEGIN}"$uv" pip sync "$@" --allow-empty-requirements {_LOCK}'
# Steps cannot write bytecode there. Some packages hold files that are not meant to compile.
_COMPILE = f"{_ENVIRONMENT}/bin/python3 -m compileall -qq {_ENVIRONMENT}/lib || true"


class _StageError(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


def run_with_packages(job: Job, host: Host, settle: Settle, standby: Standby | None, stop: Stop) -> RunResult:
    try:
        environment = _Installer(job, host, stop).environment(settle)
        launch = prepare(replace(job, supplies={**job.supplies, PACKAGES: environment}), host, standby)
    except _StageError as error:
        return RunResult(error.failure)
    except RefusalError as refusal:
        return RunResult(refusal_of(refusal))
    return run(launch, stop)


def wanted_by(program: Program) -> str:
    """The digest of all that a lock is resolved from."""
    assert program.python
    return digest_of(repr((program.python.requirements, program.python.versions, program.image)))


class _Installer:
    def __init__(self, job: Job, host: Host, stop: Stop) -> None:
        assert job.program.python
        self._job, self._host, self._stop, self._python = job, host, stop, job.program.python
        self._folder = attempt_folder(job, host) / PACKAGES

    def environment(self, settle: Settle) -> Path:
        lock = self._job.lock if self._python.requirements else ""
        if lock is not None and is_ready(entry := self._entry(lock)):
            return entry
        with self._alone():
            if lock is None:
                lock = settle(None) or settle(self._resolve()) or ""
            if not is_ready(entry := self._entry(lock)):
                self._install(lock, entry)
        return entry

    def _entry(self, lock: str) -> Path:
        host, image = self._host, self._job.program.image
        find = view_of(host).find_program if host.sandbox == "auto" else shutil.which
        # An upgrade of the system may put another Python in its place.
        interpreter = image or os.path.realpath(find("python3") or "/")
        # What steps with no sandbox could have changed is not used once there is one.
        made_of = lock, self._python.versions, interpreter, platform.machine(), host.sandbox == "auto"
        return entry_of(self._job, host, PACKAGES, digest_of(repr(made_of)))

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Steps that start together install once."""
        path = entry_of(self._job, self._host, "installing", wanted_by(self._job.program))
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w") as file:
            while not self._stop.requested:
                with suppress(BlockingIOError):
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                is_readable(self._stop.fileno(), 0.05)
            if self._stop.requested:
                raise _StageError(STOPPED)
            yield

    def _resolve(self) -> str:
        self._say(f"Resolving {', '.join(self._python.requirements)}.")
        self._run_uv("resolved", _RESOLVE, _WANTED, "\n".join(self._python.requirements))
        with open_file(self._folder, _LOCK) as file:
            lock = file.read(MAX_LOCK_BYTES + 1).decode(errors="replace")
        if len(lock) > MAX_LOCK_BYTES or "\0" in lock or _NOT_A_PIN.search(lock):
            raise RefusalError("The step's packages did not resolve to versions from the index alone. Use others.")
        # Markers may have ruled every requirement out, and that is a lock too.
        return lock or "\n"

    def _install(self, lock: str, entry: Path) -> None:
        self._say(f"Installing {', '.join(_PIN.findall(lock)) or 'an empty environment'}.")
        self._run_uv("installed", _INSTALL, _LOCK, lock)
        # This starts the packages' own code, so it is not told of the index.
        self._run_stage("compiled", Program(script=Template.literal(_COMPILE)))
        # A link in its place would have the server mount whatever that leads to.
        if not stat.S_ISDIR(status_of(self._folder, _ENVIRONMENT).st_mode):
            raise RefusalError("One of the step's packages replaced its environment while it was installed.")
        keep(self._folder / _ENVIRONMENT, entry)

    def _run_uv(self, outcome: str, script: str, name: str, text: str) -> None:
        remove_tree(self._folder)
        self._folder.mkdir(parents=True)
        (self._folder / name).write_text(text, encoding="utf-8")
        if os.path.isfile(certificates := os.environ.get("SSL_CERT_FILE", "")):  # noqa: PTH113
            shutil.copyfile(certificates, self._folder / _CERTIFICATES)
        index = {name: value for name, value in os.environ.items() if value and _INDEX_VARIABLE.fullmatch(name)}
        credentials = _credentials_in(index)
        # A package that is built from source could read them. Unpacking a wheel runs nothing of it.
        options = ["--no-build"] if credentials else []
        uv = os.path.realpath(find_uv_bin())
        program = Program(
            script=Template.literal(script),
            args=tuple(map(Template.literal, [uv, self._python.versions or "python3", *options])),
            env={name: Template.literal(value) for name, value in (index | _FIXED_VARIABLES).items()},
        )
        local = {Path(unquote(path)) for value in index.values() for path in _LOCAL_PATH.findall(value)}
        self._run_stage(outcome, program, (Path(uv), *sorted(filter(Path.exists, local))), credentials)

    def _run_stage(
        self, outcome: str, program: Program, readable: tuple[Path, ...] = (), credentials: tuple[str, ...] = ()
    ) -> None:
        step, host = self._job, self._host
        image = step.program.image
        job = Job(
            key=step.key,
            execution=step.execution,
            step=step.step,
            attempt=step.attempt,
            program=replace(program, image=image, grace_seconds=1),
            scope={},
            folder=self._folder,
            mounts=tuple(Mount(source=path, path=str(path), read_only=True) for path in readable if image),
            log=step.log,
            timeout_seconds=STAGE_SECONDS,
            workspace=step.workspace,
            secrets=credentials,
        )
        # `inherit` would pass on the whole environment of whoever started Sayso.
        sandbox = "off" if host.sandbox == "inherit" else host.sandbox
        # A network of its own, since a workspace's steps can reach each other's ports.
        network = structs.replace(host.network, workspace=None)
        host = structs.replace(host, sandbox=sandbox, network=network, readable_paths=host.readable_paths + readable)
        with Log(step.log) as log:
            result = run_into(log, prepare(job, host), self._stop)
        if result is STOPPED:
            raise _StageError(STOPPED)
        if isinstance(result, Failure):
            said = clipped(" ".join(log.last_words().split()).replace("\0", ""), 600)
            reason = f"The step did not start, since its packages could not be {outcome}. {result.reason} {said}"
            raise _StageError(replace(result, reason=reason.strip()))

    def _say(self, text: str) -> None:
        with Log(self._job.log) as log:
            log.write(f"[sayso: {text}]\n".encode())


def _credentials_in(variables: dict[str, str]) -> tuple[str, ...]:
    found = [value for name, value in variables.items() if name.endswith("_PASSWORD")]
    for name, value in variables.items():
        # A token may stand in the place of a name, with no password.
        if name.endswith("_USERNAME") and name.removesuffix("USERNAME") + "PASSWORD" not in variables:
            found.append(value)
        for sign_in in _SIGN_IN.findall(value) if not name.endswith(("_USERNAME", "_PASSWORD")) else ():
            user, _, password = sign_in.partition(":")
            found += [password or user, unquote(password or user)]
    return tuple(found)
