"""All that a worker and its coordinator say to each other. Every argument and answer can be sent as JSON.

The exception is `ServerWork`, which a coordinator gives only to a worker in its own process. A job names the
folders of its log and `/flow`. On a runner those are copies, which its coordinator carries by `remote/calls.py`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from executions.engine.result import Failure
from executions.worker.contracts.acceptance import Fulfilled
from executions.worker.contracts.handover import Handover
from executions.worker.programs.attempt import RunResult
from executions.worker.programs.job import JobSpec, Stop


@dataclass(frozen=True, slots=True)
class Assignment:
    """A program for the worker to run."""

    spec: JobSpec
    # Only for a step with a contract.
    handover: Handover | None


@dataclass(frozen=True, slots=True)
class Start:
    """What is put on record before anything runs."""

    confinement: str = ""
    command: tuple[str, ...] = ()
    prompt: str | None = None


@dataclass(frozen=True)
class Suspended:
    """`ServerWork` has given its attempt back unfinished. That waits, and is later queued again."""


@dataclass(frozen=True, slots=True)
class ServerWork:
    """Work that needs the database as it goes, such as a model agent's loop."""

    # None for work that only reads and can be repeated. That is neither claimed nor finished.
    start: Start | None
    run: Callable[[Stop], RunResult | Suspended | None]


@dataclass(frozen=True, slots=True)
class Claim:
    # The `time.time()` by which the worker must have stopped, unless it renews. None if the lease cannot lapse.
    deadline: float | None
    # If set, nothing may run, and the worker finishes with this.
    refusal: Failure | None = None


@dataclass(frozen=True, slots=True)
class Next:
    """An attempt for the worker to take on, under the token that it offered."""

    attempt_id: int
    # Set if it was claimed in the commit of something else, such as the result before it. The worker need only run it.
    claimed: tuple[Assignment, Claim] | None = None


@dataclass(frozen=True, slots=True)
class Renewal:
    deadline: float | None
    # Tokens. One that is in neither list keeps its deadline.
    renewed: tuple[str, ...]
    # Those whose attempts were cancelled, or given up for lost.
    revoked: tuple[str, ...]


class Coordinator(Protocol):
    """The worker makes up a `token` for each attempt that it takes on. Once claimed, the lease is held by it."""

    def describe(self, attempt_id: int, token: str) -> Assignment | ServerWork | Failure | None:
        """None if there is nothing to run. A failure is recorded by claiming the attempt and finishing with it."""

    def claim(self, token: str, start: Start) -> Claim | None:
        """Of any number of workers, at most one gets a claim. None if the attempt is another's, or must wait."""

    def renew(self, attempt_ids: Mapping[str, int]) -> Renewal:
        """`attempt_ids` are by token, and include those that are not claimed yet."""

    def fetch(self, token: str, digest: str) -> str:
        """One of the claimed job's `packs`, in base64. Raises OSError."""

    def settle_lock(self, token: str, offered: str | None) -> str | None:
        """The claimed job's `lock` as it is now. If there is none yet, the one offered becomes it. Raises OSError."""

    def finish(self, token: str, run_result: RunResult | Fulfilled | Suspended, next_token: str | None) -> Next | None:
        """Return once the result is stored. With a `next_token`, it may give the worker another attempt."""
