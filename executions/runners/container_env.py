"""Getting a step's variables into a container, past the engine's client.

In the client's arguments anyone could read them, and in its environment names like DOCKER_HOST or LD_PRELOAD would
steer it. So they go in an env file. That holds one short line a variable; any other value travels in the client's
environment under a name of Sayso's own, and a shell in the container gives it its real name.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from executions.runners.container_engine import Engine
from executions.runners.runner import handed_over

# Both clients read the file through a buffer of 64 KiB.
_MAX_LINE_BYTES = 60_000
_OWN_PREFIX = "SAYSO_"
_CONFIG = "config.json"


@dataclass(frozen=True, slots=True)
class Delivery:
    env_file: bytes
    through_client: Mapping[str, str]
    # For each real name, the name under which its value arrives.
    aliases: Mapping[str, str]

    def renaming_script(self) -> str:
        return "".join(f'export {name}="${alias}"; unset {alias}; ' for name, alias in self.aliases.items())


def plan_delivery(env: Mapping[str, str]) -> Delivery:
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
    return Delivery(b"".join(lines), through_client, aliases)


@contextmanager
def without_proxies(engine: Engine) -> Iterator[tuple[dict[str, str], list[int]]]:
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
    # It holds the passwords of registries, so it gets no name on the disk.
    with TemporaryDirectory(prefix="sayso-docker-") as folder, handed_over(json.dumps(config).encode()) as descriptor:
        for entry in own.iterdir():
            Path(folder, entry.name).symlink_to(f"/dev/fd/{descriptor}" if entry.name == _CONFIG else entry)
        yield {"DOCKER_CONFIG": folder}, [descriptor]
