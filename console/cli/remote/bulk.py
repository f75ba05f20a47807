"""`sayso executions bulk`, and confirming and following a bulk action for the commands that propose one."""

import sys
import time
from typing import Annotated

import typer

from console.cli.options import JsonFlag, Limit
from console.cli.remote.client import Client
from console.cli.terminal import Json, say, show, show_json, show_table
from flows.base.errors import CommandError
from sayso_client import UnreachableError
from sayso_client.login import route

app = typer.Typer(name="bulk", help="List, follow and stop bulk actions and backfills.", no_args_is_help=True)

Id = Annotated[int, typer.Argument(metavar="ID", help="As `sayso executions bulk list` shows it.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]

# For each kind: its verb, and what it applies to.
_WORDS = {
    "retry": ("Retry", "failed execution", "A child is retried through its root."),
    "run_again": ("Run again", "ended execution", "A child runs again through its root."),
    "cancel": ("Cancel", "unfinished execution", ""),
    "delete": ("Delete", "ended execution", "A child is deleted with its root."),
    "backfill": ("Start", "past time", "Those that have run are left out, unless you give --again."),
}


def act_on(kind: str, name: str | None, wanted: Json, *, yes: bool, as_json: bool) -> None:
    """Act on the named execution, or on all that match."""
    if bool(name) == bool(wanted):
        raise CommandError("Name one execution, or choose several with options such as --flow and --since.")
    client = Client()
    if name:
        named = client.get(route("flow-executions", name))
    proposed = client.post("/bulk-actions", {"kind": kind, "filter": wanted or {"name": name}})
    if name and not proposed["total"]:
        _, noun, advice = _WORDS[kind]
        problem = f"This is for {noun}s, and {name} is {named['status']['state'].lower()}."
        raise CommandError(advice if advice and named["spec"]["parent"] else problem)
    carry_out(client, proposed, yes=yes or (bool(name) and kind != "delete"), as_json=as_json)


def carry_out(client: Client, proposed: Json, *, yes: bool, as_json: bool) -> None:
    (verb, noun, advice), total = _WORDS[proposed["kind"]], proposed["total"]
    if not total:
        say(f"No {noun} matches. {advice}".rstrip())
        return show_json(proposed | {"targets": []}) if as_json else None
    question = f"{verb} {total:,} {noun}{'' if total == 1 else 's'}"
    if not (yes or sys.stdin.isatty()):
        raise CommandError(f"{question}? Nothing was done. Add --yes to go ahead.")
    if not yes:
        typer.confirm(f"{question}?", abort=True, err=True)
    action = client.post(route("bulk-actions", proposed["id"], "confirm"))
    say(f"{question}. It goes on without this command. To stop it: sayso executions bulk stop {action['id']}")
    return _report(client, _followed(client, action), as_json)


@app.command("list")
def list_actions(limit: Limit = 50, as_json: JsonFlag = False) -> None:
    """List the bulk actions of the last 30 days."""
    page = Client().listing("/bulk-actions", limit)
    if as_json:
        return show_json(page)
    rows = ((each["id"], each["kind"], each["by"], each["state"], _progress(each)) for each in page["items"])
    return show_table(("ID", "KIND", "BY", "STATE", "PROGRESS"), rows)


@app.command()
def get(
    id: Id,
    follow: Annotated[bool, typer.Option("--follow", help="Wait for its end.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the result for each execution or time. Exits with 1 if any was refused, or if it was stopped."""
    client = Client()
    action = client.get(route("bulk-actions", id))
    _report(client, _followed(client, action) if follow else action, as_json)


@app.command()
def stop(id: Id) -> None:
    """Stop a bulk action. What has been done stays done."""
    action = Client().post(route("bulk-actions", id, "stop"))
    show(f"It is {action['state']}: {_progress(action)}.")


def _followed(client: Client, action: Json) -> Json:
    pause, shown = 0.05, _progress(action)
    while action["state"] == "running":
        time.sleep(pause := min(pause * 2, 2))
        try:
            action = client.get(route("bulk-actions", action["id"]))
        except UnreachableError as error:
            raise CommandError(f"{error} To go on: sayso executions bulk get {action['id']} --follow") from error
        if action["state"] == "running" and shown != (shown := _progress(action)):
            say(shown)
    return action


def _report(client: Client, action: Json, as_json: bool) -> None:
    targets = client.listing(route("bulk-actions", action["id"], "targets"))["items"][::-1]
    if as_json:
        show_json(action | {"targets": targets})
    else:
        rows = (
            (each["execution"] or each["scheduled_at"], each["outcome"], each["started"] or each["reason"])
            for each in targets
        )
        show_table(("TIME" if action["kind"] == "backfill" else "EXECUTION", "OUTCOME", "DETAIL"), rows)
        say(f"{_progress(action)}. {action['reason']}".rstrip())
    if action["refused"] or action["state"] == "stopped":
        raise typer.Exit(1)


def _progress(action: Json) -> str:
    refused = f", {action['refused']:,} refused" if action["refused"] else ""
    return f"{action['done']:,} of {action['total']:,} done{refused}"
