"""`sayso validate`: check files, with no server and no database."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from console.cli.diagnostics import harmless
from console.cli.project import ProjectOption
from console.cli.sources import SourceFile, is_cases_file, read_argument
from console.cli.terminal import show_json


def validate(
    files: Annotated[
        list[str], typer.Argument(help="YAML or JSON files of flows and agents, or TOML flows.", metavar="FILE...")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    project: ProjectOption = None,
) -> None:
    """Check flow and agent files, and show every problem in them."""
    sources = [(_read_cases if is_cases_file(file) else read_argument)(file, project) for file in files]
    valid = all(source.reading.valid for source in sources)
    if as_json:
        show_json({"valid": valid, "diagnostics": [found for source in sources for found in source.diagnostics()]})
    else:
        for source in sources:
            source.print_diagnostics()
            typer.echo(_summary(source))
    if not valid:
        raise typer.Exit(1)


def _read_cases(file: str, project: Path | None) -> SourceFile:
    # Imported here, so that checking a flow does not wait for it.
    from console.cli.rehearsing.finding import read_beside_flow

    return read_beside_flow(Path(file), project)


def _summary(source: SourceFile) -> str:
    counts = Counter(diagnostic.severity for diagnostic in source.reading.diagnostics)
    tally = [f"{count} {severity}{'s' if count > 1 else ''}" for severity, count in sorted(counts.items())]
    return f"{harmless(source.name)}: {', '.join(['valid' if source.reading.valid else 'not valid', *tally])}"
