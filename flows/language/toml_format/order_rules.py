"""How the nodes of one flow depend on each other: needs, conditions, gates and restarts."""

from flows.language.graphs import Ancestry, cycles
from flows.language.toml_format.model import Flow, Node, OutcomeTest, find_node, read_source
from flows.language.wording import listed, quoted

# Finding each cycle takes another search of the whole graph.
_MAX_CYCLES = 20


def check_order(flow: Flow) -> None:
    mistaken = [node.id for node in flow.nodes.values() if not _read_needs(flow, node)]
    for count, cycle in enumerate(cycles({node.id: node.needs for node in flow.nodes.values()})):
        blamed = flow.nodes[cycle.step]
        if count == _MAX_CYCLES:
            message = f"Reading stops after {_MAX_CYCLES} cycles. Mend those first."
            flow.root.report.stop("too-large", message, blamed.value.key)
        blamed.needs[cycle.need].error("cycle", cycle.message)
        blamed.needs = {}
        mistaken.append(blamed.id)
    ancestry = Ancestry({node.id: node.needs for node in flow.nodes.values()})
    # With a mistake among the needs on the way, any node might have been meant to come before these.
    doubtful = set(ancestry.onward_from(mistaken))
    for node in flow.nodes.values():
        is_certain = node.id not in doubtful
        _read_condition(flow, node, is_certain)
        _read_restart(flow, node, ancestry, is_certain)
        if node.resource == "gate":
            _check_gate(flow, node, is_certain)


def _read_needs(flow: Flow, node: Node) -> bool:
    """Read a node's needs, and return whether all of them could be read."""
    stated, inputs = node.value["needs"], node.value["inputs"]
    for need in stated.items:
        if need.data and find_node(flow, need, need.data):
            node.needs.setdefault(need.data, need)
    for binding in inputs.entries:
        if source := read_source(flow, binding["from"]):
            node.bindings[binding.name] = source
            if source.step is not None:
                node.needs.setdefault(source.step, binding["from"])
    all_found = all(need.data in node.needs for need in stated.items) and len(node.bindings) == len(inputs.fields)
    return all_found and not (stated.refused or inputs.refused)


def _read_condition(flow: Flow, node: Node, is_certain: bool) -> None:
    written, outcome = node.value["if"]["node"], node.value["if"]["outcome"].data
    subject = written.data and find_node(flow, written, written.data)
    if not subject:
        return
    if subject.id not in node.needs:
        if is_certain:
            message = f"An `if` reads a dependency, and {quoted(subject.id)} is not one. Add it to `needs`."
            written.error("not-a-dependency", message)
    elif not subject.terminal_chain:
        written.error("bad-call", _several_terminals(subject, "no one outcome"))
    elif outcome:
        node.condition = OutcomeTest(subject.id, outcome)


def _read_restart(flow: Flow, node: Node, ancestry: Ancestry, is_certain: bool) -> None:
    written = node.value["restart_from"]
    if not (written.data and find_node(flow, written, written.data) and is_certain):
        return
    target = quoted(written.data)
    # A gate's target must come before each of its dependencies, or that one would not review the new work.
    followers = list(node.needs) if node.resource == "gate" else [node.id]
    if missed := [each for each in followers if not ancestry.precedes(written.data, each)]:
        message = (
            f"`restart_from` must name a strict ancestor of {listed(missed, 'and')}, and {target} is not one. "
            "Name an earlier node, or add to `needs`."
        )
        written.error("not-a-dependency", message)
    elif not node.terminal_chain:
        written.error("bad-call", _several_terminals(node, "no one node that could ask for a restart"))
    elif taken := next((inner for inner in node.terminal_chain[1:] if inner.restart_from), None):
        message = f"A call's `restart_from` goes to its last node, and {quoted(taken.id)} has its own. Remove one."
        written.error("bad-call", message)
    elif followers:
        node.restart_from = written.data


def _check_gate(flow: Flow, gate: Node, is_certain: bool) -> None:
    if not gate.value["restart_from"].stated:
        message = f"The gate {quoted(gate.id)} has no `restart_from`. Name the node that a rejection goes back to."
        gate.value.report.missing("restart_from", message, gate.value.key)
    if is_certain and len(gate.needs) < 2:
        gate.value["needs"].error("bad-gate", "A gate needs at least two action nodes. List them in `needs`.")
    for need, written in gate.needs.items():
        if flow.nodes[need].resource not in ("action", None):
            message = f"A gate needs only action nodes, and {quoted(need)} is not one. Let the reviews need it instead."
            written.error("bad-gate", message)


def _several_terminals(call: Node, lack: str) -> str:
    return f"The flow that {quoted(call.id)} calls ends in several nodes, so it has {lack}. Join them in a last node."
