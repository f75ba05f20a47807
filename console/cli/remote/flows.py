"""`sayso flows`: the flows on a server."""

import sys
from base64 import b64decode
from enum import StrEnum
from typing import Annotated

import typer

from console.cli.options import JsonFlag, Limit, Version
from console.cli.remote import bulk, executions
from console.cli.remote.applying import apply
from console.cli.remote.client import Client
from console.cli.remote.filters import TIME_HELP, moment
from console.cli.remote.triggers import Held
from console.cli.terminal import Json, say, show, show_json, show_table
from flows.base.errors import CommandError
from sayso_client.login import route

app = typer.Typer(name="flows", help="Save, read and start the flows on a server.", no_args_is_help=True)
app.command()(executions.start)
app.command()(apply)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The flow, or with --agent the agent.")]
IsAgent = Annotated[bool, typer.Option("--agent", help="NAME is an agent.")]


class Shown(StrEnum):
    SCHEDULED = "scheduled"
    PAUSED = "paused"
    FAILING = "failing"
    ARCHIVED = "archived"


@app.command()
def pause(name: executions.Flow) -> None:
    """Hold the flow's new executions as Pending. Those that are under way go on."""
    Client().post(route("flows", name, "pause"))
    show(f"The flow '{name}' is paused. Its new executions are held until: sayso flows resume {name}")


@app.command()
def resume(
    name: executions.Flow, held: Annotated[Held, typer.Option(help="What to do with the held executions.")] = Held.RUN
) -> None:
    """End a flow's pause, and run what it holds, oldest first."""
    client = Client()
    count = client.flow(name, None)["held"]
    client.post_slowly(route("flows", name, "resume"), {"held": held})
    show(f"The flow '{name}' is resumed. Held executions {'released' if held is Held.RUN else 'cancelled'}: {count:,}.")


@app.command()
def backfill(
    name: executions.Flow,
    since: Annotated[str, typer.Option(metavar="TIME", parser=moment, help=TIME_HELP)],
    until: Annotated[
        str | None, typer.Option(metavar="TIME", parser=moment, help="Only times before this one. Default: now.")
    ] = None,
    trigger: Annotated[int | None, typer.Option(metavar="ID", help="The schedule, if the flow has several.")] = None,
    at_once: Annotated[int, typer.Option(min=1, metavar="N", help="How many may be under way together.")] = 1,
    again: Annotated[bool, typer.Option("--again", help="Also the times that have an execution already.")] = False,
    yes: bulk.Yes = False,
    as_json: JsonFlag = False,
) -> None:
    """Start the flow for its schedule's past times, oldest first."""
    client, body = Client(), {"since": since, "until": until, "trigger": trigger, "at_once": at_once, "again": again}
    bulk.carry_out(client, client.post(route("flows", name, "backfills"), body), yes=yes, as_json=as_json)


@app.command()
def archive(name: Name, is_agent: IsAgent = False) -> None:
    """Stop the triggers and new starts of a flow or an agent, and keep its history."""
    callers = Client().post(route(f"{_kind(is_agent)}s", name, "archive"))["flows"]
    show(f"The {_kind(is_agent)} '{name}' is archived.")
    if callers:
        say(f"warning: These flows still call it, and so cannot start: {', '.join(callers)}.", "yellow")


@app.command()
def unarchive(name: Name, is_agent: IsAgent = False) -> None:
    """Bring an archived flow or agent back. Its schedules go on from now."""
    Client().post(route(f"{_kind(is_agent)}s", name, "unarchive"))
    show(f"The {_kind(is_agent)} '{name}' is back.")


