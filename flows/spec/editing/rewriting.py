"""Replacing the whole value of an entry or an item, while its key, its anchor and its comment stay."""

import re
from collections.abc import Iterator

from flows.spec.editing.layouts import Block, Layout, layout_of
from flows.spec.editing.lines import Lines, Splice
from flows.spec.editing.members import Collection, Member, last_line
from flows.spec.editing.pen import New
from flows.spec.editing.scalars import Written, folded_block, literal_block
from flows.spec.yaml_format.nodes import Scalar

_LEAD = re.compile(r"(?:\s*:|-)?(?:[ \t]+[&!]\S*)*+")
_BLOCK_HEADER = re.compile(r"[|>][-+0-9]*")


def rewrite(layout: Layout, member: Member, new: New) -> Iterator[Splice]:
    return _in_block(layout, member, new) if isinstance(layout, Block) else _in_brackets(layout, member, new)


def _in_brackets(layout: Layout, member: Member, new: New) -> Iterator[Splice]:
    old, text = member.value, layout.pen.bracketed_value(new, layout.margin_of(member))
    if member.key and old.start == old.end:
        yield Splice(member.key.end, old.end, f": {text}")
    else:
        yield Splice(old.start, old.end, text)


def _in_block(layout: Block, member: Member, new: New) -> Iterator[Splice]:
    lines, old = layout.lines, member.value
    lead = _LEAD.match(lines.source, member.key.end if member.key else member.start)
    assert lead
    head, body = _like_old_block(layout, member, new) or layout.pen.block_value(new, lines.column(member.start))
    is_old_block = isinstance(old, Collection) and not old.inline
    head_end = lead.end() if is_old_block else _end_of_head(lines, member)
    if head and not is_old_block and old.start < old.end and not (body and lines.are_apart(lead.end(), old.start)):
        yield Splice(old.start, head_end, head)
    else:
        yield Splice(lead.end(), head_end, head and f" {head}")

    below = lines.start(lines.number(head_end) + 1)
    text = "".join(f"{line}\n" for line in body)
    if isinstance(old, Collection) and is_old_block:
        yield Splice(below, below, text)
        members = layout_of(lines, layout.pen, old)
        yield from members.replace(0, len(members.members), [])
    else:
        yield Splice(below, max(below, lines.start(last_line(lines, old) + 1)), text)


def _end_of_head(lines: Lines, member: Member) -> int:
    header = _BLOCK_HEADER.match(lines.source, member.value.start, member.end)
    return header.end() if header else member.end


def _like_old_block(layout: Block, member: Member, new: New) -> Written | None:
    """A block of text stays one, with its indentation, so that only the lines which differ are changed."""
    lines, old = layout.lines, member.value
    if not (isinstance(old, Scalar) and old.style in ("|", ">") and layout.pen.may_write_block(new.value)):
        return None
    numbers = range(lines.number(old.start) + 1, lines.number(old.end) + 1)
    margins = [len(lines[number]) - len(lines[number].lstrip(" ")) for number in numbers if not lines.is_blank(number)]
    if not margins:
        return None
    column, margin = lines.column(member.start), min(margins)
    folded = folded_block(new.value, [lines[number] for number in numbers], margin) if old.style == ">" else None
    return folded or literal_block(new.value, column, margin - column)
