"""What a run step or an agent runs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from flows.spec.expressions.tree import Template
from flows.spec.hosts import Network

# How an expression names a secret.
SECRETS = "secrets."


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
    """There is a `command`, a `script` or an `image`; never both a `command` and a `script`."""

    image: str | None = None
    # The program, then any arguments given with it. With an image it replaces the entrypoint.
    command: tuple[Template, ...] = ()
    script: Template | None = None
    args: tuple[Template, ...] = ()
    env: Mapping[str, Template] = field(default_factory=dict)
    mounts: tuple[DriveMount, ...] = ()
    cpu_cores: float | None = None
    memory_bytes: int | None = None
    network: Network = True
    grace_seconds: int = 10

    def templates(self) -> Iterator[Template]:
        yield from (*self.command, *self.args, *self.env.values())
        if self.script:
            yield self.script

    def secrets(self) -> set[str]:
        return set[str]().union(*map(secrets_in, self.env.values()))
