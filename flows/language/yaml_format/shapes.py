"""The vocabulary in which `language` describes the format. Shapes are data; `checking` gives them their effect."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Literal

# What a value stands for, which tells the editor what to offer for it and what a step's new name must reach.
Hint = Literal[
    "step",
    "earlier_step",
    "agent",
    "flow",
    "child_inputs",
    "own_inputs",
    "approver",
    "drive",
    "model",
    "mcp_server",
    "tool",
    "shell",
    "python",
    "cron",
    "timezone",
    "secret",
    "environment",
    "runner",
    # The value of an environment variable, or a part of a request, which may read secrets.
    "variable",
    # A path that starts at `/flow` unless it is absolute.
    "file",
    # The name by which expressions read an input, or a field of an approval's form.
    "value_name",
]


@dataclass(frozen=True, slots=True)
class Text:
    max_bytes: int | None = None
    # How expressions are read in the text: not at all, inside `${{ }}`, or as the whole of it.
    syntax: Literal["literal", "template", "condition"] = "literal"
    hint: Hint | None = None
    # For a template that stands for a name: how it must be written.
    name: Name | None = None


@dataclass(frozen=True, slots=True)
class Name:
    pattern: re.Pattern[str]
    # What the text is, and its pattern in words: "A step id", "Use lowercase letters…".
    noun: str
    rule: str
    hint: Hint | None = None

    @property
    def whole_pattern(self) -> str:
        """The pattern with anchors, for JSON Schema and JavaScript, which search with it."""
        return f"^(?:{self.pattern.pattern})$"


@dataclass(frozen=True, slots=True)
class Number:
    minimum: float
    maximum: float
    whole: bool = True
    unit: Literal["seconds", "bytes"] | None = None


@dataclass(frozen=True, slots=True)
class Boolean:
    # A list that may stand in place of `true`, to say "yes, but only these".
    only: ListOf | None = None


@dataclass(frozen=True, slots=True)
class Choice:
    """One of a few words, read in any case."""

    values: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ListOf:
    item: Shape
    min_items: int = 0
    max_items: int | None = None
    # What becomes of a single value in place of the list. Unless `refused`, it counts as a list of one, and the
    # document's data shows it as that list (`listed`) or as it was written (`kept`).
    lone_item: Literal["refused", "listed", "kept"] = "refused"


@dataclass(frozen=True, slots=True)
class MapOf:
    key: Name | Text
    value: Shape
    hint: Hint | None = None


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    shape: Shape
    help: str
    _: KW_ONLY
    required: bool = False
    default: str | int | bool | tuple[str, ...] | None = None
    # What people who know other tools write for this field. Case, `-` and `_` do not count.
    mistaken_for: tuple[str, ...] = ()
    # What a form calls the field, where its name would not do.
    label: str | None = None
    # In an open record: a source that the first release stored may hold anything under this name.
    is_new: bool = False


@dataclass(frozen=True)
class Record:
    # The record's name in a sentence: "a sleep step".
    noun: str
    fields: tuple[Field, ...]
    _: KW_ONLY
    # Whether an unknown field is only a warning.
    is_open: bool = False
    # Fields that mean something elsewhere and cannot be honoured here, each with the message that says so.
    unsupported: Mapping[str, str] = field(default_factory=dict)
    # Words of other tools that no one field stands for, each with a sentence that says what to write.
    advice: Mapping[str, str] = field(default_factory=dict)
    ignored_prefixes: tuple[str, ...] = ()
    # Fields that the format allows here although they do nothing, so that no form offers them.
    without_effect: tuple[str, ...] = ()
    # For one of several variants: when to choose it.
    help: str = ""
    # What messages call one of its fields.
    member: str = "a field"

    @cached_property
    def by_name(self) -> Mapping[str, Field]:
        return {field.name: field for field in self.fields}

    @cached_property
    def required(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.required)

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """Each field's value where it is not stated. These are shared, so nothing may change them."""
        return {field.name: _default(field) for field in self.fields}


def _default(field: Field) -> object:
    if field.default is None and isinstance(field.shape, ListOf | MapOf):
        return () if isinstance(field.shape, ListOf) else {}
    return field.default


@dataclass(frozen=True, slots=True)
class Variants:
    """One of several records, chosen by the field `kind`."""

    # The fields that every variant has, `kind` among them: all that can be checked while the kind is in doubt.
    common: Record
    by_kind: Mapping[str, Record]
    default_kind: str | None = None


@dataclass(frozen=True, slots=True)
class TextOr:
    """Text, or a record in its place."""

    text: Text
    record: Record
    # What a form calls the text and the record.
    labels: tuple[str, str]


@dataclass(frozen=True, slots=True)
class AnyJson:
    """Any JSON as a field's value, written as maps and lists or as one text."""

    # The shape of that text, and of each string.
    text: Text


ScalarShape = Text | Name | Number | Boolean | Choice
Shape = ScalarShape | ListOf | MapOf | Record | Variants | TextOr | AnyJson
