"""Putting members into a list or a map, and taking them out, in each of the ways that one can be laid out."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_low

from flows.language.editing.members import Collection, Lines, Splice, YamlMember, lines_of, members_of
from flows.language.editing.pen import New, Pen

_COMMA = re.compile(r"[ \t]*,")
_END_OF_LINE = re.compile(r"[ \t]*,?[ \t]*(?:#.*)?")


class Layout(ABC):
    def __init__(self, lines: Lines, pen: Pen, members: list[YamlMember]) -> None:
        self.lines = lines
        self.pen = pen
        self.members = members

    @abstractmethod
    def replace(self, start: int, stop: int, new: Sequence[New]) -> Iterator[Splice]:
        """Put `new` in the place of `members[start:stop]`. One of the two may be empty."""

    def margin_of(self, member: YamlMember) -> str | None:
        """The indentation of the member's line, if the member may take several lines."""
        return self.lines.indentation(self.lines.number(member.start))


def layout_of(lines: Lines, pen: Pen, collection: Collection) -> Layout:
    """Return the layout of a collection that has members."""
    members = members_of(lines, collection)
    if not collection.inline:
        return Block(lines, pen, members)
    if all(not lines.before(one.start).strip() and _END_OF_LINE.fullmatch(lines.after(one.end)) for one in members):
        return _StackedInBrackets(lines, pen, members)
    return _Running(lines, pen, members)


class _Stacked(Layout):
    """A layout in which each member has lines of its own."""

    @abstractmethod
    def _written(self, new: Sequence[New], *, is_last: bool) -> list[str]:
        """The lines of each new member."""

    def replace(self, start: int, stop: int, new: Sequence[New]) -> Iterator[Splice]:
        if not new:
            yield self._over(self._with_spare_blanks(start, stop), "")
            return
        gap = "\n" * self._usual_gap()
        text = gap.join(self._written(new, is_last=stop == len(self.members)))
        if start < stop:
            yield self._over(self._lines_of(start, stop), text)
        elif start:
            below = lines_of(self.lines, self.members[start - 1]).stop
            yield self._over(range(below, below), gap + text)
        else:
            above = lines_of(self.lines, self.members[0]).start
            yield self._over(range(above, above), text + gap)

    def _over(self, numbers: range, text: str) -> Splice:
        return Splice(self.lines.start(numbers.start), self.lines.start(numbers.stop), text)

    def _lines_of(self, start: int, stop: int) -> range:
        return range(lines_of(self.lines, self.members[start]).start, lines_of(self.lines, self.members[stop - 1]).stop)

    def _with_spare_blanks(self, start: int, stop: int) -> range:
        """Widen a removal over blank lines: of the gaps on its two sides, one is enough."""
        own = self._lines_of(start, stop)
        first, end = own.start, own.stop
        if stop == len(self.members):
            floor = lines_of(self.lines, self.members[start - 1]).stop if start else first
            while first > floor and self.lines.is_blank(first - 1):
                first -= 1
        elif start == 0 or self.lines.is_blank(first - 1):
            while self.lines.is_blank(end):
                end += 1
        return range(first, end)

    def _usual_gap(self) -> int:
        owned = [lines_of(self.lines, member) for member in self.members]
        gaps = [sum(map(self.lines.is_blank, range(one.stop, other.start))) for one, other in pairwise(owned)]
        return median_low(gaps or [0])


class Block(_Stacked):
    def replace(self, start: int, stop: int, new: Sequence[New]) -> Iterator[Splice]:
        first = self.members[0]
        if start or not self.lines.before(first.start).strip():
            yield from super().replace(start, stop, new)
            return
        # The first member shares its line with the dash of an item, and what comes first next must do so too.
        text = "".join(self._written(new, is_last=stop == len(self.members)))
        if stop == len(self.members):
            yield Splice(first.start, self.lines.start(self._lines_of(0, stop).stop), text.lstrip(" "))
        else:
            following = lines_of(self.lines, self.members[stop]).start
            end = self.lines.start(following) + self._column if stop else first.start
            yield Splice(first.start, end, (text + " " * self._column).lstrip(" "))

    @property
    def _column(self) -> int:
        return self.lines.column(self.members[0].start)

    def _written(self, new: Sequence[New], *, is_last: bool) -> list[str]:
        return ["\n".join(self.pen.block_member(one, self._column)) + "\n" for one in new]


class _StackedInBrackets(_Stacked):
    def replace(self, start: int, stop: int, new: Sequence[New]) -> Iterator[Splice]:
        if start and stop == len(self.members) and not self._comma_after(self.members[-1]):
            previous = self.members[start - 1]
            comma = self._comma_after(previous)
            if comma and not new:
                yield Splice(*comma.span())
            elif not comma:
                yield Splice(previous.end, previous.end, ",")
        yield from super().replace(start, stop, new)

    def _written(self, new: Sequence[New], *, is_last: bool) -> list[str]:
        margin = self.margin_of(self.members[-1])
        commas = [","] * len(new)
        if is_last and not self._comma_after(self.members[-1]):
            commas[-1] = ""
        return [
            f"{margin}{self.pen.bracketed_member(one, margin)}{end}\n" for one, end in zip(new, commas, strict=True)
        ]

    def _comma_after(self, member: YamlMember) -> re.Match[str] | None:
        return _COMMA.match(self.lines.source, member.end)


class _Running(Layout):
    """A layout in brackets, with members that share a line with each other or with a bracket."""

    def margin_of(self, member: YamlMember) -> str | None:
        spreads = member.key is None and self.lines.are_apart(member.start, member.end)
        return super().margin_of(member) if spreads else None

    def replace(self, start: int, stop: int, new: Sequence[New]) -> Iterator[Splice]:
        if not new:
            yield self._removal(start, stop)
            return
        separator, margin = self._separator(), self.margin_of(self.members[-1])
        text = separator.join(self.pen.bracketed_member(one, margin) for one in new)
        if start < stop:
            yield Splice(self.members[start].start, self.members[stop - 1].end, text)
        elif start:
            yield Splice(self.members[start - 1].end, self.members[start - 1].end, separator + text)
        else:
            yield Splice(self.members[0].start, self.members[0].start, text + separator)

    def _separator(self) -> str:
        pairs = list(pairwise(self.members))
        if pairs and all(self.lines.are_apart(one.end, other.start) for one, other in pairs):
            return ",\n" + self.lines.indentation(self.lines.number(self.members[-1].start))
        is_tight = bool(pairs) and pairs[0][1].start == pairs[0][0].end + 1
        return "," if is_tight else f",{self.pen.habits.space}"

    def _removal(self, start: int, stop: int) -> Splice:
        """Remove members with the comma on one side, so that lines and comments stay as they are where they can."""
        first, last = self.members[start], self.members[stop - 1]
        previous_end = self.members[start - 1].end if start else None
        if previous_end and not self.lines.are_apart(previous_end, first.start):
            return Splice(previous_end, last.end)
        if stop < len(self.members):
            return Splice(first.start, self.members[stop].start)
        if previous_end and "#" not in self.lines.source[previous_end : first.start]:
            return Splice(previous_end, last.end)
        comma = _COMMA.match(self.lines.source, last.end)
        return Splice(first.start, comma.end() if comma else last.end)
