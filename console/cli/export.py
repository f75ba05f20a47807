"""The commands that write a flow or the language out: `sayso graph`, `sayso schema` and `sayso compile`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, groupby
from pathlib import Path
from typing import Annotated

import typer

from console.cli.options import Project
from console.cli.project import find_project, read_locator
from console.cli.sources import SourceFile, is_locator, main_plan, read_argument, valid_documents
from console.cli.terminal import show_json
from flows.base.errors import CommandError
from flows.language.documents import GraphNode
from flows.language.wording import clipped, listed, printable, quoted
from flows.language.yaml_format.json_schema import json_schema

_LINE_CHARACTERS = 60
_HANDLERS = {"failure": "on failure", "always": "always"}
_SHAPES = {
    "approval": "{{%s}}",
    "wait_event": "([%s])",
    "sleep": "([%s])",
    "flow": "[[%s]]",
    "agent": "(%s)",
    "http": "[/%s/]",
    "gate": "{%s}",
}
# Any other character may mean something to Mermaid, or to the Markdown and HTML that it allows in a label.
_NOT_PLAIN = re.compile(r"[^\w ,.?=/'-]|(?<![^\W_])_|_(?![^\W_])")


def graph(
    file: Annotated[
        str, typer.Argument(help="A YAML or JSON file, - for standard input, or a TOML flow.", metavar="FILE")
    ],
    name: Annotated[
        str | None, typer.Option("--flow", metavar="NAME", help="Which flow, if the file holds several.")
    ] = None,
    project: Project = None,
) -> None:
    """Print a flow's graph in Mermaid, which pull requests show as a picture."""
    documents = valid_documents([read_argument(file, project)])
    flows = {document.metadata["name"]: document for document in documents if document.kind == "Flow"}
    if not flows:
        raise CommandError(f"{file} holds no flow.")
    if name is None and len(flows) == 1:
        [name] = flows
    if name not in flows:
        problem = "holds several flows" if name is None else f"holds no flow {quoted(name)}"
        raise CommandError(f"{file} {problem}. Choose {listed(flows)} with --flow.")
    typer.echo(mermaid(flows[name].graph), nl=False)


def schema() -> None:
    """Print a JSON Schema of flow and agent files, for completion in your own editor."""
    show_json(json_schema())


def compile(
    locator: Annotated[str, typer.Argument(metavar="LOCATOR", help="A TOML flow: package/name, local/name or a path.")],
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", "-i", metavar="KEY=KIND:VALUE", help="KIND is text, file or directory. Repeatable."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: standard output.")
    ] = None,
    project: Project = None,
) -> None:
    """Check a TOML flow and its inputs, and write the graph that would run."""
    from console.cli.assets import read_assets
    from flows.language.toml_format.graph_file import graph_file

    if not is_locator(locator):
        raise CommandError(f"Only a TOML flow is compiled. Check {locator} with `sayso validate`.")
    root = find_project(project)
    compilation = read_locator(root, locator)
    source = SourceFile.of_project(locator, root, compilation)
    source.print_diagnostics()
    if not compilation.reading.valid:
        raise typer.Exit(1)
    plan = main_plan(source)
    given = {key: {asset.kind: asset.value} for key, asset in read_assets(plan, root, inputs).items()}
    _write(graph_file(plan, compilation.bundle, given), output)


def _write(content: bytes, output: Path | None) -> None:
    if output is None:
        typer.echo(content, nl=False)
        return
    try:
        output.write_bytes(content)
    except OSError as error:
        raise CommandError(f"Cannot write {output}: {error.strerror}.") from error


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
    """The calls of nested flows that a node is part of, outermost first."""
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
