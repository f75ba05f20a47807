"""`sayso runner`: running a workspace's steps on a machine that shares nothing with the server."""

import signal
import time
from pathlib import Path
from typing import Annotated

import typer

from console import environment
from console.cli.hosting.lifecycle import announce, drain
from console.cli.hosting.opening import take_over
from console.cli.imports import leaving_out
from console.cli.terminal import collect_signals
from flows.base.errors import CommandError
from flows.language.names import SECRET_NAME, SECRET_RULE
from flows.language.text import is_storable

_POLL_SECONDS = 0.2
_WHERE = "An admin makes one under Settings, Runners."

Secrets = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Offer steps this variable as a secret, which the server never sees."),
]


def runner(secret: Secrets = None) -> None:
    """Run a workspace's steps on this machine. Needs SAYSO_URL, and a runner's token in SAYSO_TOKEN."""
    url, token = _address(), environment.secret("SAYSO_TOKEN")
    if not (token and token.isascii() and token.isprintable()):
        raise CommandError(f"Set SAYSO_TOKEN to a runner's token. {_WHERE}")
    own_secrets = _own_secrets(secret or [])

    import logging.config

    from console import settings
    from executions.content.folders import remove_tree
    from executions.worker.programs.cgroups import claim_group
    from executions.worker.programs.job import host_from
    from executions.worker.programs.launch import network_problem
    from executions.worker.programs.limits import raise_open_files_limit

    with leaving_out("httpx._main"):
        from executions.worker.remote.connection import Connection
        from executions.worker.remote.service import Service

    logging.config.dictConfig(settings.LOGGING)
    connection, folder = Connection(url, token), _own_folder(token)
    raise_open_files_limit()
    claim_group()
    host = host_from(settings, folder)
    # A server shows this as a banner.
    if host.sandbox == "auto" and (cause := network_problem(host.network)):
        announce(f"warning: Steps have no network, as {cause}", "yellow")
    service = Service(connection, host, settings.SLOTS, own_secrets)
    signals = collect_signals(signal.SIGINT, signal.SIGTERM)
    with service.running():
        announce(f"Sayso is a runner for {url}, with {settings.SLOTS} slots\nIts data is in {folder}\n")
        while not (signals or service.refusal or connection.is_revoked.wait(_POLL_SECONDS)):
            pass
        for pause in drain(connection.is_revoked.is_set):
            time.sleep(pause)
    if connection.is_revoked.is_set():
        remove_tree(folder)
        raise CommandError(f"{url} does not accept SAYSO_TOKEN: it was revoked, or is not a runner's. {_WHERE}")
    if service.refusal:
        raise CommandError(service.refusal)


def _address() -> str:
    url = environment.origin("SAYSO_URL")
    if not url:
        raise CommandError("Set SAYSO_URL to the server's address, such as https://sayso.example.com.")
    if url.startswith("http:") and not environment.is_loopback(url):
        raise CommandError(
            f"SAYSO_URL is {url}, over which secrets would travel in the clear. Give the server an https:// address."
        )
    return url


def _own_secrets(names: list[str]) -> dict[str, str]:
    from executions.worker.remote.calls import MOST_SECRETS

    if len(names) > MOST_SECRETS:
        raise CommandError(f"A runner can offer at most {MOST_SECRETS} secrets.")
    # What was given is not repeated, in case it is the value.
    if not all(map(SECRET_NAME.fullmatch, names)):
        raise CommandError(f"--secret takes the name of a variable, and not its value. {SECRET_RULE}")
    values = {name: environment.secret(name) for name in names}
    if unset := [name for name, value in values.items() if not (value and is_storable(value))]:
        raise CommandError(f"--secret {unset[0]} needs text in the variable {unset[0]}, or a file in {unset[0]}_FILE.")
    return values


def _own_folder(token: str) -> Path:
    """Each token has its own, so that runners and a server can share a machine with no settings."""
    from executions.content.store import digest_of

    folder = environment.data_dir() / f"runner-{digest_of(token)[-12:]}"
    folder.parent.mkdir(0o700, parents=True, exist_ok=True)
    folder.mkdir(0o700, exist_ok=True)
    take_over(folder, "runner", "Stop it, or make a runner with a token of its own.")
    return folder
