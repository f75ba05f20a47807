"""A document as it is written, YAML or JSON, with the range of everything in it.

A range counts code points from the beginning of the file. It covers a node's quotes, brackets or block header, and
neither its anchor nor the comments and line end after it.

Readings share nodes, so a finished tree must not be changed. A file has thousands, and frozen ones are slow to make.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

# Plain, single-quoted, double-quoted, literal block, folded block.
Style = Literal["", "'", '"', "|", ">"]


@dataclass(slots=True, unsafe_hash=True)
class Scalar:
    start: int
    end: int
    # The text as typed: no scalar is taken for a number, a boolean or a date here.
    text: str
    style: Style = ""
    is_null: bool = False
    anchor: str | None = None


@dataclass(slots=True)
class ListNode:
    start: int
    end: int
    items: tuple[Node, ...]
    # Written in brackets, not as an indented block.
    inline: bool
    anchor: str | None = None


@dataclass(slots=True)
class Entry:
    key: Scalar
    value: Node

    @property
    def is_merge(self) -> bool:
        return self.key.text == "<<" and not self.key.style


@dataclass(slots=True)
class MapNode:
    start: int
    end: int
    # The entries as written, `<<` included. `entries_of` gives what they amount to.
    entries: tuple[Entry, ...]
    inline: bool
    anchor: str | None = None


@dataclass(frozen=True, slots=True)
class Broken:
    """Something that could not be read and has been reported, so that later checks keep quiet about it."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Alias:
    start: int
    end: int
    name: str
    target: Content


Content = Scalar | ListNode | MapNode | Broken
Node = Content | Alias


def resolved(node: Node) -> Content:
    return node.target if isinstance(node, Alias) else node


def is_absent(node: Node) -> bool:
    return node.is_null if isinstance(node, Scalar) else isinstance(node, Alias) and is_absent(node.target)


def merge_sources(entry: Entry) -> list[Content]:
    """What a `<<` brings in, strongest first."""
    value = resolved(entry.value)
    return [resolved(item) for item in value.items] if isinstance(value, ListNode) else [value]


def entries_of(node: MapNode) -> dict[str, Entry]:
    """The map's own entries, then those that it merges in and does not override."""
    entries: dict[str, Entry] = {}
    for entry in node.entries:
        if not entry.is_merge:
            entries.setdefault(entry.key.text, entry)
    if len(entries) == len(node.entries):
        return entries
    for source in _merged_into(node):
        if isinstance(source, MapNode):
            entries |= {key: entry for key, entry in entries_of(source).items() if key not in entries}
    return entries


def is_whole(node: MapNode) -> bool:
    """Whether everything that the map merges in could be read."""
    return all(isinstance(source, MapNode) and is_whole(source) for source in _merged_into(node))


def as_data(node: Node) -> Any:
    """Plain data for a node that has no known shape: every scalar is text."""
    match resolved(node):
        case Scalar(text=text, is_null=False):
            return text
        case ListNode(items=items):
            return [as_data(item) for item in items]
        case MapNode() as content:
            return {key: as_data(entry.value) for key, entry in entries_of(content).items()}
    return None


def _merged_into(node: MapNode) -> list[Content]:
    return [source for entry in node.entries if entry.is_merge for source in merge_sources(entry)]
