"""Parsing and checking each step's text once for the editor, where most steps are the same from one text to the next.

A step is read by itself, and remembered by its text. The document is then parsed with those steps blanked out, and each
is put in the place of its blank. Whatever is in doubt is left to the ordinary reading, so no problem is reported here.
The rules between fields and between steps always run on the whole document.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

from flows.language.report import Range, ReadingStoppedError, Report
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.checking import check
from flows.language.yaml_format.language import MAX_STEPS, STEP
from flows.language.yaml_format.nodes import Entry, ListNode, MapNode, Node, Scalar
from flows.language.yaml_format.parsing import yaml_tree
from flows.language.yaml_format.tree_builder import Size, Tree

_REMEMBERED_STEPS = 8 * MAX_STEPS
# A larger step is read with its document, which bounds the memory of those that are remembered.
_MAX_CHARACTERS, _MAX_NODES = 4096, 128

_EMPTY_LINE = r" *(?:#.*|\r)?\n"
_HEADING = re.compile(rf"^ +steps:.*\n(?:{_EMPTY_LINE})*+", re.MULTILINE)
# A line with a dash, and all that is indented under it.
_ITEM = re.compile(rf"( +)-(?=\s).*\n(?:\1 .*\n|{_EMPTY_LINE})*+(?!\1 )(?= *\S|\Z)")
# With this above it, a step nests as deep as in its flow.
_ABOVE = "spec:\n steps:\n"
_SIZE_ABOVE = Size(nodes=5, characters=len("specsteps"))


class _Step:
    """A step that has no problem by itself, as it was where its text last stood."""

    def __init__(self, offset: int, checked: Checked, size: Size) -> None:
        self.size = size
        # One attribute, since threads share it.
        self._last = offset, checked

    def at(self, offset: int) -> Checked:
        was_at, checked = self._last
        if offset != was_at:
            checked = _Mover(offset - was_at).step(checked)
            self._last = offset, checked
        return checked


def tree_with_known_steps(source: str, body: Range, size: Size) -> tuple[Tree, dict[int, Checked]] | None:
    """Return the document's tree, and the steps that need no checking by their nodes' ids. None if it is in doubt."""
    steps: dict[Range, Checked] = {}
    pieces: list[str] = []
    offset = 0
    for item in islice(_items_in(source, body), MAX_STEPS):
        if len(item[0]) <= _MAX_CHARACTERS and (step := _read_alone(item[0])):
            checked = step.at(item.start())
            start, end = place = Range(checked.node.start, checked.node.end)
            steps[place] = checked
            pieces += source[offset:start], "_" * (end - start)
            offset = end
            # The blank will count as one node and as its characters.
            size = Size(size.nodes + step.size.nodes - 1, size.characters + step.size.characters - (end - start))
    tree = _flawless_tree(Report("".join([*pieces, source[offset : body.end]])), body, size) if steps else None
    if not tree or not (listed := _steps_in(tree.root)):
        return None
    # What looked like a step may be part of a text, or of another list.
    if not steps.keys() <= {(item.start, item.end) for item in listed.items}:
        return None
    nodes = {place: checked.node for place, checked in steps.items()}
    listed.items = tuple(nodes.get(Range(item.start, item.end), item) for item in listed.items)
    return tree, {id(checked.node): checked for checked in steps.values()}


def _items_in(source: str, body: Range) -> Iterator[re.Match[str]]:
    found = _HEADING.search(source, *body)
    while found and (found := _ITEM.match(source, found.end(), body.end)):
        yield found


@lru_cache(_REMEMBERED_STEPS)
def _read_alone(text: str) -> _Step | None:
    """None for a step that has a problem, or that shares text with others through an anchor or an alias."""
    report = Report(_ABOVE + text)
    tree = _flawless_tree(report, Range(0, len(report.source)), Size())
    if not tree or tree.has_anchors or tree.size.nodes > _MAX_NODES or not (listed := _steps_in(tree.root)):
        return None
    # A `?` key with no value ends where the next thing begins, which is no part of this text.
    if len(listed.items) > 1 or listed.end != tree.root.end or listed.end == len(report.source):
        return None
    size = Size(tree.size.nodes - _SIZE_ABOVE.nodes, tree.size.characters - _SIZE_ABOVE.characters)
    with suppress(ReadingStoppedError):
        checked = check(report, listed.items[0], STEP)
        return None if report.diagnostics else _Step(len(_ABOVE), checked, size)
    return None


def _flawless_tree(report: Report, body: Range, size: Size) -> Tree | None:
    with suppress(ReadingStoppedError):
        tree = yaml_tree(report, body, size)
        return None if report.diagnostics else tree
    return None


def _steps_in(root: Node) -> ListNode | None:
    """The list under `spec.steps`, unless an alias could repeat it."""
    node: Node | None = root
    for name in ("spec", "steps"):
        if not isinstance(node, MapNode) or node.anchor:
            return None
        node = next((entry.value for entry in node.entries if entry.key.text == name), None)
    return node if isinstance(node, ListNode) and not node.anchor else None


class _Mover:
    """Copies a step to another place in a file."""

    def __init__(self, distance: int) -> None:
        self._distance = distance
        self._copies: dict[int, Any] = {}

    def step(self, checked: Checked) -> Checked:
        self._node(checked.node)
        return self._checked(checked)

    def _node(self, node: Node) -> Any:
        start, end = node.start + self._distance, node.end + self._distance
        copy: Node
        if isinstance(node, Scalar):
            copy = Scalar(start, end, node.text, node.style, node.is_null)
        elif isinstance(node, MapNode):
            entries = [Entry(self._node(entry.key), self._node(entry.value)) for entry in node.entries]
            copy = MapNode(start, end, tuple(entries), node.inline)
        else:
            assert isinstance(node, ListNode)
            copy = ListNode(start, end, tuple(map(self._node, node.items)), node.inline)
        self._copies[id(node)] = copy
        return copy

    def _checked(self, old: Checked) -> Checked:
        fields = old.fields and {name: self._checked(field) for name, field in old.fields.items()}
        items = old.items and [*map(self._checked, old.items)]
        key = old.key and self._copies[id(old.key)]
        return Checked(self._copies[id(old.node)], old.value, old.data, fields, items, key)
