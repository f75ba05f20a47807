"""The options with which `sayso ask`, `sayso hook` and `sayso mcp` say who decides, and how a signal stops them."""

import signal
import sys
from typing import Annotated, NoReturn

import typer

from console.cli.options import named_values
from flows.base.errors import CommandError
from sayso_client import Terms

Approvers = Annotated[
    list[str] | None,
    typer.Option("--approver", metavar="WHO", help="user:NAME, group:NAME or role:NAME. Repeatable. Default: editors."),
]
Exclude = Annotated[list[str] | None, typer.Option(metavar="WHO", help="Someone who may not approve. Repeatable.")]
Escalate = Annotated[
    list[str] | None,
    typer.Option(metavar="SECONDS=WHO,…", help="Adds approvers after a time, as in 600=group:sre. Repeatable."),
]
Quorum = Annotated[int | None, typer.Option(min=1, metavar="N", help="How many people must approve. Default: 1.")]
Wait = Annotated[
    int | None, typer.Option("--wait-seconds", "--wait", min=1, metavar="N", help="Seconds until the request expires.")
]
Labels = Annotated[
    list[str] | None, typer.Option("--label", metavar="NAME=VALUE", help="Shown with the request. Repeatable.")
]

STOPPING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def terms_from(
    approvers: Approvers, exclude: Exclude, escalate: Escalate, quorum: Quorum, wait_seconds: Wait, labels: Labels
) -> Terms:
    terms = Terms(labels=named_values("--label", labels))
    if approvers:
        terms["approvers"] = approvers
    if exclude:
        terms["exclude"] = exclude
    if escalate:
        terms["escalate"] = list(map(_escalation, escalate))
    if quorum:
        terms["quorum"] = quorum
    if wait_seconds:
        terms["wait_seconds"] = wait_seconds
    return terms


def _escalation(text: str) -> dict[str, object]:
    seconds, _, approvers = text.partition("=")
    if not (seconds.isdecimal() and len(seconds) < 10 and approvers):
        raise CommandError(f"--escalate takes seconds and approvers, as in 600=group:sre, and got {text[:64]!r}.")
    return {"after_seconds": int(seconds), "to": [each.strip() for each in approvers.split(",")]}


def exit_on_signals() -> None:
    """Leave by an exception, so that an open request is withdrawn on the way out."""

    def leave(number: int, _frame: object) -> NoReturn:
        sys.exit(128 + number)

    # Under `nohup` a hangup is ignored, and stays so.
    for number in (each for each in STOPPING_SIGNALS if signal.getsignal(each) != signal.SIG_IGN):
        signal.signal(number, leave)
