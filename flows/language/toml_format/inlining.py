"""Laying a flow and those nested in it out as one graph. This works on a flow with errors too, to draw it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from flows.language.contract import Source
from flows.language.graphs import Ancestry
from flows.language.toml_format.model import Flow, Node, OutcomeTest
from flows.language.toml_format.values import Value


@dataclass(frozen=True, slots=True, kw_only=True)
class Placed:
    """One use of a node, with every id as it is in the whole graph."""

    id: str
    node: Node
    # The id of the call that this node is part of.
    call: str | None
    is_checkpoint: bool = False
    needs: tuple[str, ...]
    skipped_with: tuple[str, ...] = ()
    condition: OutcomeTest | None = None
    restart_from: str | None = None
    # Where that is written, which may be on a call.
    restart_written: Value | None = None
    sources: Mapping[str, Source] = field(default_factory=dict)
    # The limits set on the node or on the calls around it, and those of its own flow.
    overrides: Mapping[str, int] = field(default_factory=dict)
    defaults: Mapping[str, int] = field(default_factory=dict)
    reviewers: tuple[str, ...] = ()

    @property
    def limits(self) -> Mapping[str, int]:
        return {**self.defaults, **self.overrides}


class Graph:
    def __init__(self, root: Flow) -> None:
        # For each call, the steps at which it begins.
        self.groups: dict[str, tuple[str, ...]] = {}
        self.steps = {step.id: step for step in self._inline(_Scope(root, None))}

    @cached_property
    def ancestry(self) -> Ancestry:
        return Ancestry({step.id: step.needs for step in self.steps.values()})

    def _inline(self, scope: _Scope) -> Iterator[Placed]:
        for node in scope.flow.nodes.values():
            placed = scope.place(node)
            if node.callee:
                self.groups[placed.id] = scope.ids(node.entries)
                yield from self._inline(_Scope(node.callee, placed))
            else:
                yield placed
            if node.checkpoint:
                yield Placed(
                    id=scope.id(node.checkpoint),
                    node=node,
                    call=placed.call,
                    is_checkpoint=True,
                    needs=scope.ids(node.ends),
                    restart_from=placed.restart_from or placed.id,
                )


@dataclass(frozen=True, slots=True)
class _Scope:
    """One use of a flow."""

    flow: Flow
    call: Placed | None

    def id(self, inner: str) -> str:
        return f"{self.call.id}/{inner}" if self.call else inner

    def ids(self, inner: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(self.id, inner))

    def place(self, node: Node) -> Placed:
        nodes, asked = self.flow.nodes, node.condition
        sources = {key: source for key, bound in node.bindings.items() if (source := self._source(bound))}
        placed = Placed(
            id=self.id(node.id),
            node=node,
            call=self.call.id if self.call else None,
            needs=self.ids(step for need in node.needs for step in nodes[need].exits),
            skipped_with=tuple(dict.fromkeys(source.step for source in sources.values() if source.step)),
            condition=asked and OutcomeTest(self.id(nodes[asked.of].outcome_step), asked.text),
            restart_from=node.restart_from and self.id(node.restart_from),
            restart_written=node.value["restart_from"] if node.restart_from else None,
            sources=sources,
            overrides=node.value["limits"].data or {},
            defaults=self.flow.root["limits"].data or {},
            reviewers=self.ids(node.needs) if node.resource == "gate" else (),
        )
        return _as_part_of(self.call, placed) if self.call else placed

    def _source(self, bound: Source) -> Source | None:
        if bound.step is None:
            return self.call.sources.get(bound.key) if self.call else bound
        made = self.flow.nodes[bound.step].producer(bound.key)
        return made and Source(made.step and self.id(made.step), made.key)


def _as_part_of(call: Placed, inner: Placed) -> Placed:
    """What holds a call back goes to its entry nodes, and its restart to its terminal."""
    inner = replace(inner, overrides={**call.overrides, **inner.overrides})
    if not inner.needs:
        inner = replace(inner, needs=call.needs, skipped_with=call.skipped_with, condition=call.condition)
    if call.restart_from and inner.node in call.node.terminal_chain:
        inner = replace(inner, restart_from=call.restart_from, restart_written=call.restart_written)
    return inner
