"""A run whose working tree is the user's project: starting it, resuming it, and what is left when it stops."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import typer

from console.cli.assets import Asset, members_of
from console.cli.local.answers import Answers
from console.cli.local.kept_runs import KeptRun
from console.cli.local.publishing import publish
from console.cli.local.session import run_to_end
from console.cli.terminal import Json, say
from executions.actions.access import access_execution
from executions.actions.control import resume_local_run
from executions.actions.start import start_execution
from executions.content.folders import remove_tree
from executions.engine.states import State
from executions.files.artifacts import published_tree
from executions.files.uploads import InputFile, from_members
from executions.models import Execution
from flows.base.errors import CommandError
from flows.compiled import document_of
from flows.language.documents import Document
from flows.models import Version
from flows.workspaces.models import Member


def start_in_project(run: KeptRun, member: Member, flow: str, assets: Mapping[str, Asset], answers: Answers) -> Json:
    def start() -> Execution:
        inputs = {key: _input_file(run.project, asset) for key, asset in assets.items()}
        execution = start_execution(member, flow, inputs, name=run.name)
        run.save()
        # Printed now, since a run that is killed prints nothing more.
        say(f"Started in {run.project}. If it is stopped, go on with: {run.resume_command}")
        return execution

    return _finish(run, member, run_to_end(member, start, answers))


def resume_in_project(run: KeptRun, member: Member, answers: Answers) -> Json:
    run.save()
    return _finish(run, member, run_to_end(member, partial(resume_local_run, member, run.name), answers))


def saved_documents() -> list[Document]:
    return [document_of(version_id) for version_id in Version.objects.values_list("pk", flat=True)]


def _input_file(project: Path, asset: Asset) -> str | InputFile:
    if asset.kind == "text":
        return asset.value
    return from_members(asset.kind, (project / asset.value).name, members_of(project, asset))


def _finish(run: KeptRun, member: Member, execution: Json) -> Json:
    if execution["status"]["state"] == State.SUCCEEDED:
        _publish(run, access_execution(member, run.name))
        remove_tree(run.folder)
    else:
        say(f"The working tree and the accepted artifacts are kept. To go on: {run.resume_command}", "yellow")
        say(f"To give the run up, delete {run.folder}")
    return execution


def _publish(run: KeptRun, execution: Execution) -> None:
    with published_tree(execution) as members:
        if not members:
            return
        try:
            publish(members, run.publish)
        except CommandError as error:
            say(f"error: {error} Try again with: {run.resume_command} --publish FOLDER", "red")
            raise typer.Exit(1) from error
    say(f"Published to {run.publish}")
