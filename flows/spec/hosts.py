"""The hosts that `network` may list: a name, an IP address, or `*.` and a name for every name under that."""

import re
from collections.abc import Iterable

_LABEL = r"[A-Za-z0-9_](?:[A-Za-z0-9_-]{0,61}[A-Za-z0-9_])?"
_NAME = rf"{_LABEL}(?:\.{_LABEL})*"
# After `*.`, the last label starts with a letter, so that no address can match.
_UNDER = rf"\*\.(?:{_LABEL}\.)*(?=[A-Za-z]){_LABEL}"
HOST = re.compile(rf"{_NAME}|{_UNDER}|(?:[0-9A-Fa-f]{{0,4}}:){{2,7}}[0-9A-Fa-f]{{0,4}}")
HOST_RULE = 'Write a host such as `api.github.com` or `"*.example.com"`, with no `https://`, port or path.'

# All of it, none, or the listed hosts.
Network = bool | tuple[str, ...]


def allows(listed: Iterable[str], host: str) -> bool:
    """`host` may itself start with `*.`, and is then allowed if every name under it is."""
    name = host.lower().removesuffix(".")
    return any(name.endswith(each[1:]) if each.startswith("*.") else name == each for each in map(str.lower, listed))
