"""`sayso run`: one flow on the real engine, with no server."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from console.cli.following import conclude
from console.cli.hosting.opening import open_data_folder
from console.cli.local.answers import Answers
from console.cli.local.missing import check_nothing_is_missing
from console.cli.options import Fields, Inputs, JsonFlag, Project, Variables, as_meant, named_values
from console.cli.sources import SourceFile, main_plan, read_argument, read_files, to_save
from console.cli.terminal import Json
from console.environment import CLUSTER_VARIABLES
from flows.base.errors import CommandError
from flows.language.documents import Document
from flows.language.text import is_storable


@dataclass(frozen=True)
class _Options:
    inputs: list[str] | None
    # They can be checked only against the flows and agents.
    answers_for: Callable[[list[Document]], Answers]
    secrets: dict[str, str]
    variables: dict[str, str]
    publish: Path | None
    no_sandbox: bool


def run(
    file: Annotated[
        str | None, typer.Argument(metavar="FILE", help="The flow's YAML or JSON file, or a TOML flow's locator.")
    ] = None,
    inputs: Inputs = None,
    others: Annotated[
        list[Path] | None,
        typer.Option("--with", metavar="PATH", help="A file or folder of agents and child flows. Repeatable."),
    ] = None,
    approve: Annotated[
        list[str] | None, typer.Option(metavar="STEP", help="Approve this step, or all its tool calls. Repeatable.")
    ] = None,
    deny: Annotated[
        list[str] | None, typer.Option(metavar="STEP", help="Deny this step, or all its tool calls. Repeatable.")
    ] = None,
    fields: Fields = None,
    event: Annotated[list[str] | None, typer.Option(metavar="NAME=JSON", help="Send an event. Repeatable.")] = None,
    secret: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Take this secret from the environment. Repeatable.")
    ] = None,
    variables: Variables = None,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Run steps as you, with your environment and logins.")
    ] = False,
    project: Project = None,
    publish: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where a TOML flow's outputs go. Default: under .via/runs/.")
    ] = None,
    resume: Annotated[
        str | None, typer.Option(metavar="EXECUTION", help="Resume a TOML flow that stopped before it succeeded.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run a flow here, with no server. Approvals are asked at the terminal."""
    answers_for = partial(
        Answers.from_options,
        approve=approve or [],
        deny=deny or [],
        fields=named_values("--field", fields),
        events=event or [],
    )
    values = _from_environment(secret or []), named_values("--var", variables)
    options = _Options(inputs, answers_for, *values, publish, no_sandbox)
    if resume:
        if file or inputs or others or project:
            raise CommandError("A resumed run keeps its flow, project, agents and inputs. Leave those out.")
        execution = _resume(resume, options)
    elif file:
        files = [read_argument(file, project), *read_files(others or ())]
        execution = _in_project(files, root, options) if (root := files[0].project) else _in_throwaway(files, options)
    else:
        raise CommandError("Name the flow to run, as in: sayso run deploy.yaml")
    conclude(execution, as_json)


def _in_throwaway(files: list[SourceFile], options: _Options) -> Json:
    from executions.content.folders import remove_tree

    if options.publish:
        raise CommandError("--publish is for a TOML flow. This one's outputs are printed.")
    saved = to_save(files)
    flow, given = main_plan(files[0]).name, named_values("--input", options.inputs)
    answers = _checked_answers(flow, [document for document, _ in saved], options)
    folder = Path(tempfile.mkdtemp(prefix="sayso-run-"))
    try:
        _open(folder, options.no_sandbox)
        from console.cli.local.session import run_to_end, set_up_workspace
        from executions.actions.start import start_execution

        member = set_up_workspace(saved, options.secrets, options.variables)
        return run_to_end(member, partial(start_execution, member, flow, given), answers)
    finally:
        remove_tree(folder)


def _in_project(files: list[SourceFile], project: Path, options: _Options) -> Json:
    from console.cli.assets import read_assets
    from console.cli.local.kept_runs import KeptRun

    saved = to_save(files)
    plan = main_plan(files[0])
    assets = read_assets(plan, project, options.inputs)
    kept = KeptRun.new(plan.name, project, options.publish, options.no_sandbox)
    answers = _checked_answers(plan.name, [document for document, _ in saved], options)
    try:
        _open(kept.folder, kept.no_sandbox, project)
        from console.cli.local.in_project import start_in_project
        from console.cli.local.session import set_up_workspace

        return start_in_project(kept, set_up_workspace(saved, options.secrets), plan.name, assets, answers)
    finally:
        kept.discard_unless_saved()


def _resume(name: str, options: _Options) -> Json:
    from console.cli.local.kept_runs import KeptRun
    from console.cli.local.publishing import publish_target

    kept = KeptRun.find(name)
    publish = publish_target(options.publish) if options.publish else kept.publish
    kept = replace(kept, publish=publish, no_sandbox=kept.no_sandbox or options.no_sandbox)
    _open(kept.folder, kept.no_sandbox, kept.project)
    from console.cli.local.in_project import resume_in_project, saved_documents
    from console.cli.local.session import set_up_workspace

    return resume_in_project(kept, set_up_workspace((), options.secrets), options.answers_for(saved_documents()))


def _checked_answers(flow: str, documents: list[Document], options: _Options) -> Answers:
    check_nothing_is_missing(flow, documents, options.secrets, options.variables)
    return options.answers_for(documents)


def _from_environment(names: list[str]) -> dict[str, str]:
    for name in names:
        if not (os.environ.get(name) and is_storable(os.environ[name])):
            # Not the whole argument, which may be NAME=VALUE.
            raise CommandError(
                f"--secret takes the name of a variable that holds text, and {name.partition('=')[0]} is not one."
            )
    return {name: as_meant(os.environ[name]) for name in names}


def _open(folder: Path, no_sandbox: bool, working_tree: Path | None = None) -> None:
    overrides = {"REACHED_FROM": "terminal", "WORKING_TREE": working_tree}
    if no_sandbox:
        overrides["SANDBOX"] = "inherit"
    callers_environment = dict(os.environ)
    os.environ.update(dict.fromkeys(CLUSTER_VARIABLES, ""), SAYSO_DATA_DIR=str(folder))
    open_data_folder(runs_steps=True, **overrides)
    # Steps may inherit the environment, and must find in it what the caller had.
    os.environ.clear()
    os.environ.update(callers_environment)
