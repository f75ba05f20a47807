"""The entries of a map and the items of a list, with the text that belongs to each."""

import re
from typing import NamedTuple

from flows.spec.editing.lines import Lines
from flows.spec.yaml_format.nodes import ListNode, MapNode, Node, Scalar

Collection = ListNode | MapNode

_BETWEEN_MEMBERS = re.compile(r"(?:[\s,]|#[^\r\n]*)*+")
# Not a remark on what follows it, but a field or an item that is switched off.
_COMMENTED_OUT = re.compile(r"\s*#\s*(?:- |[a-z_]+:(?: |$))")


class Member(NamedTuple):
    # At its key, its dash or its anchor, whichever comes first.
    start: int
    key: Scalar | None
    value: Node

    @property
    def end(self) -> int:
        return self.value.end


def members_of(lines: Lines, collection: Collection) -> list[Member]:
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
        members.append(Member(between.end(), key, value))
        offset = value.end
    return members


def lines_of(lines: Lines, member: Member) -> range:
    """With the comments just above it, and those indented under it."""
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
    """A block of text may end in blank lines, which its range leaves out."""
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
