"""`sayso messages`: what you are sent by mail and in Slack."""

from typing import Annotated

import typer

from console.cli.options import JsonFlag
from console.cli.remote.client import Client
from console.cli.terminal import Json, say, show_json, show_table
from flows.workspaces.topics import Medium, PersonalTopic

app = typer.Typer(name="messages", help="Choose what you are sent by mail and in Slack.", no_args_is_help=True)

Where = Annotated[Medium, typer.Argument(metavar="MEDIUM", help="email or slack.")]


@app.command("list")
def list_contacts(as_json: JsonFlag = False) -> None:
    """Show your email and your Slack account, and what you are sent at each."""
    _report(Client().get("/account/messages"), as_json)


@app.command()
def choose(
    medium: Where,
    topics: Annotated[
        list[PersonalTopic] | None,
        typer.Argument(metavar="[TOPIC]...", help="Any of request, reminder, escalation and decision, or none."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Choose the topics that you get by email, or in Slack."""
    _report(Client().put(f"/account/messages/{medium}", {"topics": topics or []}), as_json)


@app.command()
def test(medium: Where) -> None:
    """Send yourself a message now."""
    Client().post(f"/account/messages/{medium}/test")
    say("The message was accepted. See that it arrived.")


def _report(contacts: Json, as_json: bool) -> None:
    if as_json:
        return show_json(contacts)
    rows = (
        (each["medium"], each["address"] or "-", ",".join(each["topics"]) or "-", _problem(each))
        for each in contacts["items"]
    )
    return show_table(("MEDIUM", "ADDRESS", "TOPICS", "PROBLEM"), rows)


def _problem(contact: Json) -> str:
    if not contact["available"]:
        return "The server is not set up for it."
    return str(contact["last_error"]) if contact["address"] else "Add it in the console, under Settings, Messages."
