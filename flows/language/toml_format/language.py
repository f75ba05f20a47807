"""The fields of a TOML flow's file, and the shapes in which they are described."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, get_args

from flows.language.contract import ArtifactKind, AssetKind
from flows.language.names import RESOURCE_NAME, RESOURCE_RULE, VARIABLE, VARIABLE_RULE

# Checkpoints count as nodes.
MAX_NODES = 1024
MAX_CALL_DEPTH = 32
_MAX_ATTEMPTS = 1_000_000
# The last part of a checkpoint's id.
CHECKPOINT = "approval"
# A typo in one of these fields would let work start early, or without approval.
GUARDING_FIELDS = ("human_approval", "needs", "if")
_LIMITS_EXAMPLE = "limits = {node_attempts = 3, contract_repair_attempts = 1}"


@dataclass(frozen=True, slots=True)
class Name:
    data_type: ClassVar[type] = str
    noun: ClassVar[str] = "a name in quotes"

    pattern: re.Pattern[str]
    advice: str


_KEY = Name(re.compile(r"[A-Za-z0-9_-]{1,128}"), "Use up to 128 letters, digits, `_` and `-`.")
_AGENT = Name(RESOURCE_NAME, RESOURCE_RULE)
_VARIABLE = Name(VARIABLE, VARIABLE_RULE)


@dataclass(frozen=True, slots=True)
class Text:
    data_type: ClassVar[type] = str
    noun: ClassVar[str] = "text in quotes"

    choices: tuple[str, ...] = ()
    may_be_empty: bool = False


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


Shape = Text | Name | Count | Flag | ListOf | MapOf | Record


@dataclass(frozen=True, slots=True)
class Field:
    shape: Shape
    # An example of the field, for messages.
    example: str
    required: bool = False
    # The one resource whose nodes have this field. In any other node it is unknown.
    only_with: str | None = None


_DESCRIPTION = Field(Text(may_be_empty=True), 'description = "What it is."')

_LIMITS = {
    "node_attempts": Field(Count(1, _MAX_ATTEMPTS), "node_attempts = 3"),
    "contract_repair_attempts": Field(Count(0, _MAX_ATTEMPTS), "contract_repair_attempts = 1"),
}

USES = Record(
    {
        "action": Field(Text(), 'uses.action = "./draft.md"'),
        "flow": Field(Text(), 'uses.flow = "local/checks"'),
        "run": Field(ListOf(Text(may_be_empty=True)), 'uses.run = ["make", "test"]'),
        "gate": Field(Text(choices=("all-approved",)), 'uses.gate = "all-approved"'),
    }
)
_BINDING = Record({"from": Field(Text(), 'from = "draft.text"', required=True), "description": _DESCRIPTION})
_OUTPUT = Record(
    {"kind": Field(Text(choices=get_args(ArtifactKind)), 'kind = "file"', required=True), "description": _DESCRIPTION}
)
_CONDITION = Record(
    {
        "node": Field(Text(), 'node = "triage"', required=True),
        "outcome": Field(Text(), 'outcome = "urgent"', required=True),
    }
)
_NODE = Record(
    {
        "uses": Field(USES, 'uses.action = "./draft.md"', required=True),
        "agent": Field(_AGENT, 'agent = "author"'),
        "needs": Field(ListOf(Text(), may_be_empty=True), 'needs = ["draft"]'),
        "if": Field(_CONDITION, 'if = {node = "triage", outcome = "urgent"}'),
        "restart_from": Field(Text(), 'restart_from = "draft"'),
        "human_approval": Field(Flag(), "human_approval = true"),
        "inputs": Field(MapOf(_KEY, _BINDING), 'inputs.text.from = "draft.text"'),
        "outputs": Field(MapOf(_KEY, _OUTPUT), 'outputs.text.kind = "file"'),
        "limits": Field(Record(_LIMITS), _LIMITS_EXAMPLE),
        "env": Field(MapOf(_VARIABLE, Text(may_be_empty=True)), 'env.MODE = "strict"', only_with="run"),
    }
)
_INPUT = Record(
    {
        "accepts": Field(ListOf(Text(choices=get_args(AssetKind))), 'accepts = ["text", "file"]', required=True),
        "description": _DESCRIPTION,
    }
)
_PUBLIC_OUTPUT = Record({**_BINDING.fields, "path": Field(Text(), 'path = "notes.md"', required=True)})
_ALL_LIMITS = Record({name: replace(field, required=True) for name, field in _LIMITS.items()})

FLOW = Record(
    {
        "name": Field(Text(), 'name = "team/notes"', required=True),
        "limits": Field(_ALL_LIMITS, _LIMITS_EXAMPLE, required=True),
        "inputs": Field(MapOf(_KEY, _INPUT), 'inputs.topic.accepts = ["text"]'),
        "nodes": Field(MapOf(_KEY, _NODE, may_be_empty=False), 'nodes.test.uses.run = ["make"]', required=True),
        "outputs": Field(MapOf(_KEY, _PUBLIC_OUTPUT), 'outputs.notes = {from = "draft.text", path = "notes.md"}'),
    }
)
