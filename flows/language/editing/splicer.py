"""The smallest changes to a document's text that give it another meaning."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, NamedTuple

from flows.language.editing.data import Bare
from flows.language.editing.layouts import Block, Layout, layout_of
from flows.language.editing.members import Collection, Lines, Splice, YamlMember, last_line
from flows.language.editing.pen import New, Pen, in_order
from flows.language.editing.scalars import Written, folded_block, literal_block
from flows.language.yaml_format.nodes import Alias, Entry, ListNode, MapNode, Node, Scalar, entries_of, resolved
from flows.language.yaml_format.paths import shape_within, text_at
from flows.language.yaml_format.shapes import Shape

_LEAD = re.compile(r"(?:\s*:|-)?(?:[ \t]+[&!]\S*)*+")
_BLOCK_HEADER = re.compile(r"[|>][-+0-9]*")


class _Kept(NamedTuple):
    """A member that stays where it is, though its key or its value may change."""

    position: int
    old: Any
    new: New


class Splicer:
    def __init__(self, lines: Lines, pen: Pen) -> None:
        self._lines = lines
        self._pen = pen
        # What each node passed so far has been made to mean, by identity. Its aliases follow by themselves.
        self._changed: dict[int, Any] = {}

    def document(self, root: MapNode, old: Any, new: Any, shape: Shape) -> Iterator[Splice]:
        wanted = New(None, new, shape)
        if root.entries and new:
            yield from self._rearrange(root, self._map_plan(root, old, wanted))
        else:
            yield Splice(root.start, root.end, self._pen.bracketed_value(wanted, ""))

    def _change(self, layout: Layout, member: YamlMember, old: Any, new: New) -> Iterator[Splice]:
        node = member.value
        if old == new.value or self._follows(node, new.value):
            return
        self._changed[id(node)] = new.value
        match node, new.value:
            case MapNode(entries=[_, *_]), dict(fields) if fields and self._has_own_brackets_or_lines(node):
                yield from self._rearrange(node, self._map_plan(node, old, new))
            case ListNode(items=[_, *_]), [_, *_]:
                yield from self._rearrange(node, _list_plan(node, old, new))
            case Alias(name=name, target=MapNode()), dict(fields) if old.keys() <= fields.keys():
                overrides = {key: value for key, value in fields.items() if old.get(key) != value}
                merged = {Bare("<<"): Bare(f"*{name}")} | overrides
                yield from rewrite(layout, member, new._replace(value=merged, like=resolved(node)))
            case _:
                yield from rewrite(layout, member, new._replace(like=resolved(node)))

    def _follows(self, node: Node, value: Any) -> bool:
        """Whether the node is an alias whose anchor has already been changed to this value."""
        content = id(resolved(node))
        return content in self._changed and self._changed[content] == value

    def _has_own_brackets_or_lines(self, node: MapNode) -> bool:
        """Whether the collection has brackets or lines of its own. The map in `[a: b]` has neither."""
        return not node.inline or self._lines.source[node.start] == "{"

    def _rearrange(self, collection: Collection, plan: Sequence[_Kept | New]) -> Iterator[Splice]:
        layout = layout_of(self._lines, self._pen, collection)
        start = 0
        added: list[New] = []
        for part in plan:
            if isinstance(part, New):
                added.append(part)
                continue
            if added or start < part.position:
                yield from layout.replace(start, part.position, added)
            member = layout.members[part.position]
            if member.key and member.key.text != part.new.key:
                key = self._pen.text(part.new.key, member.key, in_brackets=collection.inline)
                yield Splice(member.key.start, member.key.end, key)
            yield from self._change(layout, member, part.old, part.new)
            start, added = part.position + 1, []
        if added or start < len(layout.members):
            yield from layout.replace(start, len(layout.members), added)

    def _map_plan(self, node: MapNode, old: dict[str, Any], new: New) -> list[_Kept | New]:
        """The map's entries as they are to be: first those that stay, then each new one put in the language's order."""

        def wanted(name: str) -> New:
            return New(name, new.value.get(name), shape_within(new.shape, new.value, name))

        inherited = _inherited(node)
        own = {entry.key.text for entry in node.entries}
        renamed = {was: now for was, now in _renamed_keys(old, new.value) if was not in inherited and now not in own}
        old = {renamed.get(name, name): value for name, value in old.items()}
        own |= set(renamed.values())

        plan: dict[str, _Kept | New] = {}
        for position, entry in enumerate(node.entries):
            name = renamed.get(entry.key.text, entry.key.text)
            # Taking out an override would uncover what it overrides, so it is set to null.
            if name in old and name not in new.value and name not in inherited:
                self._changed[id(entry.value)] = None
            else:
                plan[name] = _Kept(position, old.get(name), wanted(name))

        names, order = list(plan), in_order(new.shape, new.value | dict.fromkeys(old.keys() - new.value.keys()))
        for place, name in enumerate(order):
            value = new.value.get(name)
            if name in own or old.get(name) == value:
                continue
            if name not in inherited or not self._follows(inherited[name].value, value):
                plan[name] = wanted(name)._replace(like=resolved(inherited[name].value) if name in inherited else None)
                names.insert(_place_after(names, {"<<", *order[:place]}), name)
        return [plan[name] for name in names]


def _renamed_keys(old: dict[str, Any], new: dict[str, Any]) -> list[tuple[str, str]]:
    """A new key that has the place and the value of one that has gone is the same entry, comments and all."""
    pairs = zip(old, new, strict=False)
    return [(was, now) for was, now in pairs if was not in new and now not in old and old[was] == new[now]]


def _inherited(node: MapNode) -> dict[str, Entry]:
    merges = tuple(entry for entry in node.entries if entry.is_merge)
    return entries_of(MapNode(node.start, node.end, merges, node.inline))


def _place_after(names: list[str], earlier: set[str]) -> int:
    return max((place + 1 for place, name in enumerate(names) if name in earlier), default=0)


def _list_plan(node: ListNode, old: list[Any], new: New) -> list[_Kept | New]:
    """The list's items as they are to be."""
    shape = shape_within(new.shape, new.value, 0)
    matcher = SequenceMatcher(None, [*map(_identity, old)], [*map(_identity, new.value)])
    plan: list[_Kept | New] = []
    for _, start, stop, new_start, new_stop in matcher.get_opcodes():
        for position, new_position in zip_longest(range(start, stop), range(new_start, new_stop)):
            if new_position is None:
                break
            item = New(None, new.value[new_position], shape, resolved(node.items[max(stop - 1, 0)]))
            is_kept = position is not None and _can_become(old[position], item.value)
            plan.append(_Kept(position, old[position], item) if is_kept else item)
    return plan


