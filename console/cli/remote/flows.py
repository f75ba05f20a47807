"""`sayso flows`: the flows on a server."""

import sys
from base64 import b64decode
from typing import Annotated

import typer

from console.cli.options import JsonFlag, Limit, Project, Version
from console.cli.remote import executions
from console.cli.remote.client import Client
from console.cli.terminal import say, show, show_json, show_table
from flows.base.errors import CommandError
from sayso_client.login import route

app = typer.Typer(name="flows", help="Save, read and start the flows on a server.", no_args_is_help=True)
app.command()(executions.start)


@app.command()
def apply(
    files: Annotated[
        list[str],
        typer.Option("--file", "-f", metavar="PATH", help="A file, a folder, a TOML flow or - for stdin. Repeatable."),
    ],
    project: Project = None,
    as_json: JsonFlag = False,
) -> None:
    """Save flows and agents on a server. If any is invalid, none is saved."""
    from console.cli.sources import read_all, to_save

    documents, client, saved = to_save(list(read_all(files, project))), Client(), []
    for document, source in documents:
        kind = document.kind.lower()
        body = {} if isinstance(source, str) else source.as_data()
        if not body.get("entry"):
            body["source"] = document.source
        saved.append(answer := client.post(route(f"{kind}s"), body))
        if not as_json:
            show(f"The {kind} '{document.metadata['name']}' is at version {answer['version']}.")
        # The file's own warnings were shown when it was read.
        for missing in (found for found in answer["diagnostics"] if found["code"].startswith("missing-")):
            say(f"warning: {missing['message']}", "yellow")
        for weakening in answer["weakenings"]:
            say(f"warning: {weakening}", "yellow")
    if as_json:
        show_json({"items": saved})


@app.command()
def vouch(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The flow, or with --agent the agent.")],
    version: Annotated[int, typer.Argument(min=1, metavar="VERSION", help="The version that you have read.")],
    is_agent: Annotated[bool, typer.Option("--agent", help="NAME is an agent.")] = False,
) -> None:
    """As an admin, let a version that an editor saved use protected secrets."""
    kind = "agent" if is_agent else "flow"
    Client().post(route(f"{kind}s", name, "versions", str(version), "vouch"))
    show(f"Version {version} of the {kind} '{name}' now counts as saved by an admin.")


@app.command("list")
def list_flows(limit: Limit = 100, as_json: JsonFlag = False) -> None:
    """List the flows."""
    page = Client().listing("/flows", limit)
    if as_json:
        return show_json(page)
    rows = (
        (flow["metadata"]["name"], flow["version"], flow["spec"].get("description", "")[:80]) for flow in page["items"]
    )
    return show_table(("NAME", "VERSION", "DESCRIPTION"), rows)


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
