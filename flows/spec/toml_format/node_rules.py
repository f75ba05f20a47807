"""The rules between the fields of one node."""

from flows.spec.contract import variable_suffix
from flows.spec.toml_format.language import CHECKPOINT, USES
from flows.spec.toml_format.model import Node
from flows.spec.toml_format.values import Value
from flows.spec.wording import listed, quoted

_NOT_IN_A_GATE = ("inputs", "outputs", "if", "human_approval", "limits")


def read_node(value: Value) -> Node:
    node = Node(value.name, value, _resource(value["uses"]))
    if value["human_approval"].data:
        node.checkpoint = f"{node.id}/{CHECKPOINT}"
    _check_agent(node)
    if node.resource == "gate":
        _check_gate_fields(value)
    elif node.checkpoint and value["if"].stated:
        message = "`human_approval` cannot be combined with `if`. Put the `if` on a node before this one."
        value["human_approval"].key_error("conflicting-fields", message)
    if node.resource in ("action", "run"):
        _check_variables(value["inputs"])
        _check_variables(value["outputs"])
    return node


def _resource(uses: Value) -> str | None:
    if len(uses.fields) == 1:
        return next(iter(uses.fields))
    if uses.fields:
        message = f"A node uses exactly one resource, and this has {listed(uses.fields, 'and')}. Keep one."
        list(uses.entries)[-1].key_error("conflicting-fields", message)
    elif uses.data is not None:
        uses.key_error("missing-field", f"`uses` names no resource. Add {listed(USES.fields)} to it.")
    return None


def _check_agent(node: Node) -> None:
    agent = node.value["agent"]
    if node.resource == "action" and not agent.stated:
        message = f'The action node {quoted(node.id)} has no `agent`. Add it, as in `agent = "author"`.'
        agent.report.missing("agent", message, agent.key)
    elif node.resource not in ("action", None) and agent.stated:
        agent.key_error("conflicting-fields", "Only an action node has an `agent`. Remove it.")


def _check_gate_fields(gate: Value) -> None:
    for name in _NOT_IN_A_GATE:
        if gate[name].data:
            gate[name].key_error("bad-gate", f"A gate has no `{name}`. Put that on a node before or after it.")


def _check_variables(table: Value) -> None:
    seen: dict[str, str] = {}
    for entry in table.entries:
        first = seen.setdefault(variable_suffix(entry.name), entry.name)
        if first != entry.name:
            message = f"{quoted(first)} and {quoted(entry.name)} would share one environment variable. Rename one."
            entry.key_error("duplicate-name", message)
