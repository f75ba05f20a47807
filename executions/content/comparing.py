"""What differs between two texts, or two trees."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from executions.content.display import decoded
from executions.content.members import CHUNK_BYTES, TreeMember, member_holding

# Comparing takes time that grows with the square of the lines.
_MOST_BYTES, _MOST_LINES = 512 * 1024, 3000
# The limit for all the diffs of one answer.
_MOST_BYTES_READ, _MOST_LINES_READ, _MOST_LINES_SHOWN = 4_000_000, 100_000, 20_000

# A file before and after. None stands for one that may not be read as text.
Pair = tuple[TreeMember | None, TreeMember | None]
NOTHING = member_holding(b"")


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    change: Literal["added", "removed", "changed"]
    diff: str | None


def diffs(pairs: Sequence[Pair]) -> list[str | None]:
    """Return unified diffs without file headers, or None for a pair that is not text or is over a limit.

    The smallest go first, so that bulk cannot hide a small change.
    """
    found: list[str | None] = [None] * len(pairs)
    bytes_read = lines_read = lines_shown = 0
    for size, place in sorted((sum(file.size for file in pair if file), place) for place, pair in enumerate(pairs)):
        if bytes_read >= _MOST_BYTES_READ or lines_read >= _MOST_LINES_READ or lines_shown >= _MOST_LINES_SHOWN:
            break
        old, new = map(_lines_of, pairs[place])
        if old is not None and new is not None:
            hunks = list(difflib.unified_diff(old, new, lineterm=""))[2:]
            found[place] = "\n".join(hunks)
            bytes_read += size
            lines_read += len(old) + len(new)
            lines_shown += len(hunks)
    return found


def changes(old: Iterable[TreeMember], new: Iterable[TreeMember], most: int) -> list[FileChange]:
    """List the first changes between two trees, in the order of their paths."""
    changed = list(islice(_changed_files(old, new), most))
    return [
        FileChange(path, "added" if was is NOTHING else "removed" if now is NOTHING else "changed", diff)
        for (path, (was, now)), diff in zip(changed, diffs([pair for _, pair in changed]), strict=True)
    ]


def _changed_files(old: Iterable[TreeMember], new: Iterable[TreeMember]) -> Iterator[tuple[str, Pair]]:
    before, after = ({member.path: member for member in tree if member.kind == "file"} for tree in (old, new))
    for path in sorted(before.keys() | after.keys()):
        if path not in before or path not in after or _differ(before[path], after[path]):
            yield path, (before.get(path, NOTHING), after.get(path, NOTHING))


def _differ(one: TreeMember, other: TreeMember) -> bool:
    if (one.size, one.executable) != (other.size, other.executable):
        return True
    with one.open() as first, other.open() as second:
        return any(first.read(CHUNK_BYTES) != second.read(CHUNK_BYTES) for _ in range(0, one.size, CHUNK_BYTES))


def _lines_of(file: TreeMember | None) -> list[str] | None:
    if file is None or file.size > _MOST_BYTES:
        return None
    with file.open() as opened:
        text = decoded(opened.read())
    if "\0" in text or text.count("\n") > _MOST_LINES:
        return None
    return text.removesuffix("\n").split("\n") if text else []
