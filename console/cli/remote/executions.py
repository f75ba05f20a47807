"""`sayso executions`: the executions on a server."""

import sys
import time
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from console.cli.following import Progress, conclude, headline, is_stopping, output_lines, queued_line, step_line
from console.cli.options import Inputs, JsonFlag, Limit, Project, Version, named_values
from console.cli.remote import bulk
from console.cli.remote.bulk import Yes
from console.cli.remote.client import Client
from console.cli.remote.filters import with_filter
from console.cli.terminal import Json, say, show, show_json, show_table
from executions.engine.states import ENDED
from flows.base.errors import CommandError
from sayso_client import UnreachableError
from sayso_client.login import route

app = typer.Typer(name="executions", help="Start, watch and steer executions on a server.", no_args_is_help=True)
app.add_typer(bulk.app)

_PATIENCE_SECONDS = 300

Flow = Annotated[str, typer.Argument(metavar="FLOW", help="The flow's name.")]
Name = Annotated[str, typer.Argument(metavar="EXECUTION", help="The execution's name, such as release-3f2a9c.")]
OneOrMany = Annotated[str | None, typer.Argument(metavar="[EXECUTION]", help="Leave it out to choose by options.")]
Step = Annotated[str, typer.Argument(metavar="STEP", help="The step's id.")]
Follow = Annotated[bool, typer.Option("--follow", help="Show its progress until it ends, and exit 1 if it fails.")]
AttemptNumber = Annotated[int | None, typer.Option(min=1, metavar="N", help="Default: the last one.")]
ItemNumber = Annotated[int | None, typer.Option(min=1, metavar="N", help="For a step with for_each: which item.")]


@app.command()
def start(
    flow: Flow,
    inputs: Inputs = None,
    version: Version = None,
    worktree: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For a TOML flow: the folder to copy as its working tree.")
    ] = None,
    project: Project = None,
    follow: Follow = False,
    as_json: JsonFlag = False,
) -> None:
    """Start a flow, and print the execution's name. A TOML flow's files and directories are uploaded."""
    client = Client()
    saved = client.flow(flow, version)
    if saved["assets"] or worktree:
        # It loads the readers of flows, which take as long as all the rest of this command.
        from console.cli.remote import uploading
    given = (
        uploading.upload_inputs(client, saved, project, inputs) if saved["assets"] else named_values("--input", inputs)
    )
    tree = worktree and uploading.upload_worktree(client, worktree)
    body = {"flow": flow, "version": saved["version"], "inputs": given, "worktree": tree}
    execution = client.post("/flow-executions", body)
    name = execution["metadata"]["name"]
    verb = "Not started, as this execution has the same unique_key:" if execution["already_started"] else "Started"
    say(f"{verb} {client.page_url('executions', name)}")
    if follow:
        _follow(client, execution, as_json)
    elif as_json:
        show_json(execution)
    else:
        show(name)


@app.command("list")
@with_filter
def list_executions(wanted: Json, limit: Limit = 50, as_json: JsonFlag = False) -> None:
    """List executions, newest first."""
    page = Client().listing("/flow-executions", limit, **wanted)
    if as_json:
        return show_json(page)
    items = page["items"]
    rows = (
        (
            item["metadata"]["name"],
            status["state"],
            _starter(item),
            status["created_at"],
            _apart(item, items),
            status["reason"][:80],
        )
        for item in items
        if (status := item["status"])
    )
    return show_table(("NAME", "STATE", "STARTED BY", "AT", "WITH", "REASON"), rows)


def _apart(summary: Json, listed: list[Json]) -> str:
    """The first inputs in which it differs from the flow's other executions in the list."""
    others = [each["glance"] for each in listed if each["flow"] == summary["flow"] and each is not summary] or [{}]
    telling = (
        (name, value) for name, value in summary["glance"].items() if any(each.get(name) != value for each in others)
    )
    return " ".join(f"{name}={value[:24]}" for name, value in islice(telling, 3))


@app.command()
def get(name: Name, follow: Follow = False, as_json: JsonFlag = False) -> None:
    """Show an execution and its steps."""
    client = Client()
    _report(client, client.get(route("flow-executions", name)), follow, as_json)


@app.command()
def logs(name: Name, step: Step, attempt: AttemptNumber = None, item: ItemNumber = None) -> None:
    """Print a step's log so far."""
    for chunk in Client().log(name, step, attempt, item=item):
        sys.stdout.buffer.write(chunk)


@app.command("json")
def step_json(name: Name, step: Step, attempt: AttemptNumber = None, item: ItemNumber = None) -> None:
    """Print the JSON that a step gave."""
    query = {key: number for key, number in (("attempt", attempt), ("item", item)) if number}
    sys.stdout.buffer.write(Client().download(route("flow-executions", name, "steps", step, "json"), **query) + b"\n")


