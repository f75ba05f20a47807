"""`sayso admin`: works on the data folder itself, also while a server runs on it."""

import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from console.cli.client import DEFAULT_URL
from console.cli.data_folder import open_data_folder
from console.cli.terminal import say, show
from flows.workspaces.roles import Role

if TYPE_CHECKING:
    from flows.workspaces.models import User

app = typer.Typer(name="admin", help="Manage accounts, directly in the data folder.", no_args_is_help=True)

Username = Annotated[str, typer.Argument(metavar="NAME", help="The account's name.")]


@app.command()
def add_user(
    name: Username,
    role: Annotated[Role, typer.Option(case_sensitive=False, help="The role in the workspace.")],
    workspace: Annotated[str, typer.Option(help="Made if it does not exist.")] = "default",
    password_stdin: Annotated[bool, typer.Option("--password-stdin", help="Read a password from stdin.")] = False,
) -> None:
    """Make an account, or give one a role in a workspace."""
    password = sys.stdin.readline().rstrip("\r\n") if password_stdin else None
    _open()
    from flows.workspaces import accounts

    user = accounts.add_user(name, workspace, role, password).user
    say(f"'{name}' has the {role} role in '{workspace}'.")
    if not user.has_usable_password():
        _show_password_link(user)


@app.command()
def token(name: Username) -> None:
    """Print a new API token that acts as this account."""
    _open()
    from flows.workspaces.accounts import find_user
    from flows.workspaces.tokens import issue_token

    show(issue_token(find_user(name), "command line")[1])


@app.command()
def reset_password(name: Username) -> None:
    """Print a one-time link for setting this account's password."""
    _open()
    from flows.workspaces.accounts import find_user

    _show_password_link(find_user(name))


def _open() -> None:
    open_data_folder(runs_steps=False)
    from flows.workspaces.accounts import ensure_owner

    ensure_owner()


def _show_password_link(user: "User") -> None:
    from django.conf import settings

    from flows.workspaces.accounts import password_link

    say("This link sets the password. It works once, within a day:")
    show(password_link(user, settings.PUBLIC_URL or os.environ.get("SAYSO_URL", DEFAULT_URL).rstrip("/")))
