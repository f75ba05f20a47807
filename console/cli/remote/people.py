"""`sayso groups` and `sayso cover`: who stands behind the names that approvals use."""

from datetime import datetime
from typing import Annotated

import typer

from console.cli.options import JsonFlag
from console.cli.remote.client import Client
from console.cli.terminal import show, show_json, show_table
from flows.base.errors import CommandError
from sayso_client.login import route

groups_app = typer.Typer(name="groups", help="Set, list and delete groups on a server.", no_args_is_help=True)
cover_app = typer.Typer(name="cover", help="Say who decides for someone who is away.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="GROUP")]
Absent = Annotated[str, typer.Argument(metavar="USERNAME", help="Who is away: you, or anyone if you are an admin.")]

_TIMES = ["%Y-%m-%d", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S%z"]


@groups_app.command("list")
def list_groups(as_json: JsonFlag = False) -> None:
    """List the groups, with their people."""
    page = Client().listing("/groups")
    if as_json:
        return show_json(page)
    return show_table(("NAME", "MEMBERS"), sorted((each["name"], ", ".join(each["members"])) for each in page["items"]))


@groups_app.command("set")
def set_group(
    name: Name,
    members: Annotated[list[str] | None, typer.Argument(metavar="[USERNAME]...", help="All of its people.")] = None,
    sso_group: Annotated[str | None, typer.Option(metavar="NAME", help="The provider's group that it follows.")] = None,
) -> None:
    """Make a group, or replace its people. With no usernames, they stay as they are."""
    group = Client().put(route("groups", name), {"members": members or None, "sso_group": sso_group})
    show(f"{name}: {', '.join(group['members']) or 'nobody'}")


@groups_app.command("delete")
def delete_group(
    name: Name, force: Annotated[bool, typer.Option("--force", help="Even if flows or agents name it.")] = False
) -> None:
    """Delete a group."""
    client = Client()
    group = client.get(route("groups", name))
    if (users := [*group["flows"], *group["agents"]]) and not force:
        raise CommandError(f"These name the group {name}: {', '.join(users)}. Change them first, or add --force.")
    client.delete(route("groups", name))
    show(f"Deleted the group {name}.")


@cover_app.command("set")
def set_cover(
    absent: Absent,
    to: Annotated[str, typer.Option(metavar="USERNAME", help="Who decides the requests that name them.")],
    until: Annotated[
        datetime, typer.Option(formats=_TIMES, metavar="TIME", help="As in 2030-01-31T09:00, local time.")
    ],
) -> None:
    """Name a delegate for a time."""
    moment = until.astimezone().isoformat()
    Client().put(route("members", absent, "delegate"), {"to": to, "until": moment})
    show(f"{to} covers for {absent} until {moment}.")


@cover_app.command("end")
def end_cover(absent: Absent) -> None:
    """End the cover early."""
    Client().delete(route("members", absent, "delegate"))
    show(f"Nobody covers for {absent}.")
