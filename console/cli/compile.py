"""`sayso compile`: a TOML flow's whole graph, written out."""

from pathlib import Path
from typing import Annotated

import typer

from console.cli.documents import main_plan
from console.cli.errors import CommandError
from console.cli.options import Project
from console.cli.project import find_project, read_locator
from console.cli.sources import SourceFile, is_locator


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
    from flows.spec.toml_format.graph_file import graph_file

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
