"""What a run step or an agent runs: its command or script, its mounts, and the hosts that it may reach."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from flows.language.expressions.tree import Template
from flows.language.python import Python
from flows.language.requests import Request

# How an expression names a secret.
SECRETS = "secrets."
# The variables that hold the folders of a flow's own files, and of those that its caller handed to it.
SOURCE, HANDED = "SAYSO_SOURCE", "SAYSO_FILES"

_LABEL = r"[A-Za-z0-9_](?:[A-Za-z0-9_-]{0,61}[A-Za-z0-9_])?"
_NAME = rf"{_LABEL}(?:\.{_LABEL})*"
# After `*.`, the last label starts with a letter, so that no address can match.
_UNDER = rf"\*\.(?:{_LABEL}\.)*(?=[A-Za-z]){_LABEL}"
HOST = re.compile(rf"{_NAME}|{_UNDER}|(?:[0-9A-Fa-f]{{0,4}}:){{2,7}}[0-9A-Fa-f]{{0,4}}")
HOST_RULE = 'Write a host such as `api.github.com` or `"*.example.com"`, with no `https://`, port or path.'

# The whole network, none, or the listed hosts. A host is a name, an IP address, or `*.` and a name.
Network = bool | tuple[str, ...]

# What stands before `/flow` in `a/flow`, `./flow`, `${DIR}/flow` and `"$DIR"/flow`.
_INSIDE_PATH = re.compile(r"""[\w./~*?\\)}\]-]["']*\Z""")
# The exceptions: `-I/flow`, `${DIR:-/flow}` and `file:///flow`.
_LEAD_IN = re.compile(r"""((?<!\S)-[A-Za-z]|:-|file://)["']*\Z""")
_CONTEXT_CHARACTERS = 16


def secrets_in(template: Template) -> set[str]:
    return {name.path.removeprefix(SECRETS) for name in template.names() if name.path.startswith(SECRETS)}


@dataclass(frozen=True, slots=True, kw_only=True)
class DriveMount:
    drive: str
    # Absolute and normalised; never `/flow`, above it or below it.
    path: str
    read_only: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Program:
    """There is at most one of `command`, `script` and `python`. With none of them, there is an `image`."""

    image: str | None = None
    # The program, then any arguments given with it. With an image it replaces the entrypoint.
    command: tuple[Template, ...] = ()
    script: Template | None = None
    python: Python | None = None
    args: tuple[Template, ...] = ()
    env: Mapping[str, Template] = field(default_factory=dict)
    mounts: tuple[DriveMount, ...] = ()
    cpu_cores: float | None = None
    memory_bytes: int | None = None
    network: Network = True
    grace_seconds: int = 10
    # Where it starts: absolute, or under /flow.
    working_dir: Template | None = None
    # In place of all the rest but `network`. The worker sends it itself.
    request: Request | None = None

    def templates(self) -> Iterator[Template]:
        yield from (*self.command, *self.args, *self.env.values())
        yield from filter(None, (self.script, self.working_dir))
        if self.request:
            yield from self.request.templates()

    def secrets(self) -> set[str]:
        return set[str]().union(*map(secrets_in, self.request.templates() if self.request else self.env.values()))


def allows(listed: Iterable[str], host: str) -> bool:
    """Whether the list allows the host. One that starts with `*.` is allowed if every name under it is."""
    name = host.lower().removesuffix(".")
    return any(name.endswith(each[1:]) if each.startswith("*.") else name == each for each in map(str.lower, listed))


def starts_path(text: str, offset: int) -> bool:
    context = max(offset - _CONTEXT_CHARACTERS, 0)
    return not _INSIDE_PATH.search(text, context, offset) or bool(_LEAD_IN.search(text, context, offset))


def leaves_drive(typed: str) -> bool:
    """Whether a path, which starts at `/flow` unless it is absolute, names no file inside that folder."""
    path = typed.removeprefix("/flow/")
    return not path.strip() or path.startswith("/") or ".." in path.split("/")


def own_path(written: str) -> str:
    """The plain form of a path among a flow's own files."""
    return posixpath.normpath(written.strip().removeprefix(f"${SOURCE}/"))


def handed_path(written: str, listed: Iterable[str]) -> tuple[str, bool]:
    """The plain form of one of a `flow` step's `files`, and whether it is among the flow's own and not under /flow."""
    if written.startswith("/flow/"):
        return posixpath.normpath(written.removeprefix("/flow/")), False
    path = own_path(written)
    return path, written.startswith(f"${SOURCE}/") or any(is_within(path, each) for each in listed)


def is_within(path: str, top: str) -> bool:
    return f"{path}/".startswith(f"{top}/")
