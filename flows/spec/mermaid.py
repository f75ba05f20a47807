"""A flow's graph as a Mermaid flowchart."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, groupby

from flows.spec.documents import GraphNode
from flows.spec.wording import clipped, printable

_LINE_CHARACTERS = 60
_HANDLERS = {"failure": "on failure", "always": "always"}
_SHAPES = {
    "approval": "{{%s}}",
    "wait_event": "([%s])",
    "sleep": "([%s])",
    "flow": "[[%s]]",
    "agent": "(%s)",
    "gate": "{%s}",
}
# All else may mean something to Mermaid, or to the Markdown and HTML that it allows in a label.
_NOT_PLAIN = re.compile(r"[^\w ,.?=/'-]|(?<![^\W_])_|_(?![^\W_])")


def mermaid(nodes: Sequence[GraphNode]) -> str:
    # A step's own id could be one of Mermaid's words, such as `end`.
    names = {node.id: f"s{number}" for number, node in enumerate(nodes, 1)}
    calls = dict.fromkeys(call for node in nodes for call in _calls_around(node))
    names |= {call: f"g{number}" for number, call in enumerate(calls, 1)}
    arrows = [
        f"{names[need]} {'-.->' if node.run_on else '-->'} {names[node.id]}" for node in nodes for need in node.needs
    ]
    restarts = [f"{names[node.id]} -. restart .-> {names[node.restart_from]}" for node in nodes if node.restart_from]
    return "flowchart TD\n" + "".join(f"  {line}\n" for line in (*_boxes(nodes, names), *arrows, *restarts))


def _boxes(nodes: Iterable[GraphNode], names: Mapping[str, str], depth: int = 0) -> Iterator[str]:
    """The nodes of one call always stand together."""
    for calls, members in groupby(nodes, lambda node: _calls_around(node)[depth : depth + 1]):
        if calls:
            yield f'subgraph {names[calls[0]]} ["{_as_text(calls[0])}"]'
            yield from (f"  {line}" for line in _boxes(members, names, depth + 1))
            yield "end"
        else:
            yield from (names[node.id] + _SHAPES.get(node.kind, "[%s]") % _label(node) for node in members)


def _calls_around(node: GraphNode) -> list[str]:
    """The outermost first."""
    return list(accumulate(node.call.split("/"), "{}/{}".format)) if node.call else []


def _label(node: GraphNode) -> str:
    notes = (node.max_parallel and "for each item", node.run_on and _HANDLERS[node.run_on])
    lines = [
        " · ".join(str(word) for word in (node.id, node.kind, *notes) if word),
        node.summary,
        node.when and f"when {node.when}",
    ]
    return '"' + "<br>".join(_as_text(line) for line in lines if line) + '"'


def _as_text(text: str) -> str:
    short = clipped(" ".join(printable(text).split()), _LINE_CHARACTERS)
    return _NOT_PLAIN.sub(lambda found: f"#{ord(found[0])};" if found[0].isascii() else found[0], short)
