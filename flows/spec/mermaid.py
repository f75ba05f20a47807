"""A flow's graph as a Mermaid flowchart."""

import re
from collections.abc import Sequence

from flows.spec.documents import GraphNode

_LINE_CHARACTERS = 60
_SHAPES = {"approval": "{{%s}}", "wait_event": "([%s])", "sleep": "([%s])", "flow": "[[%s]]", "agent": "(%s)"}
# All else may mean something to Mermaid, or to the Markdown and HTML that it allows in a label.
_NOT_PLAIN = re.compile(r"[^\w ,.?=/'-]|(?<![^\W_])_|_(?![^\W_])")


def mermaid(nodes: Sequence[GraphNode]) -> str:
    # A step's own id could be one of Mermaid's words, such as `end`.
    names = {node.id: f"s{number}" for number, node in enumerate(nodes, 1)}
    boxes = [names[node.id] + _SHAPES.get(node.kind, "[%s]") % _label(node) for node in nodes]
    arrows = [f"{names[need]} --> {names[node.id]}" for node in nodes for need in node.needs]
    return "flowchart TD\n" + "".join(f"  {line}\n" for line in (*boxes, *arrows))


def _label(node: GraphNode) -> str:
    lines = [f"{node.id} · {node.kind}", node.summary, node.when and f"when {node.when}"]
    return '"' + "<br>".join(_as_text(line) for line in lines if line) + '"'


def _as_text(text: str) -> str:
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    short = line if len(line) <= _LINE_CHARACTERS else line[: _LINE_CHARACTERS - 1] + "…"
    return _NOT_PLAIN.sub(lambda found: f"#{ord(found[0])};" if found[0].isascii() else found[0], short)
