"""What a document means, as plain data: maps, lists and text. An absent field is not in its map.

Changing it makes a new one that shares all the rest, so comparing the two is quick.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

from flows.spec.editing.operations import EditError
from flows.spec.wording import quoted
from flows.spec.yaml_format.nodes import ListNode, MapNode, Node, Scalar, entries_of, is_absent, resolved
from flows.spec.yaml_format.paths import Path, dotted, value_at
from flows.spec.yaml_format.tree_builder import MAX_NESTING, TOO_DEEP
from flows.spec.yaml_format.writer import is_misread_bare

_MAX_VALUES = 5000


class Bare(str):
    """Text that is written without quotes, such as a number. The reader takes it for the same text in quotes."""


def data_of(node: Node) -> Any:
    content = resolved(node)
    if isinstance(content, Scalar):
        if content.is_null and not content.text:
            return None
        return Bare(content.text) if not content.style and is_misread_bare(content.text) else content.text
    if isinstance(content, MapNode):
        return {key: data_of(entry.value) for key, entry in entries_of(content).items() if not is_absent(entry.value)}
    return [data_of(item) for item in content.items] if isinstance(content, ListNode) else None


def from_json(value: Any) -> Any:
    return _converted(value, 0, count(1))


def _converted(value: Any, depth: int, numbers: Iterator[int]) -> Any:
    if depth > MAX_NESTING:
        raise EditError(TOO_DEEP)
    if next(numbers) > _MAX_VALUES:
        raise EditError(f"One edit can write at most {_MAX_VALUES:,} values. Make a larger change in the text.")
    match value:
        case None | str():
            return value
        case bool():
            return Bare("true" if value else "false")
        case dict():
            return {key: _converted(item, depth + 1, numbers) for key, item in value.items() if item is not None}
        case list() if None in value:
            raise EditError("A list cannot hold `null`. Leave the item out.")
        case list():
            return [_converted(item, depth + 1, numbers) for item in value]
    return Bare(value)


def with_value(data: Any, path: Path, value: Any, depth: int = 0) -> Any:
    """Missing parents are made, and the index just past a list's end appends. None removes."""
    if depth == len(path):
        return value
    key = path[depth]
    if isinstance(key, str):
        if not isinstance(data, dict | None):
            raise EditError(f"{quoted(dotted(path[:depth]))} is not a map, so it has no {quoted(key)}. Set it whole.")
        inner = with_value(value_at(data, (key,)), path, value, depth + 1)
        changed = (data or {}) | {key: inner}
        return changed if inner is not None else {name: item for name, item in changed.items() if name != key}
    # A single value may stand for a list of one.
    items = [data] if isinstance(data, str) else [] if data is None else data
    if not isinstance(items, list) or not 0 <= key <= len(items):
        raise EditError(f"There is no {quoted(dotted(path[: depth + 1]))}, and it would not be the next of a list.")
    inner = with_value(value_at(items, (key,)), path, value, depth + 1)
    return [*items[:key], *([] if inner is None else [inner]), *items[key + 1 :]]
