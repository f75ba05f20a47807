"""Getting a step's variables into a container, past the engine's client.

In the client's arguments anyone could read them, and in its environment names like DOCKER_HOST or LD_PRELOAD would
steer it. So they go in an env file. That holds one short line a variable; any other value travels in the client's
environment under a name of Sayso's own, and a shell in the container gives it its real name.
"""

from collections.abc import Mapping
from dataclasses import dataclass

# Both clients read the file through a buffer of 64 KiB.
_MAX_LINE_BYTES = 60_000
_OWN_PREFIX = "SAYSO_"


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
