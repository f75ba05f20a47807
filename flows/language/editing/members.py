"""A source as lines, and the text in it that belongs to each entry of a map or item of a list."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from flows.language.report import LINE_END, line_starts
from flows.language.yaml_format.nodes import ListNode, MapNode, Node, Scalar

Collection = ListNode | MapNode

_BETWEEN_MEMBERS = re.compile(r"(?:[\s,]|#[^\r\n]*)*+")
# A comment that is a field or an item switched off, and so no remark on what follows it.
_COMMENTED_OUT = re.compile(r"\s*#\s*(?:- |[a-z_]+:(?: |$))")


class YamlMember(NamedTuple):
    # The member starts at its key, its dash or its anchor, whichever comes first.
    start: int
    key: Scalar | None
    value: Node

    @property
    def end(self) -> int:
        return self.value.end


class Splice(NamedTuple):
    start: int
    end: int
    # The new text's lines end in `\n`, whatever the file's do.
    text: str = ""


class Lines:
    """A source by lines and columns, from 0. The last line gets a line end if it has none, so that all are alike."""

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
        """The part of a line that comes before the offset."""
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
        """Return the text with the splices made. Insertions at one place keep their order."""
        pieces, offset = [], 0
        for splice in sorted(splices, key=lambda splice: splice[:2]):
            pieces += [self.source[offset : splice.start], splice.text.replace("\n", self.line_end)]
            offset = splice.end
        return "".join([*pieces, self.source[offset:]])


def members_of(lines: Lines, collection: Collection) -> list[YamlMember]:
    pairs: list[tuple[Scalar | None, Node]]
    if isinstance(collection, MapNode):
        pairs = [(entry.key, entry.value) for entry in collection.entries]
    else:
        pairs = [(None, item) for item in collection.items]
    members = []
    offset = collection.start + collection.inline
    for key, value in pairs:
        between = _BETWEEN_MEMBERS.match(lines.source, offset)
        assert between
        members.append(YamlMember(between.end(), key, value))
        offset = value.end
    return members


def lines_of(lines: Lines, member: YamlMember) -> range:
    """Return a member's lines, with the comments just above it and those indented under it."""
    first, column = lines.number(member.start), lines.column(member.start)
    # What stands above a document's first field is about the whole file.
    heads_the_file = column == 0 and all(lines.is_blank(n) or lines.is_comment(n) for n in range(first))
    if not heads_the_file and not lines.before(member.start).strip():
        while _is_remark(lines, first - 1, column):
            first -= 1
    number = last = last_line(lines, member.value)
    while lines.is_blank(number := number + 1) or _comment_column(lines, number) > column:
        if lines.is_comment(number):
            last = number
    return range(first, last + 1)


def last_line(lines: Lines, node: Node) -> int:
    """Return a node's last line. A block of text may end in blank lines, which its range leaves out."""
    block = final_block(node)
    blank_tail = block.text[len(block.text.rstrip(" \n")) :].removesuffix("\n") if block else ""
    return lines.number(node.end) + blank_tail.count("\n")


def final_block(node: Node) -> Scalar | None:
    """The block of text that the node ends in, if it does."""
    match node:
        case Scalar(style="|" | ">"):
            return node
        case MapNode(inline=False):
            return final_block(node.entries[-1].value)
        case ListNode(inline=False):
            return final_block(node.items[-1])
    return None


def _is_remark(lines: Lines, number: int, column: int) -> bool:
    return _comment_column(lines, number) == column and not _COMMENTED_OUT.match(lines[number])


def _comment_column(lines: Lines, number: int) -> int:
    return len(lines.indentation(number)) if lines.is_comment(number) else -1