def _identity(item: Any) -> str:
    """What tells that an item is still the same one when something in it has changed."""
    return text_at(item, ("id",)) or text_at(item, ("name",)) or str(item)


def _can_become(old: Any, new: Any) -> bool:
    if isinstance(old, dict | list) or isinstance(new, dict | list):
        return old == new or (type(old) is type(new) and bool(old) and bool(new))
    return True


def rewrite(layout: Layout, member: YamlMember, new: New) -> Iterator[Splice]:
    """Replace the whole value of an entry or an item, while its key, its anchor and its comment stay."""
    return _in_block(layout, member, new) if isinstance(layout, Block) else _in_brackets(layout, member, new)


def _in_brackets(layout: Layout, member: YamlMember, new: New) -> Iterator[Splice]:
    old, text = member.value, layout.pen.bracketed_value(new, layout.margin_of(member))
    if member.key and old.start == old.end:
        yield Splice(member.key.end, old.end, f": {text}")
    else:
        yield Splice(old.start, old.end, text)


def _in_block(layout: Block, member: YamlMember, new: New) -> Iterator[Splice]:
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


def _end_of_head(lines: Lines, member: YamlMember) -> int:
    header = _BLOCK_HEADER.match(lines.source, member.value.start, member.end)
    return header.end() if header else member.end


def _like_old_block(layout: Block, member: YamlMember, new: New) -> Written | None:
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
