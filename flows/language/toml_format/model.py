"""One flow's file, as far as it could be understood. The ids here are those inside that flow."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from flows.language.contract import AssetKind, Source
from flows.language.expressions.tree import Template
from flows.language.program import Program
from flows.language.toml_format.values import Value
from flows.language.wording import quoted


class OutcomeTest(NamedTuple):
    """What an `if` asks for: that a node has this outcome."""

    of: str
    text: str


@dataclass(eq=False)
class Flow:
    root: Value
    nodes: dict[str, Node]
    # The kinds that each input may have, less those that a nested flow which it is passed to would refuse.
    accepts: dict[str, tuple[AssetKind, ...]] = field(default_factory=dict)
    # For each public output, the step that makes it, and its kind.
    published: dict[str, Source] = field(default_factory=dict)
    published_kinds: dict[str, str] = field(default_factory=dict)

    @cached_property
    def size(self) -> int:
        return sum(node.size for node in self.nodes.values())

    @cached_property
    def depth(self) -> int:
        """The length of the flow's longest chain of nested flows, itself included."""
        return 1 + max((node.callee.depth for node in self.nodes.values() if node.callee), default=0)

    @cached_property
    def entries(self) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes.values() if not node.needs)

    @cached_property
    def terminals(self) -> tuple[Node, ...]:
        needed = {need for node in self.nodes.values() for need in node.needs}
        return tuple(node for node in self.nodes.values() if node.id not in needed)


@dataclass(eq=False)
class Node:
    """One node of a flow. The rules fill in each field once it is found valid, and only then is a property read."""

    id: str
    value: Value
    # `action`, `flow`, `run` or `gate`, and then what it uses.
    resource: str | None
    prompt: Template | None = None
    callee: Flow | None = None
    program: Program | None = None
    # The node's needs, stated or implied, each with the value that names it.
    needs: dict[str, Value] = field(default_factory=dict)
    bindings: dict[str, Source] = field(default_factory=dict)
    condition: OutcomeTest | None = None
    restart_from: str | None = None
    # The id of the approval that follows the node.
    checkpoint: str | None = None

    @property
    def size(self) -> int:
        """How many steps the node becomes."""
        return (self.callee.size if self.callee else 1) + bool(self.checkpoint)

    @cached_property
    def entries(self) -> tuple[str, ...]:
        """The steps with which the node's work begins."""
        if self.callee is None:
            return (self.id,)
        return tuple(f"{self.id}/{step}" for node in self.callee.entries for step in node.entries)

    @cached_property
    def ends(self) -> tuple[str, ...]:
        """The steps with which the node's work ends."""
        if self.callee is None:
            return (self.id,)
        return tuple(f"{self.id}/{step}" for node in self.callee.terminals for step in node.exits)

    @property
    def exits(self) -> tuple[str, ...]:
        """The steps that the node's dependents wait for."""
        return (self.checkpoint,) if self.checkpoint else self.ends

    @cached_property
    def terminal_chain(self) -> tuple[Node, ...]:
        """The node, the terminal of the flow that it calls, and so on inwards. Empty where a flow has several."""
        if self.callee is None:
            return (self,)
        terminal, *others = self.callee.terminals
        return () if others or not terminal.terminal_chain else (self, *terminal.terminal_chain)

    @property
    def outcome_step(self) -> str:
        """The step whose outcome counts as the node's."""
        return "/".join(node.id for node in self.terminal_chain)

    def producer(self, key: str) -> Source | None:
        """The step that really makes one of the node's outputs, and under which key."""
        if self.callee is None:
            return Source(self.id, key)
        inner = self.callee.published.get(key)
        return inner and Source(f"{self.id}/{inner.step}", inner.key)


def read_source(flow: Flow, written: Value) -> Source | None:
    """Read a `from`, which is `$input` or `node.output`. None if it names nothing."""
    if written.data is None:
        return None
    if written.data.startswith("$"):
        return _flow_input(flow.root["inputs"], written)
    node_id, dot, key = written.data.partition(".")
    if not dot:
        mended = f"${node_id}" if node_id in flow.root["inputs"].fields else None
        message = f"{quoted(node_id)} names nothing. Write `$input` for an input of the flow, or `node.output`."
        written.error("bad-binding", message, mended)
        return None
    node = find_node(flow, written, node_id, f"{{}}.{key}")
    return _node_output(node, written, key) if node else None


def find_node(flow: Flow, written: Value, node_id: str, spelling: str = "{}") -> Node | None:
    if node_id not in flow.nodes and not flow.root["nodes"].refused:
        written.unknown("unknown-step", f"There is no node {quoted(node_id)}.", node_id, flow.nodes, spelling)
    return flow.nodes.get(node_id)


def kind_of(flow: Flow, node_id: str, key: str) -> str | None:
    kind: str | None = flow.nodes[node_id].value["outputs"][key]["kind"].data
    return kind


def _flow_input(inputs: Value, written: Value) -> Source | None:
    key = written.data.removeprefix("$")
    if key in inputs.fields:
        return Source(None, key)
    if not inputs.refused:
        written.unknown("bad-binding", f"The flow has no input {quoted(key)}.", key, inputs.fields, "${}")
    return None


def _node_output(node: Node, written: Value, key: str) -> Source | None:
    outputs = node.value["outputs"]
    if key in outputs.fields:
        return Source(node.id, key)
    if not outputs.refused:
        problem = f"{quoted(node.id)} declares no output {quoted(key)}."
        written.unknown("bad-binding", problem, key, outputs.fields, f"{node.id}.{{}}")
    return None
