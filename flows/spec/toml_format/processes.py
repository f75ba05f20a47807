"""The arguments and the environment of a process node."""

import re
from collections.abc import Iterator

from flows.spec.contract import INPUT_PATH, OUTPUT_PATH
from flows.spec.expressions.fields import MAX_FIELD_BYTES, parse_template
from flows.spec.expressions.tree import Expression, Name, Template
from flows.spec.names import SECRET_NAME
from flows.spec.program import SECRETS, Program
from flows.spec.toml_format.locators import Finder
from flows.spec.toml_format.project import ProjectError
from flows.spec.toml_format.values import Value
from flows.spec.wording import listed, quoted

_PLACEHOLDER = re.compile(r"\{(?P<table>inputs|outputs)\.(?P<key>[^{}]*)\}")
_PATHS = {"inputs": INPUT_PATH, "outputs": OUTPUT_PATH}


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
