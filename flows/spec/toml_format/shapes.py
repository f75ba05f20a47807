"""The terms in which `language.py` describes a flow's file."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True, slots=True)
class Text:
    data_type: ClassVar[type] = str
    noun: ClassVar[str] = "text in quotes"

    choices: tuple[str, ...] = ()
    may_be_empty: bool = False


@dataclass(frozen=True, slots=True)
class Name:
    data_type: ClassVar[type] = str
    noun: ClassVar[str] = "a name in quotes"

    pattern: re.Pattern[str]
    advice: str


@dataclass(frozen=True, slots=True)
class Count:
    data_type: ClassVar[type] = int
    noun: ClassVar[str] = "a whole number"

    least: int
    most: int


@dataclass(frozen=True, slots=True)
class Flag:
    data_type: ClassVar[type] = bool
    noun: ClassVar[str] = "`true` or `false`"


@dataclass(frozen=True, slots=True)
class ListOf:
    data_type: ClassVar[type] = list
    noun: ClassVar[str] = "a list"

    item: Shape
    may_be_empty: bool = False


@dataclass(frozen=True, slots=True)
class MapOf:
    data_type: ClassVar[type] = dict
    noun: ClassVar[str] = "a table"

    key: Name
    entry: Shape
    may_be_empty: bool = True


@dataclass(frozen=True, slots=True)
class Record:
    data_type: ClassVar[type] = dict
    noun: ClassVar[str] = "a table"

    fields: Mapping[str, Field]


@dataclass(frozen=True, slots=True)
class Field:
    shape: Shape
    # How it might be written, for messages.
    example: str
    required: bool = False
    # The one resource whose nodes have this field. In any other node it is unknown.
    only_with: str | None = None


Shape = Text | Name | Count | Flag | ListOf | MapOf | Record
