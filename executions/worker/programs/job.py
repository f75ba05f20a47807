"""What a program is run with: the job, what the host allows, and a flag by which another thread stops the attempt."""

import math
import os
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from flows.language.agents import Guardrails
from flows.language.expressions.evaluation import Scope
from flows.language.expressions.tree import Template
from flows.language.program import Program

ConfinementKind = Literal["bubblewrap", "landlock", "docker", "podman", "none"]

# Where a confinement that can mount shows a shared folder, and the two folders in that.
SHARED = "/sayso"
READABLE, WRITABLE = "in", "out"
# The read-only folders that it shows beside those two.
OWN_FILES, HANDED_FILES, PACKAGES = "source", "files", "python"


class RefusalError(Exception):
    """The attempt cannot go ahead, and another could not either. The message names the cause and the fix."""


class Limits(Struct, frozen=True, kw_only=True):
    """The most that all of one step's processes may hold."""

    memory_bytes: int
    # Threads count, as they do for the kernel.
    processes: int
    # Whether the memory is what the step asked for, and not what the operator allows.
    is_requested: bool = False

    def lowered_by(self, program: Program) -> "Limits":
        if program.memory_bytes and program.memory_bytes < self.memory_bytes:
            return replace(self, memory_bytes=program.memory_bytes, is_requested=True)
        return self


class NetworkRules(Struct, frozen=True, kw_only=True):
    # Otherwise a step that asks for the network gets the host's.
    is_private: bool = True
    local_ports: tuple[range, ...] = ()
    # A workspace's steps share a private network. A job of no workspace gets one to itself.
    workspace: int | None = None


_NO_LIMITS, _PRIVATE = Limits(memory_bytes=0, processes=0), NetworkRules()


class Host(Struct, frozen=True, kw_only=True):
    """What the operator allows on this machine."""

    # Steps never see this folder, beyond their own drive folder and mounts.
    data_dir: Path
    # `off`: no confinement, but still a clean environment. `inherit`: also the caller's environment and home.
    sandbox: Literal["auto", "off", "inherit"] = "auto"
    readable_paths: tuple[Path, ...] = ()
    limits: Limits
    network: NetworkRules = _PRIVATE
    # Whether steps may run unconfined where no sandbox works.
    may_run_unconfined: bool = False

    def for_steps_of(self, workspace: int | None, *, is_trusted: bool) -> "Host":
        """Trusted steps get the host's network, and run even where no sandbox works."""
        network = replace(self.network, is_private=self.network.is_private and not is_trusted, workspace=workspace)
        return replace(self, network=network, may_run_unconfined=is_trusted)


