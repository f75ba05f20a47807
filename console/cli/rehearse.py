"""`sayso rehearse`: a flow through the real engine, with nothing run and no time spent."""

from pathlib import Path
from typing import Annotated

import typer

from console.cli.options import Inputs, JsonFlag, Project, Variables, named_values
from flows.base.errors import CommandError


def rehearse(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Flows, their .cases.yaml files, or folders of those.")
    ],
    inputs: Inputs = None,
    variables: Variables = None,
    results: Annotated[
        list[str] | None,
        typer.Option("--result", metavar="STEP=RESULT", help="How it ends: deny, or fail,succeed. Repeatable."),
    ] = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option("--output", metavar="STEP.KEY=VALUE", help="An output, or a field of a form. Repeatable."),
    ] = None,
    cases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A cases file that is not beside the flow.")
    ] = None,
    case: Annotated[str | None, typer.Option(metavar="NAME", help="Check only this case, and show every step.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the results as JUnit XML.")] = None,
    project: Project = None,
    as_json: JsonFlag = False,
) -> None:
    """Show what a flow would do, without running any step.

    If the flow has saved cases and you give no --input, --var, --result or --output, check those cases.
    """
    # Imported here, so that other commands do not wait for the engine.
    from console.cli.case_files import find_subjects
    from console.cli.rehearsal_runs import check_suites, rehearse_once

    options = {"--input": inputs, "--var": variables, "--result": results, "--output": outputs}
    given = [named_values(option, texts) for option, texts in options.items()]
    if any(given) and (cases or case or junit):
        raise CommandError(
            "--input, --var, --result and --output make a case of their own. Give no --cases, --case or --junit."
        )
    subjects = find_subjects(files, cases, project)
    if len(subjects) > 1 and any(given):
        raise CommandError("--input, --var, --result and --output are for one flow. Name only one.")
    if any(given) or not (subjects[0].cases or subjects[1:] or case or junit):
        went_well = rehearse_once(subjects[0].plan, *given, as_json=as_json)
    else:
        went_well = check_suites(subjects, case, junit, as_json=as_json)
    if not went_well:
        raise typer.Exit(1)
