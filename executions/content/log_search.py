"""Finding text in a log, as a terminal would show it.

A log is masked as it is written, and this reads the bytes that a download gives. So no search can test a guess at a
secret.
"""

import re
from dataclasses import dataclass
from typing import IO

_BLOCK_BYTES = 256 * 1024
_AROUND = 100
# A control sequence (colour, cursor movement), an operating system command (title, link), or a short escape.
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]?|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~]?)")
# A progress bar redraws its line after each carriage return.
_OVERDRAWN = re.compile(r"^.*\r(?=[^\r\n])", re.MULTILINE)


@dataclass(frozen=True)
class Match:
    line: int
    # The offset of the line's first byte.
    offset: int
    excerpt: str


def search_log(log: IO[bytes], text: str, wanted: range) -> tuple[int, list[Match]]:
    """How many lines hold the text, in any case, and those of them whose index is `wanted`."""
    # The pattern takes the rest of the line too, so that each line counts once.
    pattern = re.compile(f"({re.escape(text)}).*", re.IGNORECASE)
    total, line, offset, matches = 0, 1, 0, []
    while block := log.read(_BLOCK_BYTES):
        block += b"" if block.endswith(b"\n") else log.readline()
        shown = _as_shown(block)
        count = len(pattern.findall(shown))
        if count and total < wanted.stop and total + count > wanted.start:
            found = _matches_in(block, shown, pattern, line, offset)
            matches += found[max(wanted.start - total, 0) : wanted.stop - total]
        total, line, offset = total + count, line + block.count(b"\n"), offset + len(block)
        # The program may be writing on, and the rest of this line must not count as another.
        if not block.endswith(b"\n"):
            break
    return total, matches


def _as_shown(block: bytes) -> str:
    return _ESCAPE.sub("", _OVERDRAWN.sub("", block.decode(errors="replace")))


def _matches_in(block: bytes, shown: str, pattern: re.Pattern[str], first_line: int, offset: int) -> list[Match]:
    matches = []
    for number, (raw, line) in enumerate(zip(block.split(b"\n"), shown.split("\n"), strict=True), first_line):
        if found := pattern.search(line):
            excerpt = line[max(found.start() - _AROUND, 0) : found.end(1) + _AROUND]
            matches.append(Match(number, offset, excerpt.rstrip("\r")))
        offset += len(raw) + 1
    return matches
