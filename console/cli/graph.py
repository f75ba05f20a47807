"""`sayso graph`: a flow's steps as a Mermaid flowchart."""

from typing import Annotated

import typer

from console.cli.documents import valid_documents
from console.cli.errors import CommandError
from console.cli.options import Project
from console.cli.sources import read_argument
from flows.spec.mermaid import mermaid
from flows.spec.wording import listed, quoted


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
