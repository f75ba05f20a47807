"""The options with which `sayso ask`, `sayso hook` and `sayso mcp` say who decides, and how a signal stops them."""

import signal
import sys
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NoReturn

import typer

from console.cli.options import named_values, with_options
from flows.base.errors import CommandError
from sayso_client import Terms

_Approvers = Annotated[
    list[str] | None,
    typer.Option("--approver", metavar="WHO", help="user:NAME, group:NAME or role:NAME. Repeatable. Default: editors."),
]
_Exclude = Annotated[list[str] | None, typer.Option(metavar="WHO", help="Someone who may not approve. Repeatable.")]
_Escalate = Annotated[
    list[str] | None,
    typer.Option(metavar="SECONDS=WHO,…", help="Adds approvers after a time, as in 600=group:sre. Repeatable."),
]
_Quorum = Annotated[int | None, typer.Option(min=1, metavar="N", help="How many people must approve. Default: 1.")]
_Wait = Annotated[
    int | None, typer.Option("--wait-seconds", "--wait", min=1, metavar="N", help="Seconds until the request expires.")
]
_Labels = Annotated[
    list[str] | None, typer.Option("--label", metavar="NAME=VALUE", help="Shown with the request. Repeatable.")
]

STOPPING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def _terms(
    approvers: _Approvers = None,
    exclude: _Exclude = None,
    escalate: _Escalate = None,
    quorum: _Quorum = None,
    wait_seconds: _Wait = None,
    labels: _Labels = None,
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


with_terms = with_options("terms", _terms)


def as_options(terms: Terms) -> list[str]:
    """The options that give these terms."""
    levels: Sequence[Mapping[str, Any]] = terms.get("escalate", ())
    return [
        *(f"--approver={who}" for who in terms.get("approvers", ())),
        *(f"--exclude={who}" for who in terms.get("exclude", ())),
        *(f"--escalate={level['after_seconds']}={','.join(level['to'])}" for level in levels),
        *(f"--label={name}={value}" for name, value in terms["labels"].items()),
        *([f"--quorum={terms['quorum']}"] if "quorum" in terms else []),
        f"--wait-seconds={terms['wait_seconds']}",
    ]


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
