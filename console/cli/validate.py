"""`sayso validate`: check files, with no server and no database."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from console.cli.options import JsonFlag, Project
from console.cli.sources import SourceFile, is_cases_file, read_argument, read_found, sources_below, without_own_files
from console.cli.terminal import harmless, show_json
from flows.language.plan import ApprovalStep, Plan


def validate(
    files: Annotated[
        list[str], typer.Argument(help="YAML or JSON files, TOML flows, or folders of them.", metavar="FILE...")
    ],
    as_json: JsonFlag = False,
    project: Project = None,
) -> None:
    """Show every problem in flows and agents, and which approvals guard each step."""
    sources = [source for argument in files for source in _read(argument, project)]
    valid = all(source.reading.valid for source in sources)
    if as_json:
        diagnostics = [found for source in sources for found in source.diagnostics()]
        show_json({"valid": valid, "diagnostics": diagnostics, "guards": [*chain.from_iterable(map(_guards, sources))]})
    else:
        for source in sources:
            source.print_diagnostics()
            typer.echo("\n".join([_summary(source), *_guards_in_words(source)]))
    if not valid:
        raise typer.Exit(1)


def _read(argument: str, project: Path | None) -> list[SourceFile]:
    path = Path(argument)
    sources = []
    for file in sources_below(path) or [path]:
        if is_cases_file(file.name):
            sources.append(_read_cases(file, project))
        elif file in (path, path / "flow.toml"):
            # The argument as it was typed, since it may be a locator.
            sources.append(read_argument(argument, project))
        else:
            sources.append(read_found(file, project))
    return without_own_files(sources)


def _read_cases(file: Path, project: Path | None) -> SourceFile:
    # Imported here, so that checking a flow does not wait for it.
    from console.cli.case_files import read_beside_flow

    return read_beside_flow(file, project)


def _summary(source: SourceFile) -> str:
    counts = Counter(diagnostic.severity for diagnostic in source.reading.diagnostics)
    tally = [f"{count} {severity}{'s' if count > 1 else ''}" for severity, count in sorted(counts.items())]
    return f"{harmless(source.name)}: {', '.join(['valid' if source.reading.valid else 'not valid', *tally])}"


def _guards(source: SourceFile) -> Iterator[dict[str, object]]:
    for document in source.reading.documents:
        for group in document.guards or ():
            place = {"file": source.name, "flow": document.metadata["name"]}
            yield place | {"approvals": group.approvals, "steps": group.steps}


def _guards_in_words(source: SourceFile) -> Iterator[str]:
    """Describe the guards of each flow that has an approval."""
    for document in source.reading.documents:
        plan, groups = document.compiled, document.guards or ()
        if not (isinstance(plan, Plan) and any(plan.steps_of(ApprovalStep))):
            continue
        lead = f"  {plan.name}: " if source.reading.documents[1:] else "  "
        guarded = {step for group in groups for step in group.steps}
        if others := [step.id for step in plan.steps if step.id not in guarded and not isinstance(step, ApprovalStep)]:
            yield f"{lead}can start with no approval: {', '.join(others)}"
        yield from (f"{lead}guarded by {' and '.join(each.approvals)}: {', '.join(each.steps)}" for each in groups)
