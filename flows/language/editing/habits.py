"""How a document's author writes, judged by the first example of each thing, so that new text looks like theirs."""

from collections.abc import Iterator
from functools import cached_property

from flows.language.editing.members import Collection, Lines, members_of
from flows.language.yaml_format.nodes import ListNode, MapNode, Node, Scalar
from flows.language.yaml_format.parsing import is_json


class Habits:
    def __init__(self, lines: Lines, root: MapNode) -> None:
        self._lines = lines
        self._root = root
        self.is_json = root.inline and is_json(lines.source[root.start : root.end])

    @cached_property
    def indent(self) -> int:
        """The indentation of a block map under its key."""
        return next(self._indents(MapNode), None) or next(self._indents(ListNode), None) or 2

    @cached_property
    def dash_indent(self) -> int:
        """The indentation of a block list under its key."""
        return next(self._indents(ListNode), self.indent)

    @cached_property
    def dash(self) -> str:
        """A list item's dash, with the spaces that follow it."""
        for _, node in self._collections():
            if isinstance(node, ListNode) and not node.inline:
                lead = self._lines.source[node.start : node.items[0].start]
                if lead.rstrip(" ") == "-" != lead:
                    return lead
        return "- "

    @cached_property
    def bracket_indent(self) -> str:
        """The indentation of members inside brackets that span several lines."""
        for _, node in self._collections():
            if node.inline and self._lines.are_apart(node.start, first := members_of(self._lines, node)[0].start):
                outer, inner = (self._lines.indentation(self._lines.number(at)) for at in (node.start, first))
                return inner.removeprefix(outer)
        return " " * self.indent

    @cached_property
    def space(self) -> str:
        """The space after a colon or a comma. Only JSON can do without."""
        first = self._root.entries[:1]
        return "" if self.is_json and first and first[0].value.start == first[0].key.end + 1 else " "

    @cached_property
    def quote(self) -> str:
        styles = (node.style for _, node in _walk(self._root) if isinstance(node, Scalar))
        return next((style for style in styles if style in ("'", '"')), '"')

    def padding(self, sort: type[Collection]) -> str:
        """The space inside the brackets of a list or a map on one line."""
        example = self._flat_examples.get(sort)
        return " " if example and self._lines.source[example.start + 1] == " " else ""

    def is_flat(self, node: Node) -> bool:
        return isinstance(node, Collection) and node.inline and not self._lines.are_apart(node.start, node.end)

    def example_of(self, name: str, sort: type[Collection]) -> Collection | None:
        """Find a list or a map that some field of this name has."""
        return self._examples.get((name, sort))

    @cached_property
    def list_of_texts(self) -> ListNode | None:
        lists = (node for _, node in self._collections() if isinstance(node, ListNode))
        return next((node for node in lists if isinstance(node.items[0], Scalar)), None)

    @property
    def has_flat_brackets(self) -> bool:
        return bool(self._flat_examples)

    @cached_property
    def _examples(self) -> dict[tuple[str, type[Collection]], Collection]:
        return {(key.text, type(node)): node for key, node in reversed([*self._collections()]) if key}

    @cached_property
    def _flat_examples(self) -> dict[type[Collection], Collection]:
        return {type(node): node for _, node in reversed([*self._collections()]) if self.is_flat(node)}

    def _indents(self, sort: type[Collection]) -> Iterator[int]:
        for key, node in self._collections():
            if key and isinstance(node, sort) and not node.inline:
                yield self._lines.column(node.start) - self._lines.column(key.start)

    def _collections(self) -> Iterator[tuple[Scalar | None, Collection]]:
        """The lists and maps that have members. An empty one shows nothing of the author's style."""
        for key, node in _walk(self._root):
            if (isinstance(node, MapNode) and node.entries) or (isinstance(node, ListNode) and node.items):
                yield key, node


def _walk(root: Node) -> Iterator[tuple[Scalar | None, Node]]:
    """Yield each value with its key, in the order written."""
    waiting: list[tuple[Scalar | None, Node]] = [(None, root)]
    while waiting:
        key, node = waiting.pop()
        yield key, node
        if isinstance(node, MapNode):
            waiting += [(entry.key, entry.value) for entry in reversed(node.entries)]
        elif isinstance(node, ListNode):
            waiting += [(None, item) for item in reversed(node.items)]
