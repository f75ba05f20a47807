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
    # What it means, for the manual.
    help: str
    required: bool = False
    # The one resource whose nodes have this field. In any other node it is unknown.
    only_with: str | None = None


_DESCRIPTION = Field(Text(may_be_empty=True), 'description = "What it is."', "What it is.")

_LIMITS = {
    "node_attempts": Field(
        Count(1, _MAX_ATTEMPTS), "node_attempts = 3", "How many attempts a node gets, over all rounds."
    ),
    "contract_repair_attempts": Field(
        Count(0, _MAX_ATTEMPTS),
        "contract_repair_attempts = 1",
        "How often an agent may repair an invalid result within one attempt.",
    ),
}

USES = Record(
    {
        "action": Field(Text(), 'uses.action = "./draft.md"', "A Markdown file, which is the agent's prompt."),
        "flow": Field(Text(), 'uses.flow = "local/checks"', "Another flow, to nest here."),
        "run": Field(ListOf(Text(may_be_empty=True)), 'uses.run = ["make", "test"]', "A program and its arguments."),
        "gate": Field(Text(choices=("all-approved",)), 'uses.gate = "all-approved"', "Joins parallel reviews."),
    }
)
_FROM = Field(
    Text(),
    'from = "draft.text"',
    "The flow's `$input`, or a `node.output`. That node becomes a dependency.",
    required=True,
)
_BINDING = Record({"from": _FROM, "description": _DESCRIPTION})
_OUTPUT = Record(
    {
        "kind": Field(Text(choices=get_args(ArtifactKind)), 'kind = "file"', "What the node writes.", required=True),
        "description": _DESCRIPTION,
    }
)
_CONDITION = Record(
    {
        "node": Field(Text(), 'node = "triage"', "A direct dependency.", required=True),
        "outcome": Field(Text(), 'outcome = "urgent"', "The exact outcome that it must have.", required=True),
    }
)
NODE = Record(
    {
        "uses": Field(
            USES, 'uses.action = "./draft.md"', "What the node does: exactly one of the next four.", required=True
        ),
        "agent": Field(
            _AGENT, 'agent = "author"', "Who does the work. An action needs one, and no other node has one."
        ),
        "needs": Field(ListOf(Text(), may_be_empty=True), 'needs = ["draft"]', "More nodes to wait for."),
        "if": Field(_CONDITION, 'if = {node = "triage", outcome = "urgent"}', "The node is skipped if this is false."),
        "restart_from": Field(Text(), 'restart_from = "draft"', "The earlier node to which it may send the work back."),
        "human_approval": Field(Flag(), "human_approval = true", "Adds a checkpoint. Not together with `if`."),
        "inputs": Field(MapOf(_KEY, _BINDING), 'inputs.text.from = "draft.text"', "What it reads."),
        "outputs": Field(MapOf(_KEY, _OUTPUT), 'outputs.text.kind = "file"', "What it makes."),
        "limits": Field(Record(_LIMITS), _LIMITS_EXAMPLE, "Replaces the flow's limits for this node."),
        "env": Field(
            MapOf(_VARIABLE, Text(may_be_empty=True)),
            'env.MODE = "strict"',
            "The variables of a process. They may read `${{ secrets.NAME }}` and `${{ execution.name }}`.",
            only_with="run",
        ),
    }
)
_INPUT = Record(
    {
        "accepts": Field(
            ListOf(Text(choices=get_args(AssetKind))),
            'accepts = ["text", "file"]',
            "The forms in which it may be given.",
            required=True,
        ),
        "description": _DESCRIPTION,
    }
)
_PUBLIC_OUTPUT = Record(
    {
        "from": replace(_FROM, help="A `node.output`."),
        "description": _DESCRIPTION,
        "path": Field(Text(), 'path = "notes.md"', "Where it is published.", required=True),
    }
)
_ALL_LIMITS = Record({name: replace(field, required=True) for name, field in _LIMITS.items()})

FLOW = Record(
    {
        "name": Field(Text(), 'name = "team/notes"', "The flow's name.", required=True),
        "limits": Field(_ALL_LIMITS, _LIMITS_EXAMPLE, "The limits of each node.", required=True),
        "inputs": Field(MapOf(_KEY, _INPUT), 'inputs.topic.accepts = ["text"]', "Each one must be given at the start."),
        "nodes": Field(
            MapOf(_KEY, NODE, may_be_empty=False),
            'nodes.test.uses.run = ["make"]',
            "At least one node, by id.",
            required=True,
        ),
        "outputs": Field(
            MapOf(_KEY, _PUBLIC_OUTPUT),
            'outputs.notes = {from = "draft.text", path = "notes.md"}',
            "What the flow publishes.",
        ),
    }
)
