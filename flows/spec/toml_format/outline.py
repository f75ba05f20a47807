"""What a console shows of a flow even while it has errors: its graph, and the agents and secrets that it names."""

from collections.abc import Iterator

from flows.spec.documents import GraphNode, Reference
from flows.spec.program import secrets_in
from flows.spec.report import Range
from flows.spec.toml_format.compiling import question_of
from flows.spec.toml_format.inlining import Graph, Placed
from flows.spec.toml_format.model import Node
from flows.spec.wording import one_line

_KINDS = {"action": "agent", "run": "run", "gate": "gate", "flow": "flow"}


def graph_nodes(graph: Graph) -> Iterator[GraphNode]:
    for step in graph.steps.values():
        value, asked = step.node.value, step.condition
        attempts = step.overrides.get("node_attempts")
        yield GraphNode(
            id=step.id,
            kind="approval" if step.is_checkpoint else _KINDS.get(step.node.resource or "", ""),
            summary=one_line(_summary(step)),
            description="",
            needs=step.needs,
            when=asked and f"{asked.of} is {asked.text}",
            retry=attempts and attempts - 1,
            repeat=None,
            restart_from=step.restart_from,
            span=value.report.span(_place(step)),
            call=step.call,
        )


def references(graph: Graph) -> Iterator[Reference]:
    """Each once, although a nested flow may be used many times."""
    for node in dict.fromkeys(step.node for step in graph.steps.values()):
        yield from _references_of(node)


def _references_of(node: Node) -> Iterator[Reference]:
    agent = node.value["agent"]
    if agent.data and node.resource == "action":
        yield Reference(kind="Agent", name=agent.data, version=None, span=agent.span)
    for variable, template in node.program.env.items() if node.program else ():
        for name in sorted(secrets_in(template)):
            yield Reference(kind="Secret", name=name, version=None, span=node.value["env"][variable].span)


def _place(step: Placed) -> Range:
    """All of a node's lines, by which an editor tells whose a problem or the cursor is."""
    value = step.node.value["human_approval"] if step.is_checkpoint else step.node.value
    return Range(min(each.key.start for each in (value, *value.entries)), value.end)


def _summary(step: Placed) -> str:
    value = step.node.value
    if step.is_checkpoint:
        return question_of(step)
    match step.node.resource:
        case "action":
            return ": ".join(filter(None, (value["agent"].data, value["uses"]["action"].data)))
        case "run":
            return " ".join(filter(None, value["uses"]["run"].data or ()))
        case resource:
            return value["uses"][resource or ""].data or ""
