"""`sayso channels`: where a workspace's notifications go, and about which flows."""

from typing import Annotated

import typer

from console.cli.options import JsonFlag, piped_text
from console.cli.remote.client import Client
from console.cli.terminal import Json, say, show, show_json, show_table
from flows.base.errors import CommandError
from sayso_client.login import route

app = typer.Typer(name="channels", help="Set, list, test and delete notification channels.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="CHANNEL")]


@app.command("list")
def list_channels(as_json: JsonFlag = False) -> None:
    """List the channels, with what each is sent."""
    page = Client().listing("/notifications")
    return show_json(page) if as_json else _show(page["items"])


@app.command("set")
def set_channel(
    name: Name,
    topic: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A topic to send. Repeatable.")] = None,
    flow: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only about this flow. Repeatable.")] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Only about flows with this label, or those in --flow. Repeatable."),
    ] = None,
    all_flows: Annotated[bool, typer.Option("--all-flows", help="About every flow again.")] = False,
    url_stdin: Annotated[bool, typer.Option("--url-stdin", help="Read its address from standard input.")] = False,
) -> None:
    """Make a channel, or change it. --flow and --label replace its choice of flows. What you leave out stays."""
    if all_flows and (flow or label):
        raise CommandError("Give either --all-flows, or --flow and --label.")
    client = Client()
    body: Json = {"url": piped_text().strip()} if url_stdin else {}
    before = next((each for each in client.listing("/notifications")["items"] if each["name"] == name), None)
    if not (before or url_stdin):
        raise CommandError("A new channel needs an address. Pipe it in, with --url-stdin.")
    if topic or before:
        body["topics"] = topic or (before and before["topics"])
    if all_flows or flow or label:
        body |= {"flows": flow or [], "labels": label or []}
    _show([client.put(route("notifications", name), body)])


@app.command()
def test(name: Name) -> None:
    """Send the channel a message now."""
    Client().post(route("notifications", name, "test"))
    say("The message was accepted. See that it arrived.")


@app.command("delete")
def delete_channel(name: Name) -> None:
    """Delete a channel."""
    Client().delete(route("notifications", name))
    show(f"Deleted the channel {name}.")


def _show(channels: list[Json]) -> None:
    rows = (
        (
            each["name"],
            each["service"],
            ",".join(each["topics"]) or "-",
            ",".join(each["flows"] + each["labels"]) or "all",
            each["last_error"],
        )
        for each in channels
    )
    show_table(("NAME", "SERVICE", "TOPICS", "FLOWS", "PROBLEM"), sorted(rows))
