"""The rules for one node: its fields, its contract with a nested flow, and a process's arguments and environment."""

import re
from collections.abc import Iterator

from flows.language.contract import INPUT_PATH, OUTPUT_PATH, variable_suffix
from flows.language.expressions.parser import MAX_FIELD_BYTES, parse_template
from flows.language.expressions.tree import Expression, Name, Template
from flows.language.names import SECRET_NAME
from flows.language.program import SECRETS, Program
from flows.language.project import ProjectError
from flows.language.toml_format.language import CHECKPOINT, USES
from flows.language.toml_format.locators import Finder
from flows.language.toml_format.model import Flow, Node, kind_of
from flows.language.toml_format.values import Value
from flows.language.wording import listed, quoted

_NOT_IN_A_GATE = ("inputs", "outputs", "if", "human_approval", "limits")

_PLACEHOLDER = re.compile(r"\{(?P<table>inputs|outputs)\.(?P<key>[^{}]*)\}")
_PATHS = {"inputs": INPUT_PATH, "outputs": OUTPUT_PATH}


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


def read_program(node: Value, finder: Finder, folder: str) -> Program | None:
    env = {variable.name: _variable(variable) for variable in node["env"].entries if variable.data is not None}
    words = node["uses"]["run"].items
    if not words or any(word.refused for word in words):
        return None
    program = Template.literal(_program(words[0], finder, folder))
    arguments = [Template(word.data, tuple(filter(None, _parts(node, word)))) for word in words[1:]]
    _check_all_are_used(node, words)
    return Program(command=(program, *arguments), env=env)


def _program(word: Value, finder: Finder, folder: str) -> str:
    """A path is given from the working tree, which is where the program starts."""
    written: str = word.data
    if _PLACEHOLDER.search(written):
        word.error("bad-command", "The program cannot hold a placeholder. Pass it to a program such as `sh`.")
    elif not written.strip():
        word.error("bad-command", "The program's name is empty. Name the program to run.")
    elif "/" in written:
        try:
            return f"./{finder.program(written, folder)}"
        except ProjectError as error:
            word.error("bad-command", f"{error} A program on the PATH is named with no `/`.")
    elif " " in written:
        message = f"No shell splits {quoted(written)}. Make the program and each argument an item of its own."
        word.report.warning("bad-command", message, word.place)
    return written


def _parts(node: Value, word: Value) -> Iterator[str | Expression]:
    offset = 0
    for found in _PLACEHOLDER.finditer(word.data):
        declared = node[found["table"]]
        if found["key"] not in declared.fields and not declared.refused:
            advice = f"Use {listed(declared.fields)}, or declare it." if declared.fields else "Declare it."
            word.error("bad-placeholder", f"{quoted(found[0])} is not among this node's {found['table']}. {advice}")
        yield word.data[offset : found.start()]
        yield Name(_PATHS[found["table"]] + found["key"], *found.span())
        offset = found.end()
    yield word.data[offset:]


def _check_all_are_used(node: Value, words: list[Value]) -> None:
    used = {found[0] for word in words for found in _PLACEHOLDER.finditer(word.data)}
    for table in _PATHS:
        for entry in node[table].entries:
            if (placeholder := f"{{{table}.{entry.name}}}") not in used:
                message = f"The program is never told of {quoted(entry.name)}. Put {quoted(placeholder)} in `uses.run`."
                entry.key_error("bad-placeholder", message)


def _variable(variable: Value) -> Template:
    if len(variable.data.encode()) > MAX_FIELD_BYTES:
        variable.error("too-long", "A variable may take 16 KiB. Pass a longer text as an input.")
        return Template.literal("")
    template, mistakes = parse_template(variable.data)
    for mistake in mistakes:
        variable.error(mistake.code, mistake.message)
    for name in template.names():
        is_secret = name.path.startswith(SECRETS) and SECRET_NAME.fullmatch(name.path.removeprefix(SECRETS))
        if not is_secret and name.path != "execution.name":
            message = f"{quoted(name.path)} names nothing here. Use `secrets.NAME` or `execution.name`."
            variable.error("unknown-name", message)
    return template
