"""All that a runner says to its server, and how that travels.

A call is a POST to `/api/runner/NAME`. Its body is the arguments as a JSON list on one line, and then any `data` as it
is. The answer is JSON, or a stream of bytes. Every call can be repeated, so one that gets no answer is sent again.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from types import GenericAlias
from typing import Annotated, Any, Literal, NamedTuple, Protocol, get_type_hints

from pydantic import Field, TypeAdapter

from executions.engine.result import Failure, Success
from executions.worker.programs.job import ConfinementKind, JobSpec
from executions.worker.protocol import Renewal
from flows.language.names import SECRET_NAME

VERSION_HEADER = "Sayso-Version"
# A name of up to 32 characters, which each of a runner's processes makes up for itself.
PROCESS_HEADER = "Sayso-Process"
# In `WWW-Authenticate`, this tells the server's refusal of a token from the 401 of a proxy.
UNKNOWN_TOKEN = 'Bearer realm="sayso-runner", error="invalid_token"'
# How long the server holds a call for work. Proxies often give up after a minute.
WAIT_SECONDS = 50
MOST_SECRETS = 100
MOST_PATHS = 1000

# The runner makes one up for each attempt that it takes.
Token = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
Count = Annotated[int, Field(ge=0, lt=2**62)]
Digest = Annotated[str, Field(pattern="^(sha256:[0-9a-f]{64})?$")]
Slots = Annotated[int, Field(ge=1, le=1024)]
AttemptIds = Annotated[tuple[Count, ...], Field(max_length=4096)]
SecretNames = Annotated[
    tuple[Annotated[str, Field(pattern=f"^{SECRET_NAME.pattern}$")], ...], Field(max_length=MOST_SECRETS)
]


@dataclass(frozen=True, slots=True)
class Taken:
    """An attempt that the runner now holds. The job has only its own step's secrets, and no folders yet."""

    spec: JobSpec
    has_files: bool
    # The digests of its approved files, by path.
    approved: Mapping[str, str]
    # How long the runner may go on from each call that renews the lease. It counts by its own clock.
    seconds: float


@dataclass(frozen=True, slots=True)
class LogPlace:
    """How far a log has come. The server masks other steps' secrets, so its copy may have another length."""

    read: Count = 0
    written: Count = 0
    # See `Masker`.
    covered: Count = 0


@dataclass(frozen=True, slots=True)
class Ending:
    """How an attempt ended. What may be large lies in its parcel, under these digests."""

    result: Success | Failure
    answer: str | None = None
    json: Digest = ""
    json_is_masked: bool = False
    changes: Digest = ""
    parcel_bytes: Count = 0


class Server(Protocol):
    """A call about an attempt that the runner does not hold, or has finished, is answered with 410."""

    def offers(self, slots: Slots, secrets: SecretNames, free: Slots, passed: AttemptIds) -> tuple[int, ...]:
        """Wait for attempts that the runner could take. Those that it has just `passed` are no news at first."""

    def leave(self) -> None: ...

    def take(self, attempt_id: Count, token: Token) -> Taken | None:
        """Claim the attempt. None if it is another's, must wait, or has failed without running."""

    def begin(
        self, token: Token, confinement: ConfinementKind | Literal["http"], command: tuple[str, ...], prompt: Digest
    ) -> bool:
        """Put on record what is about to run, and renew the lease. Returns whether it may still run."""

    def renew(self, attempt_ids: Annotated[Mapping[Token, Count], Field(max_length=4096)]) -> tuple[Renewal, float]:
        """With the seconds that the renewal is good for."""

    def fetch(self, token: Token, digest: Digest) -> str: ...

    def settle_lock(self, token: Token, offered: str | None) -> str | None: ...

    def list_files(self, token: Token) -> Iterator[bytes]:
        """The `Listing` of /flow, as JSON."""

    def read_files(self, token: Token, paths: Annotated[list[str], Field(max_length=MOST_PATHS)]) -> Iterator[bytes]:
        """Those files under /flow, as a `Parcel` holds them."""

    def append_log(self, token: Token, place: LogPlace, is_last: bool, data: bytes) -> LogPlace:
        """`data` starts at `place.read`. The next call starts at the place that is returned."""

    def append_parcel(self, token: Token, offset: Count, data: bytes) -> int:
        """Returns how much of the parcel the server has."""

    def finish(self, token: Token, ending: Ending) -> bool:
        """Returns whether it is settled. If not, the parcel and this call are sent again."""


CALLS = frozenset(name for name in vars(Server) if not name.startswith("_"))


class Shape(NamedTuple):
    arguments: TypeAdapter[Any]
    has_data: bool
    # None for a stream.
    answer: TypeAdapter[Any] | None


@cache
def shape_of(call: str) -> Shape:
    hints = get_type_hints(getattr(Server, call), include_extras=True)
    answer, data = hints.pop("return"), hints.pop("data", None)
    arguments: Any = GenericAlias(tuple, tuple(hints.values()))
    return Shape(TypeAdapter(arguments), bool(data), None if answer == Iterator[bytes] else TypeAdapter(answer))


@cache
def own_version() -> str:
    return metadata.version("sayso")
