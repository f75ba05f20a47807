"""`sayso triggers`: the schedules and webhooks of a flow on a server."""

from enum import StrEnum
from typing import Annotated

import typer

from console.cli.options import JsonFlag
from console.cli.remote.client import Client
from console.cli.remote.executions import Flow
from console.cli.terminal import Json, show, show_json, show_table
from sayso_client.login import route

app = typer.Typer(name="triggers", help="List, pause and resume a flow's triggers on a server.", no_args_is_help=True)

Id = Annotated[int, typer.Argument(metavar="ID", help="The trigger's id, as `sayso triggers list` shows it.")]


class Held(StrEnum):
    RUN = "run"
    CANCEL = "cancel"


@app.command("list")
def list_triggers(flow: Flow, as_json: JsonFlag = False) -> None:
    """List a flow's schedules and webhooks."""
    page = Client().get(route("flows", flow, "triggers"))
    if as_json:
        return show_json(page)
    rows = ((each["id"], _title(each), each["starter"], _state(each), each["held"]) for each in page["items"])
    return show_table(("ID", "TRIGGER", "STARTER", "STATE", "HELD"), rows)


@app.command()
def pause(flow: Flow, trigger: Id, as_json: JsonFlag = False) -> None:
    """Pause a trigger. A schedule then skips its times, and a webhook holds its deliveries."""
    _report(Client().patch(route("flows", flow, "triggers", trigger), {"paused": True}), as_json)


@app.command()
def resume(
    flow: Flow,
    trigger: Id,
    held: Annotated[
        Held | None, typer.Option(help="What to do with the held deliveries. Required if there are any.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Resume a trigger. If its starter has left, you become its starter."""
    client = Client()
    counts = {each["id"]: each["held"] for each in client.get(route("flows", flow, "triggers"))["items"]}
    if held is None and (count := counts.get(trigger)):
        raise typer.BadParameter(f"Choose run or cancel for what the webhook holds ({count:,}).", param_hint="--held")
    body = {"paused": False, "held": held or Held.RUN}
    _report(client.patch(route("flows", flow, "triggers", trigger), body), as_json)


def _report(trigger: Json, as_json: bool) -> None:
    if as_json:
        return show_json(trigger)
    return show(f"The {_title(trigger)} is {_state(trigger)}. Its starter is {trigger['starter']}.")


def _title(trigger: Json) -> str:
    return f"webhook {trigger['webhook']['name']}" if trigger["webhook"] else f"schedule {trigger['schedule']['cron']}"


def _state(trigger: Json) -> str:
    if trigger["removed"]:
        return "removed"
    if trigger["orphaned"]:
        return "paused, as its starter left"
    return f"paused by {trigger['paused_by']}" if trigger["paused_by"] else "active"