@app.command()
def rename(name: Name, to: Annotated[str, typer.Argument(metavar="NEW_NAME")], is_agent: IsAgent = False) -> None:
    """Rename a flow or an agent, with its history, and in the flows that call it."""
    client, kind = Client(), _kind(is_agent)
    renamed = client.post(route(f"{kind}s", name, "rename"), {"to": to})
    show(f"The {kind} '{name}' is now '{to}', at version {renamed['version']}.")
    if callers := client.get(route(f"{kind}s", to, "callers"))["flows"]:
        show(f"These flows now call it by that name: {', '.join(callers)}.")
    if not is_agent and any(each["kind"] == "webhook" for each in renamed["graph"]["triggers"]):
        say("warning: Its webhooks have new addresses and tokens. Give them to their senders.", "yellow")
    if origin := renamed["origin"]:
        say(
            f"warning: Rename it in {origin['path']} too, or the next apply brings the old name back.",
            "yellow",
        )


@app.command()
def let_vouch(
    account: Annotated[str, typer.Argument(metavar="ACCOUNT", help="A service account, such as default:ci.")],
    flows: Annotated[list[str] | None, typer.Option("--flow", metavar="NAME", help="A flow. Repeatable.")] = None,
    agents: Annotated[list[str] | None, typer.Option("--agent", metavar="NAME", help="An agent. Repeatable.")] = None,
    revoke: Annotated[bool, typer.Option("--revoke", help="Take these away instead.")] = False,
) -> None:
    """As an admin, let a service account vouch for these flows and agents. With no option, list its names."""
    client, path = Client(), route("service-accounts", account, "vouching")
    rights, given = client.get(path), {"flows": set(flows or ()), "agents": set(agents or ())}
    if flows or agents:
        change = set.difference if revoke else set.union
        rights = client.put(path, {key: sorted(change(set(rights[key]), names)) for key, names in given.items()})
    show_table(("KIND", "NAME"), ((key.removesuffix("s"), name) for key in given for name in rights[key]))


def _kind(is_agent: bool) -> str:
    return "agent" if is_agent else "flow"


@app.command()
def vouch(
    name: Name,
    version: Annotated[int, typer.Argument(min=1, metavar="VERSION", help="The version that you have read.")],
    is_agent: IsAgent = False,
) -> None:
    """As an admin, let a version that an editor saved use protected secrets."""
    kind = _kind(is_agent)
    Client().post(route(f"{kind}s", name, "versions", str(version), "vouch"))
    show(f"Version {version} of the {kind} '{name}' now counts as saved by an admin.")


@app.command("list")
def list_flows(
    search: Annotated[str | None, typer.Option(metavar="WORDS", help="In names, descriptions and labels.")] = None,
    only: Annotated[Shown | None, typer.Option("--show", help="Only the flows in this state.")] = None,
    limit: Limit = 100,
    as_json: JsonFlag = False,
) -> None:
    """List the flows that are not archived."""
    page = Client().listing("/flows", limit, q=search, show=only)
    if as_json:
        return show_json(page)
    rows = (
        (flow["metadata"]["name"], flow["version"], _standing(flow), flow["spec"].get("description", "")[:80])
        for flow in page["items"]
    )
    return show_table(("NAME", "VERSION", "STANDING", "DESCRIPTION"), rows)


def _standing(flow: Json) -> str:
    fields = "scheduled", "paused_by", "failing", "archived_at"
    return ",".join(word for word, field in zip(Shown, fields, strict=True) if flow[field]) or "-"


@app.command()
def get(
    name: executions.Flow,
    version: Version = None,
    file: Annotated[str | None, typer.Option(metavar="PATH", help="Print this one of the flow's files.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Print a flow's source, byte for byte."""
    flow = Client().flow(name, version)
    if as_json:
        show_json(flow)
    elif file:
        texts, binaries = ((flow["bundle"] or {}).get(sort, {}) for sort in ("files", "binaries"))
        if file not in texts and file not in binaries:
            paths = ", ".join(sorted([*texts, *binaries])) or "none"
            raise CommandError(f"Version {flow['version']} has no file {file}. It has: {paths}.")
        sys.stdout.buffer.write(texts[file].encode() if file in texts else b64decode(binaries[file]))
    else:
        sys.stdout.buffer.write(flow["source"].encode())
