"""A source as lines, and changes to it."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from flows.spec.report import LINE_END, line_starts


class Splice(NamedTuple):
    start: int
    end: int
    # Its lines end in `\n`, whatever the file's do.
    text: str = ""


class Lines:
    """Lines and columns count from 0. The last line is given a line end if it has none, so that all are alike."""

    def __init__(self, source: str) -> None:
        first_end = LINE_END.search(source)
        self.line_end = first_end[0] if first_end else "\n"
        self.was_ended = source.endswith(("\n", "\r"))
        self.source = source if self.was_ended else source + self.line_end
        self._starts = line_starts(self.source)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> str:
        return self.source[self._starts[number] : self._starts[number + 1]].rstrip("\r\n")

    def number(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def start(self, number: int) -> int:
        return self._starts[number]

    def before(self, offset: int) -> str:
        """The part of its line that comes before the offset."""
        return self.source[self.start(self.number(offset)) : offset]

    def after(self, offset: int) -> str:
        return self.source[offset : self.start(self.number(offset) + 1)].rstrip("\r\n")

    def column(self, offset: int) -> int:
        return offset - self.start(self.number(offset))

    def indentation(self, number: int) -> str:
        line = self[number]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def is_blank(self, number: int) -> bool:
        return 0 <= number < len(self) and not self[number].strip(" \t")

    def is_comment(self, number: int) -> bool:
        return 0 <= number < len(self) and self[number].lstrip(" \t").startswith("#")

    def are_apart(self, one: int, other: int) -> bool:
        """Whether two offsets are on different lines."""
        return self.number(one) != self.number(other)

    def spliced(self, splices: Iterable[Splice]) -> str:
        """Insertions at one place keep their order."""
        pieces, offset = [], 0
        for splice in sorted(splices, key=lambda splice: splice[:2]):
            pieces += [self.source[offset : splice.start], splice.text.replace("\n", self.line_end)]
            offset = splice.end
        return "".join([*pieces, self.source[offset:]])
