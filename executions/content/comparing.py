"""What differs between two texts, or two trees."""

import difflib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from executions.content.members import CHUNK_BYTES, Member

# Comparing takes time that grows with the square of the lines.
MOST_BYTES, _MOST_LINES = 512 * 1024, 3000
_MOST_CHARACTERS_IN_ALL, _MOST_LINES_IN_ALL = 2_000_000, 20_000


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    change: Literal["added", "removed", "changed"]
    diff: str | None


class Comparer:
    """The diffs of one answer. Together they are limited too, which bounds its memory and its time."""

    def __init__(self) -> None:
        self._lines = self._characters = 0

    def diff(self, old: str | None, new: str | None) -> str | None:
        """Unified, without its file headers. None for what is not text, is too long, or comes after too much."""
        if self._lines >= _MOST_LINES_IN_ALL or self._characters >= _MOST_CHARACTERS_IN_ALL:
            return None
        if old is None or new is None or max(old.count("\n"), new.count("\n")) > _MOST_LINES:
            return None
        lines = list(difflib.unified_diff(_lines(old), _lines(new), lineterm=""))[2:]
        self._lines += len(lines)
        self._characters += sum(map(len, lines))
        return "\n".join(lines)


def changes(old: Iterable[Member], new: Iterable[Member]) -> Iterator[FileChange]:
    before, after = ({member.path: member for member in tree if member.kind == "file"} for tree in (old, new))
    comparer = Comparer()
    for path in sorted(before.keys() | after.keys()):
        was, now = before.get(path), after.get(path)
        if not (was and now):
            yield FileChange(path, "added" if now else "removed", comparer.diff(_text_of(was), _text_of(now)))
        elif _differ(was, now):
            yield FileChange(path, "changed", comparer.diff(_text_of(was), _text_of(now)))


def _differ(one: Member, other: Member) -> bool:
    if (one.size, one.executable) != (other.size, other.executable):
        return True
    with one.open() as first, other.open() as second:
        return any(first.read(CHUNK_BYTES) != second.read(CHUNK_BYTES) for _ in range(0, one.size, CHUNK_BYTES))


def _text_of(file: Member | None) -> str | None:
    if file is None:
        return ""
    if file.size > MOST_BYTES:
        return None
    with file.open() as opened:
        content = opened.read()
    return None if b"\0" in content else content.decode(errors="replace")


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []
