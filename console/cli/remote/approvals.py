"""`sayso approvals`: the inbox, from the terminal."""

from typing import Annotated

import typer

from console.cli.options import Fields, JsonFlag, Limit, named_values
from console.cli.remote.client import Client
from console.cli.terminal import Json, say, show, show_json, show_table
from flows.base.errors import CommandError
from sayso_client.login import route

app = typer.Typer(name="approvals", help="Read and decide approval requests on a server.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="REQUEST", help="The request's name, as `sayso approvals list` shows it.")]
Comment = Annotated[str, typer.Option("--comment", "-m", metavar="TEXT", help="Kept with the decision.")]
Digest = Annotated[
    str | None, typer.Option("--digest", metavar="DIGEST", help="Approve only if the request still has this digest.")
]


@app.command("list")
def list_approvals(
    execution: Annotated[str | None, typer.Option(metavar="NAME", help="Only those of this execution.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Also those that are no longer open.")] = False,
    mine: Annotated[
        bool, typer.Option("--mine", help="Only those that you can approve, soonest deadline first.")
    ] = False,
    search: Annotated[str | None, typer.Option(metavar="WORDS", help="Only those that hold all these words.")] = None,
    flow: Annotated[str | None, typer.Option(metavar="NAME", help="Only those of this flow.")] = None,
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", metavar="NAME=VALUE", help="Only those with this input or detail. Repeatable."),
    ] = None,
    labels: Annotated[
        list[str] | None, typer.Option("--label", metavar="NAME=VALUE", help="Only those with this label. Repeatable.")
    ] = None,
    decided_by: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only those on which this person voted, open or not.")
    ] = None,
    limit: Limit = 50,
    as_json: JsonFlag = False,
) -> None:
    """List the open requests, newest first."""
    filters = {"execution": execution, "flow": flow, "input": inputs, "label": labels, "decided_by": decided_by}
    state = None if everything or decided_by else "Pending"
    page = Client().listing("/approvals", limit, state=state, mine=mine or None, q=search, **filters)
    if as_json:
        return show_json(page)
    items = page["items"]
    rows = ((item["name"], item["state"], item["target"][:80], _apart(item, items)) for item in items)
    return show_table(("NAME", "STATE", "QUESTION", "WITH"), rows)


def _apart(request: Json, listed: list[Json]) -> str:
    """The first few values in which a request differs from others of its flow."""
    alike = [each["glance"] for each in listed if each["flow"] == request["flow"]]
    own = [(name, value) for name, value in request["glance"].items() if any(each.get(name) != value for each in alike)]
    return ", ".join(f"{name}={value}" for name, value in own[:3])


@app.command()
def get(name: Name, as_json: JsonFlag = False) -> None:
    """Show a request with its evidence, and what runs if it is approved."""
    client = Client()
    approval = client.get(route("approvals", name))
    _report(approval, as_json)
    if not as_json:
        _show_briefing(client, approval)
        say(f"\nIn the inbox: {client.page_url('inbox', name)}")


@app.command()
def review(
    names: Annotated[list[str], typer.Argument(metavar="REQUEST...", help="Up to 100 requests.")], comment: Comment = ""
) -> None:
    """Show several requests, and then ask for one decision on them all, as they were shown."""
    client, digests = Client(), dict.fromkeys(names, "")
    if len(digests) > 100:
        raise CommandError("Up to 100 requests can be decided together. Name fewer.")
    for name in digests:
        approval = client.get(route("approvals", name))
        digests[name] = approval["digest"]
        _report(approval, as_json=False)
        _show_briefing(client, approval)
        show("\n" + "─" * 40 + "\n")
    verdict = typer.prompt(f"Type approve or deny, for all {len(digests)}", err=True).strip().lower()
    if verdict not in ("approve", "deny"):
        raise CommandError("That is neither approve nor deny, so nothing was decided.")
    requests = [{"name": name, "digest": digest} for name, digest in digests.items()]
    results = client.post("/decisions", {"decision": verdict, "comment": comment, "requests": requests})["items"]
    show_table(("NAME", "RESULT"), ((each["name"], each["refusal"] or f"You chose to {verdict}.") for each in results))
    if any(each["refusal"] for each in results):
        raise typer.Exit(1)


