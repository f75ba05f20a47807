"""What a `from` names."""

from flows.spec.contract import Source
from flows.spec.toml_format.model import Flow, Node
from flows.spec.toml_format.values import Value
from flows.spec.wording import quoted


def read_source(flow: Flow, written: Value) -> Source | None:
    """`$input` or `node.output`. None if it names nothing."""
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