def host_from(settings: Any, data_dir: Path) -> Host:
    """This machine as Sayso's settings alone describe it, trusting no step."""
    return Host(
        data_dir=data_dir,
        sandbox=settings.SANDBOX,
        readable_paths=settings.SANDBOX_PATHS,
        limits=Limits(memory_bytes=settings.STEP_MEMORY_BYTES, processes=settings.STEP_PROCESSES),
        network=NetworkRules(is_private=settings.NETWORK == "private", local_ports=settings.LOCAL_PORTS),
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class Mount:
    source: Path
    path: str
    read_only: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Shared:
    """A folder through which Sayso and a step pass files. Unlike a drive, every confinement can give it."""

    folder: Path
    # Paths in the folder: by the variables that hold them, and by the names that templates read.
    variables: Mapping[str, str]
    names: Mapping[str, str] = field(default_factory=dict)
    # Given where the step finds the folder, returns the text that follows its prompt.
    briefing: Callable[[str], str] | None = None

    @property
    def mounts(self) -> tuple[Mount, ...]:
        return tuple(
            Mount(source=self.folder / part, path=f"{SHARED}/{part}", read_only=part == READABLE)
            for part in (READABLE, WRITABLE)
        )


@dataclass(kw_only=True)
class JobSpec:
    """One attempt's program, with all that its coordinator knows of how to run it.

    It is plain data, and is never changed. A frozen one would take five times as long to make.
    """

    # Unique to the attempt on this machine, in `[a-z0-9-]`. What the attempt leaves behind is found by it.
    key: str
    execution: str
    step: str
    attempt: int
    program: Program
    scope: Scope = field(repr=False)
    # The execution's drive folder, which the step sees as /flow. It exists.
    folder: Path
    mounts: tuple[Mount, ...] = ()
    # The digests of the zips to give it, under `OWN_FILES` and `HANDED_FILES`.
    packs: Mapping[str, str] = field(default_factory=dict)
    # The exact packages of a Python program, if its version has resolved them already.
    lock: str | None = field(default=None, repr=False)
    # Takes both streams as they are written. Its folder exists.
    log: Path
    timeout_seconds: int | None = None
    workspace: int | None = None
    # Whether it is the work of a person who uses Sayso alone.
    is_trusted: bool = False
    # An agent's prompt, given on standard input; standard output is then also its answer.
    prompt: Template | None = None
    answer_file: str | None = None
    guardrails: Guardrails = field(default_factory=Guardrails)
    # Why the step runs again. It is added to the prompt, and is in $SAYSO_FEEDBACK.
    feedback: str = ""
    # The store for the step's JSON, if it may give any, and what the flow reads of that.
    store: Path | None = None
    json_reads: tuple[str, ...] = ()
    # A JSON Schema that the step's JSON must fit.
    output_schema: str | None = None
    # For a request: the same in every attempt that repeats it.
    idempotency_key: str = ""
    # The W3C trace context within which it runs, if it has one.
    traceparent: str = ""
    # Whether another program is likely to start as soon as this one ends, so that it pays to make ready for it.
    is_followed: bool = False
    # Values to hide in the log, the outputs and the answer.
    secrets: tuple[str, ...] = field(default=(), repr=False)
    # Those of the secrets that are protected, and that this step is not given.
    withheld: tuple[str, ...] = field(default=(), repr=False)

    def as_job(self, shared: Shared | None) -> "Job":
        return Job(**vars(self), shared=shared)


@dataclass(kw_only=True)
class Job(JobSpec):
    """A spec, with what the worker's own machine adds."""

    shared: Shared | None = None
    # Where its packs and its packages lie.
    supplies: Mapping[str, Path] = field(default_factory=dict)
    # `on` sets these two.
    limits: Limits = _NO_LIMITS
    network: NetworkRules = _PRIVATE

    def on(self, host: Host, *, is_followed: bool) -> "Job":
        limits = host.limits.lowered_by(self.program)
        # `dataclasses.replace` takes three times as long.
        return Job(**{**vars(self), "limits": limits, "network": host.network, "is_followed": is_followed})

    @property
    def all_mounts(self) -> tuple[Mount, ...]:
        supplied = (Mount(source=path, path=f"{SHARED}/{name}", read_only=True) for name, path in self.supplies.items())
        return (*self.mounts, *supplied, *(self.shared.mounts if self.shared else ()))


class Stop:
    """A flag that a selector can wait on. It may be raised from any thread, at any time, any number of times."""

    def __init__(self) -> None:
        self.was_requested = False
        # From this `time.time()` on, nothing may begin, even if no thread has had the chance to say so.
        self.deadline = math.inf
        self._closed = False
        self._lock = threading.Lock()
        self._reader, self._writer = os.pipe()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            os.close(self._reader)
            os.close(self._writer)

    @property
    def is_overdue(self) -> bool:
        return time.time() >= self.deadline

    @property
    def requested(self) -> bool:
        return self.was_requested or self.is_overdue

    def request(self) -> None:
        with self._lock:
            was_requested, self.was_requested = self.was_requested, True
            if not was_requested and not self._closed:
                os.write(self._writer, b"!")

    def fileno(self) -> int:
        """A descriptor that is readable once a stop has been requested."""
        return self._reader