@app.command()
def approve(
    name: Name, comment: Comment = "", fields: Fields = None, digest: Digest = None, as_json: JsonFlag = False
) -> None:
    """Approve a request."""
    _decide(name, as_json, decision="approve", comment=comment, fields=named_values("--field", fields), digest=digest)


@app.command()
def deny(name: Name, comment: Comment = "", as_json: JsonFlag = False) -> None:
    """Deny a request, which fails its step."""
    _decide(name, as_json, decision="deny", comment=comment)


@app.command()
def request_changes(name: Name, comment: Comment, as_json: JsonFlag = False) -> None:
    """Send the work back, with a comment that says what should change."""
    _decide(name, as_json, decision="request_changes", comment=comment)


@app.command()
def withdraw(name: Name, as_json: JsonFlag = False) -> None:
    """Take back your approval of a request that still waits for its quorum."""
    _report(Client().delete(route("approvals", name, "vote")), as_json)


@app.command()
def cancel(name: Name, as_json: JsonFlag = False) -> None:
    """Withdraw a request that `sayso ask` or a program made."""
    _report(Client().withdraw(name).data, as_json)


@app.command()
def reassign(
    name: Name,
    to: Annotated[list[str], typer.Option(metavar="WHO", help="user:NAME, group:NAME or role:NAME. Repeatable.")],
    as_json: JsonFlag = False,
) -> None:
    """As an admin, add approvers to a request that too few people can approve."""
    _report(Client().post(route("approvals", name, "reassign"), {"to": to}), as_json)


def _show_briefing(client: Client, approval: Json) -> None:
    from console.cli.briefing import briefing_lines

    def read_answer(earlier: Json) -> tuple[bytes, str]:
        path = route("flow-executions", approval["execution"], "steps", earlier["step"], "answer")
        return client.download(path, attempt=earlier["attempt"]), "in the inbox."

    def read_file(file: Json) -> tuple[bytes, str]:
        return client.download(route("approvals", approval["name"], "files", file["path"])), "in the inbox."

    briefing = client.get(route("approvals", approval["name"], "briefing"))
    for line, colour in briefing_lines(approval, briefing, read_answer, read_file):
        show(line, colour)


def _decide(name: str, as_json: bool, **body: object) -> None:
    _report(Client().post(route("approvals", name, "decision"), body), as_json)


def _report(approval: Json, as_json: bool) -> None:
    if as_json:
        show_json(approval)
        return
    show(f"{approval['name']}: {approval['state']}\n\n{approval['target']}\n")
    facts = {
        **{f"  {name}": value for name, value in (approval["details"] or {}).items()},
        "Labels": ", ".join(f"{name}={value}" for name, value in approval["labels"].items()),
        "Note": approval["note"],
        "Started by": approval["started_by"],
        "Approvers": ", ".join(approval["approvers"]),
        "Excluded": ", ".join(approval["excluded"]),
        "Escalates": "; ".join(f"to {', '.join(each['to'])} at {each['at']}" for each in approval["escalations"]),
        "Why you": approval["why_you"],
        "Quorum": approval["quorum"] > 1 and approval["quorum"],
        "Form": ", ".join(field["name"] for field in approval["fields"]),
        "Files": ", ".join(file["path"] for file in approval["files"]),
        "Digest": approval["digest"],
        "Expires": approval["state"] == "Pending" and approval["expires_at"],
    }
    for label, value in facts.items():
        if value:
            show(f"{label}: {value}")
    for vote in approval["votes"]:
        show(
            f"{vote['by']} chose to {vote['decision'].replace('_', ' ')}"
            + (f" for {vote['on_behalf_of']}" if vote["on_behalf_of"] else "")
            + (" (lapsed)" if vote["lapsed"] else "")
            + (f": {vote['comment']}" if vote["comment"] else ".")
        )
