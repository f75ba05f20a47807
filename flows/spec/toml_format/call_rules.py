"""The contract between a node and the nested flow that it calls."""

from flows.spec.toml_format.bindings import kind_of
from flows.spec.toml_format.language import CHECKPOINT
from flows.spec.toml_format.model import Flow, Node
from flows.spec.toml_format.values import Value
from flows.spec.wording import listed, quoted


def check_calls(flow: Flow) -> None:
    for declared in flow.root["inputs"].entries:
        flow.accepts[declared.name] = tuple(dict.fromkeys(filter(None, declared["accepts"].data or ())))
    for node in flow.nodes.values():
        if node.callee:
            _check_keys(node, node.value["inputs"], node.callee.root["inputs"], "input")
            _check_keys(node, node.value["outputs"], node.callee.root["outputs"], "output")
            _check_input_kinds(flow, node, node.callee)
            _check_output_kinds(node, node.callee)
            _check_checkpoint(node, node.callee)


def _check_keys(call: Node, repeated: Value, public: Value, noun: str) -> None:
    if repeated.refused or public.refused:
        return
    callee = quoted(call.value["uses"]["flow"].data)
    if missing := [key for key in public.fields if key not in repeated.fields]:
        message = f"This call lacks the {noun} {listed(missing, 'and')} of {callee}. Declare it under `{noun}s`."
        repeated.key_error("bad-call", message)
    for entry in repeated.entries:
        if entry.name not in public.fields:
            advice = f"Use {listed(public.fields)}, or remove it." if public.fields else "Remove it."
            entry.key_error("bad-call", f"{callee} has no {noun} {quoted(entry.name)}. {advice}")


def _check_input_kinds(flow: Flow, call: Node, callee: Flow) -> None:
    for key, source in call.bindings.items():
        wanted = callee.accepts.get(key)
        offered = flow.accepts[source.key] if source.step is None else (kind_of(flow, source.step, source.key),)
        if not (wanted and any(offered)):
            continue
        if not (shared := tuple(kind for kind in offered if kind in wanted)):
            given = listed(filter(None, offered))
            message = f"The input {quoted(key)} accepts {listed(wanted)}, and this is {given}. Bind something else."
            call.value["inputs"][key]["from"].error("bad-call", message)
        elif source.step is None:
            flow.accepts[source.key] = shared


def _check_output_kinds(call: Node, callee: Flow) -> None:
    for key, kind in callee.published_kinds.items():
        written = call.value["outputs"][key]["kind"]
        if written.data not in (kind, None):
            written.error("bad-call", f"In the nested flow, {quoted(key)} is a {kind}. Write `{kind}` here too.", kind)


def _check_checkpoint(call: Node, callee: Flow) -> None:
    if call.checkpoint and CHECKPOINT in callee.nodes:
        message = f"This checkpoint would be {quoted(call.checkpoint)}, as a node of the nested flow is. Rename that."
        call.value["human_approval"].key_error("duplicate-name", message)
        call.checkpoint = None
