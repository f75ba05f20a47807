"""The options by which commands choose executions."""

import re
from datetime import datetime, timedelta
from typing import Annotated, Any

import typer

from console.cli.options import with_options
from console.cli.terminal import Json
from executions.engine.states import State

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
TIME_HELP = "Such as 2h or 7d for that long ago, or 2026-03-01T09:00. It is local time, unless it has a zone."


def moment(text: str) -> str:
    """The time in the form that the API takes."""
    try:
        if ago := re.fullmatch(r"(\d+)([smhdw])", text):
            return (datetime.now().astimezone() - timedelta(**{_UNITS[ago[2]]: int(ago[1])})).isoformat()
        return datetime.fromisoformat(text).astimezone().isoformat()
    except (ValueError, OverflowError):
        raise typer.BadParameter(
            f"{text[:40]!r} is no time. Write it as 2h, 7d, 2026-03-01 or 2026-03-01T09:00."
        ) from None


def _not_empty(given: str | None) -> str | None:
    """A shell variable that is not set must not widen a filter."""
    if given is not None and not given.strip():
        raise typer.BadParameter("It is empty. Give it a value, or leave it out.")
    return given


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, callback=_not_empty)


def _filter(
    q: Annotated[
        str | None, _option("WORDS", "With these words in its name, inputs, keys or reason.", "--search")
    ] = None,
    flow: Annotated[str | None, _option("NAME", "Of this flow.")] = None,
    state: Annotated[State | None, typer.Option(case_sensitive=False, help="In this state.")] = None,
    input: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="With this input. Repeatable.")] = None,
    label: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="With this label. Repeatable.")] = None,
    started_by: Annotated[str | None, _option("USERNAME", "Started by this account.")] = None,
    trigger: Annotated[str | None, _option("NAME", "schedule, webhook, manual, or a webhook's name.")] = None,
    failed_step: Annotated[str | None, _option("STEP", "In which this step is Failed now.")] = None,
    ran_step: Annotated[str | None, _option("STEP", "In which this step ran.")] = None,
    flaky_step: Annotated[str | None, _option("STEP", "In which this step failed, and later succeeded.")] = None,
    waited_for: Annotated[str | None, _option("APPROVER", "That waited for user:NAME, group:NAME or a role.")] = None,
    agent: Annotated[str | None, _option("NAME", "In which this model agent ran.")] = None,
    model: Annotated[str | None, _option("PROVIDER/MODEL", "In which this model was asked.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", parser=moment, help=f"Started since this time. {TIME_HELP}")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", parser=moment, help="Started before this time.")] = None,
) -> Json:
    """The options that are set. Each parameter has the name that the API gives it."""
    return {name: value for name, value in locals().items() if value}


with_filter = with_options("wanted", _filter)
