"""Printing a step's log as it grows, each line behind the step's name."""

import re
from collections.abc import Iterable

from console.cli.terminal import say

_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_LONGEST_HELD_LINE = 64 * 1024


def print_log(label: str, chunks: Iterable[bytes], ended: bool) -> int:
    """Print whole lines, and return how many bytes they took. The rest is read again next time."""
    printed, held = 0, b""
    for chunk in chunks:
        held += chunk
        whole = len(held) if len(held) > _LONGEST_HELD_LINE and b"\n" not in held else held.rfind(b"\n") + 1
        _print_lines(label, held[:whole])
        printed, held = printed + whole, held[whole:]
    if ended:
        _print_lines(label, held)
    return printed


def _print_lines(label: str, data: bytes) -> None:
    if lines := _ESCAPE_SEQUENCE.sub("", data.decode(errors="replace")).splitlines():
        say("\n".join(f"  {label} │ {line}" for line in lines))
