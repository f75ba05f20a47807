"""`sayso validate`: check files, with no server and no database."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from console.cli.diagnostics import harmless, print_diagnostics
from console.cli.errors import CommandError
from flows.spec.documents import MAX_SOURCE_BYTES
from flows.spec.yaml_format.reader import read


class _Result(NamedTuple):
    file: str
    content: bytes
    valid: bool
    diagnostics: list[dict[str, Any]]


def validate(
    files: Annotated[list[Path], typer.Argument(help="YAML or JSON files of flows and agents.", metavar="FILE...")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Check flow and agent files, and show every problem in them."""
    results = [_check(file) for file in files]
    valid = all(result.valid for result in results)
    if as_json:
        diagnostics = [found | {"file": result.file} for result in results for found in result.diagnostics]
        typer.echo(json.dumps({"valid": valid, "diagnostics": diagnostics}, indent=2))
    else:
        for result in results:
            print_diagnostics(result.file, result.content.decode(errors="replace"), result.diagnostics)
            typer.echo(_summary(result))
    if not valid:
        raise typer.Exit(1)


def _check(file: Path) -> _Result:
    try:
        with file.open("rb") as stream:
            # One byte past the limit is enough for the reader to refuse the file.
            content = stream.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise CommandError(f"Cannot read {harmless(str(file))}: {error.strerror}.") from error
    reading = read(content)
    return _Result(str(file), content, reading.valid, [diagnostic.as_data() for diagnostic in reading.diagnostics])


def _summary(result: _Result) -> str:
    counts = Counter(diagnostic["severity"] for diagnostic in result.diagnostics)
    tally = [f"{count} {severity}{'s' if count > 1 else ''}" for severity, count in sorted(counts.items())]
    return f"{harmless(result.file)}: {', '.join(['valid' if result.valid else 'not valid', *tally])}"
