"""`sayso validate`: check files, with no server and no database."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from console.cli.options import JsonFlag, Project
from console.cli.sources import SourceFile, is_cases_file, is_locator, read_argument, yaml_and_json_in
from console.cli.terminal import harmless, show_json
from flows.spec.plan import ApprovalStep, Plan


def validate(
    files: Annotated[
        list[str], typer.Argument(help="YAML or JSON files, folders of them, or TOML flows.", metavar="FILE...")
    ],
    as_json: JsonFlag = False,
    project: Project = None,
) -> None:
    """Show every problem in flows and agents, and which approvals guard each step."""
    named = [file for argument in files for file in _meant_by(argument)]
    sources = [(_read_cases if is_cases_file(file) else read_argument)(file, project) for file in named]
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


def _meant_by(argument: str) -> list[str]:
    """A folder stands for its YAML and JSON files, unless it holds a TOML flow."""
    folder = Path(argument)
    if not (is_locator(argument) and folder.is_dir()) or (folder / "flow.toml").exists():
        return [argument]
    return [str(file) for file in yaml_and_json_in(folder)] or [argument]


def _read_cases(file: str, project: Path | None) -> SourceFile:
    # Imported here, so that checking a flow does not wait for it.
    from console.cli.rehearsing.finding import read_beside_flow

    return read_beside_flow(Path(file), project)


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
    """For each flow that has an approval."""
    for document in source.reading.documents:
        plan, groups = document.compiled, document.guards or ()
        if not (isinstance(plan, Plan) and any(plan.steps_of(ApprovalStep))):
            continue
        lead = f"  {plan.name}: " if source.reading.documents[1:] else "  "
        guarded = {step for group in groups for step in group.steps}
        if others := [step.id for step in plan.steps if step.id not in guarded and not isinstance(step, ApprovalStep)]:
            yield f"{lead}can start with no approval: {', '.join(others)}"
        yield from (f"{lead}guarded by {' and '.join(each.approvals)}: {', '.join(each.steps)}" for each in groups)
