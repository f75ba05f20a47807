"""`sayso login` and `sayso logout`."""

import sys
from typing import Annotated

import typer

from console.cli.options import piped_line
from console.cli.remote.client import Client
from console.cli.terminal import say
from flows.base.errors import CommandError
from sayso_client import RefusedError
from sayso_client.login import DEFAULT_URL, login_file, setting, store_login


def login(
    url: Annotated[str, typer.Argument(help="The server's address. Default: SAYSO_URL, or this machine.")] = "",
    workspace: Annotated[str, typer.Option(metavar="NAME", help="Default: SAYSO_WORKSPACE, or default.")] = "",
) -> None:
    """Store a server's address and a token, for the commands and the Python client.

    It asks for the token, or reads it from standard input or SAYSO_TOKEN.
    """
    url = url or setting("SAYSO_URL") or DEFAULT_URL
    given = typer.prompt("Token", hide_input=True, err=True) if sys.stdin.isatty() else piped_line()
    if not (token := given.strip() or setting("SAYSO_TOKEN")):
        raise CommandError("No token was given. Make one in Settings, or with `sayso admin token NAME --scope ask`.")
    client = Client(url, token, workspace or setting("SAYSO_WORKSPACE") or "default")
    try:
        client.get("/inbox")
        powers = "The token can do all that you can. For an agent, make one that can only ask."
    except RefusedError as error:
        if error.status != 403:
            raise
        powers = str(error)
    store_login(client.login)
    say(f"Logged in to '{client.login.workspace}' at {client.login.url}. {powers}\nStored in {login_file()}.")


def logout() -> None:
    """Forget what `sayso login` stored. The token itself works until it is revoked."""
    login_file().unlink(missing_ok=True)
    say("Logged out.")
