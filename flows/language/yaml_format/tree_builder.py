"""Building a node tree from a parser's events, without recursion, so that limits apply before any harm is done."""

from dataclasses import dataclass
from typing import NamedTuple

from flows.language.documents import MAX_SOURCE_BYTES
from flows.language.report import Place, Range, Report
from flows.language.suggestions import nearest
from flows.language.text import NOT_STORABLE
from flows.language.wording import did_you_mean, quoted
from flows.language.yaml_format.nodes import (
    Alias,
    Broken,
    Content,
    Entry,
    ListNode,
    MapNode,
    Node,
    Scalar,
    merge_sources,
    resolved,
)

MAX_NESTING = 64
MAX_NODES = 100_000
TOO_DEEP = f"The document nests more than {MAX_NESTING} deep. Make it flatter."


class Size(NamedTuple):
    """The size of a node, with aliases expanded."""

    nodes: int = 0
    characters: int = 0


class Tree(NamedTuple):
    root: Node
    # The size of the file so far: its documents share the limits.
    size: Size
    has_anchors: bool


class _Anchored(NamedTuple):
    content: Content
    size: Size
    height: int


@dataclass(slots=True)
class _Collection:
    """A map or a list whose end has not come yet."""

    is_map: bool
    start: int
    inline: bool
    anchor: str | None
    nodes_before: int
    characters_before: int
    children: list[Node]
    height: int = 1


class TreeBuilder:
    def __init__(self, report: Report, start: int, size: Size) -> None:
        self._report = report
        self._nodes, self._characters = size
        self._open: list[_Collection] = []
        self._anchors: dict[str, _Anchored] = {}
        self._root: Node = Scalar(start, start, "", is_null=True)

    @property
    def tree(self) -> Tree:
        return Tree(self._root, Size(self._nodes, self._characters), bool(self._anchors))

    @property
    def inside_brackets(self) -> bool:
        return bool(self._open) and self._open[-1].inline

    def scalar(self, node: Scalar, *, broken: bool = False) -> None:
        self._count(1, len(node.text), 0, node)
        # Only an escape can spell these.
        if node.style == '"' and NOT_STORABLE.search(node.text):
            message = "This text holds a NUL or half a surrogate pair, which no program can be given. Remove it."
            self._report.error("bad-character", message, node)
            broken = True
        content = Broken(node.start, node.end) if broken else node
        if node.anchor:
            self._anchors[node.anchor] = _Anchored(content, Size(1, len(node.text)), 0)
        self._attach(content, 0)

    def alias(self, name: str, place: Range) -> None:
        if anchored := self._anchors.get(name):
            self._count(*anchored.size, anchored.height, place)
            self._attach(Alias(*place, name, anchored.content), anchored.height)
        else:
            self._count(1, 0, 0, place)
            self._report_unknown_alias(name, place)
            self._attach(Broken(*place), 0)

    def open(self, start: int, *, is_map: bool, inline: bool, anchor: str | None = None) -> None:
        collection = _Collection(is_map, start, inline, anchor, self._nodes, self._characters, [])
        self._count(1, 0, 1, Range(start, start + 1))
        self._open.append(collection)
        if anchor:
            self._anchors.pop(anchor, None)

    def close(self, end: int) -> None:
        collection = self._open.pop()
        # The parser ends a block where the next thing begins, past any comments.
        end = end if collection.inline else collection.children[-1].end
        if collection.is_map:
            content = self._map(collection, end)
        else:
            content = ListNode(collection.start, end, tuple(collection.children), collection.inline, collection.anchor)
        if collection.anchor:
            size = Size(self._nodes - collection.nodes_before, self._characters - collection.characters_before)
            self._anchors[collection.anchor] = _Anchored(content, size, collection.height)
        self._attach(content, collection.height)

    def _attach(self, node: Node, height: int) -> None:
        if self._open:
            parent = self._open[-1]
            parent.children.append(node)
            if height >= parent.height:
                parent.height = height + 1
        else:
            self._root = node

    def _count(self, nodes: int, characters: int, height: int, place: Place) -> None:
        self._nodes += nodes
        self._characters += characters
        if len(self._open) + height > MAX_NESTING:
            self._report.stop("too-deep", TOO_DEEP, place)
        if self._nodes > MAX_NODES:
            message = f"With its aliases expanded, the file holds more than {MAX_NODES:,} nodes. Split it up."
            self._report.stop("too-large", message, place)
        if self._characters > MAX_SOURCE_BYTES:
            message = "With its aliases expanded, the file holds more than 4 MiB of text. Split it up."
            self._report.stop("too-large", message, place)

    def _map(self, collection: _Collection, end: int) -> Content:
        entries, children = [], iter(collection.children)
        for written in children:
            key = written if isinstance(written, Scalar) else self._as_key(written)
            if key is None:
                return Broken(collection.start, end)
            entries.append(Entry(key, next(children)))
        self._check_entries(entries)
        return MapNode(collection.start, end, tuple(entries), collection.inline, collection.anchor)

    def _as_key(self, node: Node) -> Scalar | None:
        content = resolved(node)
        if isinstance(content, Scalar):
            return Scalar(node.start, node.end, content.text, content.style)
        if not isinstance(content, Broken):
            message = 'A key must be text. If this is meant as a template, write it in quotes: "${{ … }}".'
            self._report.error("syntax", message, node)
        return None

    def _check_entries(self, entries: list[Entry]) -> None:
        seen: dict[str, Entry] = {}
        for entry in entries:
            first = seen.setdefault(entry.key.text, entry)
            if first is not entry:
                line = self._report.line_number(first.key.start)
                advice = "Merge several maps with `<<: [*a, *b]`." if entry.is_merge else "Keep one of the two."
                message = f"{quoted(entry.key.text)} is already set on line {line}. {advice}"
                self._report.error("duplicate-key", message, entry.key)
            if entry.is_merge and not all(isinstance(source, MapNode | Broken) for source in merge_sources(entry)):
                message = "`<<` merges maps only. Give it an alias of a map, or a list of such aliases."
                self._report.error("bad-alias", message, entry.key)

    def _report_unknown_alias(self, name: str, place: Range) -> None:
        if any(collection.anchor == name for collection in self._open):
            message = f"{quoted('*' + name)} stands inside the value that it repeats. Move it out."
            self._report.error("bad-alias", message, place)
            return
        guess = nearest(name, self._anchors)
        alias = guess and f"*{guess}"
        advice = did_you_mean(alias, "Define it first, or quote the value if it is text.")
        fix = self._report.fix(f"Change to `{alias}`", place, alias) if alias else None
        self._report.error("bad-alias", f"No anchor {quoted('&' + name)} comes before this. {advice}", place, fix)
