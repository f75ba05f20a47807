"""`sayso run`: one flow on the real engine, in a data folder that is thrown away."""

import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from console.cli.data_folder import open_data_folder
from console.cli.errors import CommandError
from console.cli.local.answers import Answers
from console.cli.options import Fields, Inputs, named_values
from console.cli.progress import conclude
from console.cli.sources import SourceFile, read_files, valid_documents
from console.cli.terminal import JsonFlag
from flows.spec.storable import is_storable


def run(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The flow's YAML or JSON file.")],
    inputs: Inputs = None,
    others: Annotated[
        list[Path] | None, typer.Option("--with", help="A file or folder of agents and child flows. Repeatable.")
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
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Run steps as you, with your environment and logins.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Run a flow here, with no server. Approvals are asked at the terminal."""
    if file.is_dir():
        raise CommandError(f"{file} is a folder. Name the file of the flow to run.")
    files = read_files([file, *(others or ())])
    documents = valid_documents(files)
    flow, given = _main_flow(files[0]), named_values("--input", inputs)
    answers = Answers.from_options(documents, approve or [], deny or [], named_values("--field", fields), event or [])
    secrets = _from_environment(secret or [])

    from executions.runners.folders import remove_tree

    folder = Path(tempfile.mkdtemp(prefix="sayso-run-"))
    try:
        _open_throwaway(folder, no_sandbox)
        from console.cli.local.session import run_to_end

        execution = run_to_end(documents, flow, given, answers, secrets)
    finally:
        remove_tree(folder)
    conclude(execution, as_json)


def _main_flow(file: SourceFile) -> str:
    """The flow of the file that no other in it calls."""
    flows = [document for document in file.reading.documents if document.kind == "Flow"]
    called = {reference.name for flow in flows for reference in flow.references if reference.kind == "Flow"}
    names: list[str] = [flow.metadata["name"] for flow in flows]
    roots = [name for name in names if name not in called] or names[:1]
    if not roots:
        raise CommandError(f"{file.name} holds no flow. Load agents with --with.")
    if len(roots) > 1:
        raise CommandError(
            f"{file.name} holds several flows that could run: {', '.join(roots)}. Give each its own file."
        )
    return roots[0]


def _from_environment(names: list[str]) -> dict[str, str]:
    for name in names:
        if not (os.environ.get(name) and is_storable(os.environ[name])):
            # Not the whole argument, which may be NAME=VALUE.
            raise CommandError(
                f"--secret takes the name of a variable that holds text, and {name.partition('=')[0]} is not one."
            )
    return {name: os.environ[name] for name in names}


def _open_throwaway(folder: Path, no_sandbox: bool) -> None:
    from django.conf import settings

    callers_environment = dict(os.environ)
    os.environ["SAYSO_DATA_DIR"] = str(folder)
    open_data_folder(runs_steps=True)
    # Steps may inherit the environment, and must find in it what the caller had.
    os.environ.clear()
    os.environ.update(callers_environment)
    settings.REACHED_FROM = "terminal"
    if no_sandbox:
        settings.SANDBOX = "inherit"