@app.command()
def pause(name: Name, as_json: JsonFlag = False) -> None:
    """Let the running steps finish, and start no other."""
    _steer(name, "pause", as_json)


@app.command()
def resume(name: Name, as_json: JsonFlag = False) -> None:
    """Let a paused execution go on."""
    _steer(name, "resume", as_json)


@app.command()
@with_filter
def cancel(wanted: Json, name: OneOrMany = None, yes: Yes = False, as_json: JsonFlag = False) -> None:
    """Cancel an execution, or all that match, with their children and open approvals."""
    if name and not wanted:
        _steer(name, "cancel", as_json)
    else:
        bulk.act_on("cancel", name, wanted, yes=yes, as_json=as_json)


@app.command()
@with_filter
def retry(
    wanted: Json,
    name: OneOrMany = None,
    step: Annotated[str | None, typer.Argument(metavar="[STEP]", help="The step's id. Default: what failed.")] = None,
    feedback: Annotated[str | None, typer.Option(metavar="TEXT", help="Given to the step when it runs again.")] = None,
    follow: Follow = False,
    yes: Yes = False,
    as_json: JsonFlag = False,
) -> None:
    """Retry a failed or blocked step, or what failed in all that match. Steps that succeeded keep their results."""
    if name and step and not wanted:
        client = Client()
        execution = client.post(route("flow-executions", name, "steps", step, "retry"), {"feedback": feedback})
        _report(client, execution, follow, as_json)
    elif feedback or follow:
        raise CommandError("--feedback and --follow are for one step. Name its execution and its id.")
    else:
        bulk.act_on("retry", name, wanted, yes=yes, as_json=as_json)


@app.command()
@with_filter
def run_again(wanted: Json, name: OneOrMany = None, yes: Yes = False, as_json: JsonFlag = False) -> None:
    """Start the flow's current version with the inputs of an ended execution, or of all that match."""
    bulk.act_on("run_again", name, wanted, yes=yes, as_json=as_json)


@app.command()
@with_filter
def delete(wanted: Json, name: OneOrMany = None, yes: Yes = False, as_json: JsonFlag = False) -> None:
    """As an admin, delete an ended execution, or all that match, with their children, logs and files."""
    bulk.act_on("delete", name, wanted, yes=yes, as_json=as_json)


def _steer(name: str, action: str, as_json: bool) -> None:
    client = Client()
    _report(client, client.post(route("flow-executions", name, action)), False, as_json)


@app.command()
def send(
    name: Name,
    event: Annotated[str, typer.Argument(metavar="EVENT", help="The name that a step waits for.")],
    data: Annotated[
        str, typer.Argument(metavar="JSON", help="An object, whose values become the step's outputs.")
    ] = "",
    as_json: JsonFlag = False,
) -> None:
    """Send an event to an execution."""
    sent = Client().post(route("flow-executions", name, "events", event), data)
    if as_json:
        show_json(sent)
    else:
        show(f"Sent '{event}' to {name}.")


def _report(client: Client, execution: Json, follow: bool, as_json: bool) -> None:
    if follow:
        _follow(client, execution, as_json)
    elif as_json:
        show_json(execution)
    else:
        steps = (f"  {queued_line(id, step) or step_line(id, step)}" for id, step in execution["steps"].items())
        show("\n".join([headline(execution), *steps, *output_lines(execution["outputs"])]))


def _follow(client: Client, execution: Json, as_json: bool) -> None:
    """Show progress until the end. An execution outlives a restart of its server, so this waits for the server."""
    name, silent_seconds = execution["metadata"]["name"], 0
    progress = Progress(lambda child: client.get(route("flow-executions", child)), client.log, client.items)
    while True:
        try:
            execution = client.get(route("flow-executions", name), wait=0.5)
            progress.update(execution)
        except UnreachableError as error:
            if silent_seconds == _PATIENCE_SECONDS:
                raise CommandError(f"{error} To go on: sayso executions get {name} --follow") from error
            if silent_seconds == 0:
                say("The server does not answer. Waiting for it to come back.", "yellow")
            silent_seconds += 1
            time.sleep(1)
        else:
            silent_seconds = 0
            if execution["status"]["state"] not in ENDED:
                continue
            if not any(map(is_stopping, execution["steps"].values())):
                return conclude(execution, as_json)
            # The server no longer holds its answer back, and the last lines of a log are still to come.
            time.sleep(0.5)


def _starter(summary: Json) -> str:
    return str(summary["trigger"]["kind"] if summary["trigger"] else summary["started_by"])
