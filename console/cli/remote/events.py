"""`sayso events`: the events that are sent to a workspace with a key."""

from typing import Annotated

import typer

from console.cli.options import JsonFlag, Limit, as_meant
from console.cli.remote.client import Client
from console.cli.terminal import Json, show, show_json, show_table
from sayso_client.login import route

app = typer.Typer(name="events", help="Send, list and delete events by key on a server.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="EVENT", help="The name that a step waits for.")]


@app.command()
def send(
    name: Name,
    key: Annotated[str, typer.Option("--key", metavar="KEY", help="The step's key, such as an order's number.")],
    data: Annotated[str, typer.Argument(metavar="JSON", help="An object, which becomes the step's JSON.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Send an event to the steps that wait for its name and key, now or within 7 days."""
    event = Client().post(route("events", name), as_meant(data), key=as_meant(key))
    if as_json:
        return show_json(event)
    return show(
        f"Taken by {takers}." if (takers := _takers(event)) else "No step waits for it yet. It is kept for 7 days."
    )


@app.command("list")
def list_events(
    every: Annotated[bool, typer.Option("--all", help="Also those that a step has taken.")] = False,
    limit: Limit = 50,
    as_json: JsonFlag = False,
) -> None:
    """List the events that no step has taken, newest first."""
    page = Client().listing("/events", limit, unmatched=not every)
    if as_json:
        return show_json(page)
    rows = ((each["id"], each["name"], each["key"], each["at"], _takers(each) or "-") for each in page["items"])
    return show_table(("ID", "EVENT", "KEY", "AT", "TAKEN BY"), rows)


@app.command()
def delete(name: Name, number: Annotated[int, typer.Argument(metavar="ID", help="As `list` shows it.")]) -> None:
    """Delete an event, so that no step takes it."""
    Client().delete(route("events", name, number))
    show("Deleted.")


def _takers(event: Json) -> str:
    return ", ".join(each["execution"] for each in event["taken_by"])
