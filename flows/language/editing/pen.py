"""Writing new values in the style of the document that they go into."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from flows.language.editing.data import Bare
from flows.language.editing.habits import Habits
from flows.language.editing.members import Collection
from flows.language.editing.scalars import Written, fits_a_block, in_double_quotes, literal_block, on_one_line
from flows.language.yaml_format.nodes import ListNode, MapNode, Node, Scalar
from flows.language.yaml_format.paths import record_of, shape_within
from flows.language.yaml_format.shapes import Shape

# With no example beside it, a list or a map that is wider than this does not go on one line.
_FLAT_WIDTH = 80


class New(NamedTuple):
    """An entry of a map or, with no key, an item of a list."""

    key: str | None
    value: Any
    shape: Shape | None
    # The node that this replaces or stands beside, and should resemble.
    like: Node | None = None

    @property
    def sort(self) -> type[Collection]:
        return MapNode if isinstance(self.value, dict) else ListNode

    @property
    def has_members(self) -> bool:
        return isinstance(self.value, dict | list) and bool(self.value)

    def members(self) -> Iterator["New"]:
        """Return the members of a new list or map. Fields come in the order of the language."""
        if isinstance(self.value, list):
            beside = self.like.items[0] if isinstance(self.like, ListNode) and self.like.items else None
            return (New(None, item, shape_within(self.shape, self.value, 0), beside) for item in self.value)
        names = in_order(self.shape, self.value)
        return (New(name, self.value[name], shape_within(self.shape, self.value, name)) for name in names)


def in_order(shape: Shape | None, fields: dict[str, Any]) -> list[str]:
    record = record_of(shape, fields)
    ranks = {name: rank for rank, name in enumerate(("<<", *(record.by_name if record else ())))}
    return sorted(fields, key=lambda name: ranks.get(name, len(ranks)))


class Pen:
    def __init__(self, habits: Habits, *, writes_blocks: bool) -> None:
        self.habits = habits
        self._writes_blocks = writes_blocks

    def may_write_block(self, value: Any) -> bool:
        return self._writes_blocks and isinstance(value, str) and fits_a_block(value)

    def block_member(self, new: New, column: int) -> list[str]:
        """The lines of an entry or an item of a block."""
        head, body = self.block_value(new, column)
        lead = self.habits.dash if new.key is None else f"{self.text(new.key, in_brackets=False)}: "
        if new.key is None and not head:
            head, body = body[0].lstrip(" "), body[1:]
        return [(" " * column + lead + head).rstrip(" "), *body]

    def block_value(self, new: New, column: int) -> Written:
        """What follows a key or a dash that stands at `column`."""
        if self.may_write_block(new.value) and "\n" in new.value:
            return literal_block(new.value, column, self.habits.indent)
        if not isinstance(new.value, dict | list):
            return Written(self.text(new.value, new.like, in_brackets=False))
        if not new.has_members or self._is_flat_in_block(new):
            return Written(self._flat(new))
        if new.key is None:
            column += len(self.habits.dash)
        else:
            column += self.habits.indent if new.sort is MapNode else self.habits.dash_indent
        return Written("", tuple(line for member in new.members() for line in self.block_member(member, column)))

    def bracketed_member(self, new: New, margin: str | None) -> str:
        """An entry or an item inside brackets. Given the indentation of its line, it may take several."""
        key = "" if new.key is None else f"{self.text(new.key, in_brackets=True)}:{self.habits.space}"
        return key + self.bracketed_value(new, margin)

    def bracketed_value(self, new: New, margin: str | None) -> str:
        if margin is None or not new.has_members or self._is_flat_in_brackets(new):
            return self._flat(new)
        inner = margin + self.habits.bracket_indent
        members = ",\n".join(inner + self.bracketed_member(member, inner) for member in new.members())
        return _bracketed(new, f"\n{members}\n{margin}")

    def _flat(self, new: New) -> str:
        if not isinstance(new.value, dict | list):
            return self.text(new.value, new.like, in_brackets=True)
        members = f",{self.habits.space}".join(self.bracketed_member(member, None) for member in new.members())
        padding = members and self.habits.padding(new.sort)
        return _bracketed(new, padding + members + padding)

    def text(self, text: str | None, like: Node | None = None, *, in_brackets: bool) -> str:
        if text is None:
            return "null"
        if self.habits.is_json and not isinstance(text, Bare):
            return in_double_quotes(text)
        # An empty text cannot go without quotes, so its quotes show no preference.
        style = like.style if isinstance(like, Scalar) and like.text else ""
        return on_one_line(text, in_brackets=in_brackets, style=style, usual_quote=self.habits.quote)

    def _is_flat_in_block(self, new: New) -> bool:
        if new.key == "needs":
            return True
        if _has_line_ends(new.value) or (new.sort is ListNode and not _is_list_of_texts(new.value)):
            return False
        example = self._example_for(new)
        is_flat = example.inline if example else new.sort is ListNode
        is_like_its_neighbour = example is not None and example is new.like
        return is_flat and (is_like_its_neighbour or len(self._flat(new)) <= _FLAT_WIDTH)

    def _is_flat_in_brackets(self, new: New) -> bool:
        if example := self._example_for(new):
            return self.habits.is_flat(example)
        return self.habits.has_flat_brackets and new.key != "steps" and len(self._flat(new)) <= _FLAT_WIDTH

    def _example_for(self, new: New) -> Collection | None:
        if isinstance(new.like, new.sort) and (new.like.entries if isinstance(new.like, MapNode) else new.like.items):
            return new.like
        namesake = self.habits.example_of(new.key, new.sort) if new.key else None
        return namesake or (self.habits.list_of_texts if _is_list_of_texts(new.value) else None)


def _bracketed(new: New, inside: str) -> str:
    return f"{{{inside}}}" if new.sort is MapNode else f"[{inside}]"


def _is_list_of_texts(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)


def _has_line_ends(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_line_ends, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and "\n" in value
