"""Running jobs in tests."""

import os
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from msgspec import structs

from executions.engine.result import Success
from executions.worker.programs.attempt import run
from executions.worker.programs.job import Host, Job, Limits, NetworkRules, Stop
from executions.worker.programs.launch import prepare
from flows.language.expressions.parser import parse_template
from flows.language.program import Program

SANDBOXES = ("bubblewrap", "landlock")
ON_THE_HOST = ("none", *SANDBOXES)
LIMITS = Limits(memory_bytes=2**32, processes=4096)


def under(*confinements):
    """Run a test under these confinements only. Without it, one that takes `rig` runs under all."""
    return pytest.mark.parametrize("confinement", confinements, indirect=True)


def template(source):
    parsed, errors = parse_template(source)
    assert not errors
    return parsed


class Rig:
    """A data folder with one execution's folder in it, and a way to run steps there."""

    def __init__(self, data_dir, *, sandbox="auto", image=None):
        self.folder = data_dir / "drives" / "demo-0a1b2c"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.host = Host(data_dir=data_dir, sandbox=sandbox, limits=LIMITS, may_run_unconfined=False)
        # That of a person alone. test_network.py tries the others.
        self.configure(network=NetworkRules(is_private=False))
        self.image = image
        self.last_job = None
        self.standby = None

    def configure(self, **settings):
        self.host = structs.replace(self.host, **settings)

    def job(self, script=None, *, command=(), args=(), env=None, inputs=None, prompt=None, **fields):
        """`fields` are those of a Job and of its Program."""
        of_the_job = ("mounts", "timeout_seconds", "key", "is_followed", "store")
        job_fields = {name: fields.pop(name) for name in of_the_job if name in fields}
        key = job_fields.pop("key", f"test-{secrets.token_hex(6)}")
        program = Program(
            script=template(script) if script else None,
            command=tuple(map(template, command)),
            args=tuple(map(template, args)),
            env={name: template(value) for name, value in (env or {}).items()},
            **{"image": self.image} | fields,
        )
        self.last_job = Job(
            key=key,
            execution=self.folder.name,
            step="work",
            attempt=2,
            program=program,
            scope={f"inputs.{name}": value for name, value in (inputs or {}).items()},
            folder=self.folder,
            log=self.host.data_dir / f"{key}.log",
            prompt=None if prompt is None else template(prompt),
            answer_file=None if prompt is None else "work/answer.md",
            **job_fields,
        )
        return self.last_job

    def prepare(self, script=None, **fields):
        return prepare(self.job(script, **fields), self.host, self.standby)

    def run(self, script=None, **fields):
        with Stop() as stop:
            return run(self.prepare(script, **fields), stop)

    def output_of(self, script=None, **fields):
        """The log of a step that must succeed."""
        result = self.run(script, **fields).result
        assert isinstance(result, Success), (result, self.log)
        return self.log

    @contextmanager
    def running(self, script=None, **fields):
        """Run a step on another thread. Gives the future of its outcome, and its Stop."""
        launch = self.prepare(script, **fields)
        with Stop() as stop, ThreadPoolExecutor(1) as worker:
            try:
                yield worker.submit(run, launch, stop), stop
            finally:
                stop.request()

    @property
    def log(self):
        log = self.last_job.log
        return log.read_text(errors="replace") if log.exists() else ""


def unique_duration():
    """An argument for `sleep` by which its process can be told from all others."""
    return f"100.{secrets.randbelow(10**9)}"


def command_lines():
    if not Path("/proc/self").exists():
        pytest.skip("Looking at processes needs /proc.")
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            yield os.fsdecode(path.read_bytes()).split("\0")[:-1]


def is_sleeping(duration):
    return ["sleep", duration] in command_lines()
