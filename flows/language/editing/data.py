"""What a document means, as plain data: maps, lists and text. An absent field is not in its map.

A change makes a new value that shares all the rest, so comparing the two is quick.
"""

from collections.abc import Iterator, Set
from functools import cached_property
from itertools import count
from typing import Any

from flows.language.editing.operations import EditError
from flows.language.wording import quoted
from flows.language.yaml_format.language import JSON_FIELDS, STEP
from flows.language.yaml_format.nodes import Alias, ListNode, MapNode, Node, Scalar, entries_of, is_absent
from flows.language.yaml_format.paths import STEPS, Path, dotted, items_at, kind_of, text_at, value_at
from flows.language.yaml_format.tree_builder import MAX_NESTING, TOO_DEEP
from flows.language.yaml_format.writer import is_misread_bare

_MAX_VALUES = 5000


class Bare(str):
    """Text that is written without quotes, such as a number. The reader takes it for the same text in quotes."""


def data_of(node: Node, is_json: bool = False) -> Any:
    """In a field that holds any JSON, a null is a value."""
    if isinstance(node, Scalar):
        if node.is_null and not node.text:
            return Bare("null") if is_json else None
        return Bare(node.text) if not node.style and is_misread_bare(node.text) else node.text
    if isinstance(node, MapNode):
        return {
            key: data_of(entry.value, is_json or key in JSON_FIELDS)
            for key, entry in entries_of(node).items()
            if is_json or not is_absent(entry.value)
        }
    if isinstance(node, ListNode):
        return [data_of(item, is_json) for item in node.items]
    return data_of(node.target, is_json) if isinstance(node, Alias) else None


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
    """Return a copy with the value set, or removed if it is None. Parents are made, and a list's next index appends."""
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


class Steps:
    """The steps of a flow's plain data, however unfinished they are."""

    def __init__(self, document: Any) -> None:
        self.items = items_at(document, STEPS)
        self._ids = [text_at(step, ("id",)) for step in self.items]
        self.by_id: dict[str, Any] = {}
        for step_id, step in zip(self._ids, self.items, strict=True):
            if step_id is not None:
                self.by_id.setdefault(step_id, step)
        self._ancestors: dict[str, set[str]] = {}

    @cached_property
    def needs(self) -> dict[str, list[str]]:
        return {step_id: self._existing_needs(step) for step_id, step in self.by_id.items()}

    def index_of(self, step_id: str) -> int:
        if step_id not in self.by_id:
            raise EditError(f"There is no step {quoted(step_id)}.")
        if self._ids.count(step_id) > 1:
            raise EditError(f"Several steps are called {quoted(step_id)}. Give each its own `id` in the text first.")
        return self._ids.index(step_id)

    def path_of(self, step_id: str) -> Path:
        return (*STEPS, self.index_of(step_id))

    def kind_of(self, step_id: str) -> str | None:
        return kind_of(STEP, self.by_id[step_id])

    def ancestors(self, step_id: str) -> Set[str]:
        """All that the step depends on, directly or not: itself too, if it is part of a cycle."""
        if step_id not in self._ancestors:
            self._ancestors[step_id] = self.ancestors_of(self.by_id.get(step_id))
        return self._ancestors[step_id]

    def ancestors_of(self, step: Any) -> set[str]:
        """Like `ancestors`, but it also works for a step that has no id yet."""
        found: set[str] = set()
        waiting = self._existing_needs(step)
        while waiting:
            if (need := waiting.pop()) not in found:
                found.update((need,), self._ancestors.get(need, ()))
                waiting += () if need in self._ancestors else self.needs[need]
        return found

    def would_cycle(self, need: str, dependent: str) -> bool:
        return need == dependent or dependent in self.ancestors(need)

    def circular_needs(self) -> list[tuple[str, str]]:
        """Each need that is part of a cycle, with its dependent."""
        return [(need, step) for step, needs in self.needs.items() for need in needs if self.would_cycle(need, step)]

    def _existing_needs(self, step: Any) -> list[str]:
        return [need for need in stated_needs(step) if isinstance(need, str) and need in self.by_id]


def stated_needs(step: Any) -> list[Any]:
    needs = value_at(step, ("needs",))
    return needs if isinstance(needs, list) else [] if needs is None else [needs]
