"""`sayso report` and `sayso budget`: where a workspace's time and money go, and how much may."""

import os
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from console.cli.options import JsonFlag
from console.cli.remote.client import Client
from console.cli.remote.filters import TIME_HELP, moment
from console.cli.terminal import Json, say, show, show_json, show_table
from flows.base.errors import CommandError

budget_app = typer.Typer(name="budget", help="Show and set a workspace's monthly budget.", no_args_is_help=True)

_Columns = Mapping[str, Callable[[Json], object]]


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    size, unit = next(
        ((size, unit) for size, unit in ((86_400, "d"), (3600, "h"), (60, "m")) if seconds >= size), (1, "s")
    )
    return f"{seconds / size:.3g}{unit}" if seconds / size < 999 else f"{seconds / size:,.0f}{unit}"


def _cost(usage: Json) -> str:
    if usage["usd"] is None:
        return "unknown"
    return f"${usage['usd']:,.{4 if 0 < usage['usd'] < 1 else 2}f}" + ("+" if usage["unpriced_requests"] else "")


def _fields(*names: str) -> _Columns:
    def cell(name: str) -> Callable[[Json], object]:
        return lambda row: _duration(row[name]) if name.endswith("_seconds") else row[name]

    return {name.removesuffix("_seconds").replace("_", " ").upper(): cell(name) for name in names}


_RUNS: _Columns = {
    **_fields("runs", "succeeded", "failed", "cancelled"),
    "FAILURE RATE": lambda row: "-" if row["failure_rate"] is None else f"{row['failure_rate']:.1%}",
    **_fields("median_seconds", "p95_seconds"),
}
_WAITS = _fields("name", "count", "mean_seconds", "longest_seconds", "total_seconds")
_SPEND: _Columns = {**_fields("name", "requests", "input_tokens", "output_tokens"), "COST": _cost}
_TABLES: dict[str, _Columns] = {
    "flows": {**_fields("flow"), **_RUNS},
    "slowest_steps": _fields("flow", "step", "runs", "mean_seconds", "longest_seconds"),
    "flakiest_steps": _fields("flow", "step", "runs", "failed", "flaky"),
    "waiting_by_approver": _WAITS,
    "waiting_by_group": _WAITS,
    "spend_by_flow": _SPEND,
    "spend_by_agent": _SPEND,
    "spend_by_model": _SPEND,
}


def report(
    flow: Annotated[str | None, typer.Option(metavar="NAME", help="Only this flow.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", parser=moment, help=f"Default: 30 days ago. {TIME_HELP}")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", parser=moment, help="Default: the end of today.")] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print all the tables as one CSV file.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Print runs, failures, durations, waiting times and model spend. TZ says when a day begins."""
    if as_csv and as_json:
        raise CommandError("Choose one of --csv and --json.")
    given = {"flow": flow, "since": since, "until": until, "timezone": _local_zone()}
    query = {name: value for name, value in given.items() if value}
    if as_csv:
        with Client().stream("/insights.csv", params=query) as response:
            typer.echo(response.read(), nl=False)
    elif as_json:
        show_json(Client().get("/insights", **query))
    else:
        _show_report(Client().get("/insights", **query))


def _local_zone() -> str | None:
    linked = str(Path("/etc/localtime").resolve()).partition("zoneinfo/")[2]
    try:
        return ZoneInfo(os.environ.get("TZ", "").removeprefix(":") or linked).key
    except (KeyError, ValueError, OSError):
        return None


def _show_report(found: Json) -> None:
    def local(time: str) -> str:
        return f"{datetime.fromisoformat(time).astimezone(ZoneInfo(found['timezone'])):%Y-%m-%d %H:%M}"

    def table(title: str, columns: _Columns, rows: list[Json]) -> None:
        if rows:
            show(f"\n{title}")
            show_table(list(columns), ([cell(row) for cell in columns.values()] for row in rows))

    show(f"From {local(found['since'])} until {local(found['until'])}, {found['timezone']}")
    in_all = {"WAITED FOR PEOPLE": lambda _: _duration(found["waiting"]["total_seconds"])}
    table("In all", {**_RUNS, **in_all, "COST": lambda _: _cost(found["spend"])}, [found["total"]])
    series = [each for each in found["series"] if each["runs"]]
    table(f"By {found['grain']}", {"FROM": lambda row: local(row["since"]), **_RUNS}, series)
    for name, columns in _TABLES.items():
        table(name.replace("_", " ").capitalize(), columns, found[name])


@budget_app.command("show")
def show_budget(as_json: JsonFlag = False) -> None:
    """Show the budget, and what has been used this month."""
    (show_json if as_json else _show_budget)(Client().get("/budget"))


@budget_app.command("set")
def set_budget(
    usd: Annotated[float | None, typer.Option(metavar="DOLLARS", help="The most to spend in a month.")] = None,
    tokens: Annotated[int | None, typer.Option(metavar="N", help="The most tokens in a month.")] = None,
) -> None:
    """Set either limit, or both. One that you leave out stays as it is."""
    given = {name: limit for name, limit in (("usd", usd), ("tokens", tokens)) if limit is not None}
    if not given:
        raise CommandError("Give --usd, --tokens or both. To have no budget, use `sayso budget remove`.")
    client = Client()
    before = client.get("/budget")
    _show_budget(client.put("/budget", {"usd": before["usd"], "tokens": before["tokens"]} | given))


@budget_app.command("remove")
def remove_budget() -> None:
    """Remove the monthly budget."""
    _show_budget(Client().put("/budget", {}))


def _show_budget(budget: Json) -> None:
    usage = budget["usage"]
    dollars = ("dollars", _cost(usage), _cost(budget | {"unpriced_requests": 0}) if budget["usd"] else "none")
    tokens = ("tokens", usage["input_tokens"] + usage["output_tokens"], budget["tokens"] or "none")
    show_table((budget["month"][:7], "USED", "LIMIT"), (dollars, tokens))
    if budget["warning"]:
        say(budget["warning"], "yellow")
