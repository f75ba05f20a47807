"""`sayso runners`: a workspace's runners on a server. `sayso runner` is what one of them runs."""

from typing import Annotated

import typer

from console.cli.options import JsonFlag, OnlyFlows, RequiredApproval
from console.cli.remote.client import Client
from console.cli.terminal import say, show, show_json, show_table
from sayso_client.login import route

app = typer.Typer(name="runners", help="Add, list and revoke runners on a server.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The runner's name.")]


@app.command()
def add(
    name: Name,
    label: Annotated[list[str], typer.Option(metavar="NAME", help="A label by which steps ask for it.")],
    requires_approval_by: RequiredApproval = None,
    flow: OnlyFlows = None,
) -> None:
    """Make a runner, and print its token."""
    body = {"name": name, "labels": label, "requires_approval_by": requires_approval_by, "flows": flow or None}
    show(Client().post("/runners", body)["token"])
    say("Give this token to `sayso runner` as SAYSO_TOKEN. It cannot be shown again.")


@app.command("list")
def list_runners(as_json: JsonFlag = False) -> None:
    """List the runners, with how many steps each is running."""
    page = Client().listing("/runners")
    if as_json:
        return show_json(page)
    rows = (
        (each["name"], each["state"], ",".join(each["labels"]), each["version"] or "-", len(each["running"]))
        for each in page["items"]
    )
    return show_table(("NAME", "STATE", "LABELS", "VERSION", "RUNNING"), rows)


@app.command()
def revoke(name: Name) -> None:
    """Revoke a runner's token. It stops its steps, and exits."""
    Client().delete(route("runners", name))
    show(f"Revoked the runner '{name}'.")
