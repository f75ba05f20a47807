"""The commands of `sayso`. Only the one that is named is loaded, and it imports Django or httpx only when it runs."""

import sys
from copy import copy
from importlib import import_module
from typing import Annotated

import typer

from console.cli.terminal import say
from flows.base.errors import ActionError, CommandError, SettingError
from sayso_client import SaysoError

_LOCAL, _HOSTING, _REMOTE = "With no server", "On the server's machine", "Against a server"
_SETTINGS = "`sayso login` says where to go, and with which token. So do SAYSO_URL, SAYSO_WORKSPACE and SAYSO_TOKEN."

# Each command or group of commands, with its panel in the help and its place in this package.
_COMMANDS = {
    "validate": (_LOCAL, "validate:validate"),
    "run": (_LOCAL, "run:run"),
    "rehearse": (_LOCAL, "rehearse:rehearse"),
    "graph": (_LOCAL, "export:graph"),
    "compile": (_LOCAL, "export:compile"),
    "schema": (_LOCAL, "export:schema"),
    "serve": (_HOSTING, "hosting.serve:serve"),
    "worker": (_HOSTING, "hosting.worker:worker"),
    "doctor": (_HOSTING, "hosting.doctor:doctor"),
    "admin": (_HOSTING, "hosting.admin:app"),
    "audit": (_HOSTING, "hosting.audit:app"),
    "runner": (_REMOTE, "hosting.runner:runner"),
    "login": (_REMOTE, "asking.login:login"),
    "logout": (_REMOTE, "asking.login:logout"),
    "ask": (_REMOTE, "asking.ask:ask"),
    "hook": (_REMOTE, "asking.hook:app"),
    "mcp": (_REMOTE, "asking.mcp:mcp"),
    "apply": (_REMOTE, "remote.applying:apply"),
    "flows": (_REMOTE, "remote.flows:app"),
    "triggers": (_REMOTE, "remote.triggers:app"),
    "secrets": (_REMOTE, "remote.values:secrets_app"),
    "vars": (_REMOTE, "remote.values:vars_app"),
    "runners": (_REMOTE, "remote.runners:app"),
    "executions": (_REMOTE, "remote.executions:app"),
    "events": (_REMOTE, "remote.events:app"),
    "groups": (_REMOTE, "remote.people:groups_app"),
    "cover": (_REMOTE, "remote.people:cover_app"),
    "approvals": (_REMOTE, "remote.approvals:app"),
    "channels": (_REMOTE, "remote.channels:app"),
    "report": (_REMOTE, "remote.insights:report"),
    "budget": (_REMOTE, "remote.insights:budget_app"),
    "messages": (_REMOTE, "remote.messages:app"),
}


def build_app(first_argument: str = "", second_argument: str = "") -> typer.Typer:
    """The app with only the command of this name. If there is none, it has them all, for the help or a suggestion."""
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False)
    app.callback(invoke_without_command=True)(_sayso)
    for name in [first_argument] if first_argument in _COMMANDS else _COMMANDS:
        panel, place = _COMMANDS[name]
        module, _, attribute = place.partition(":")
        command = getattr(import_module(f"console.cli.{module}"), attribute)
        epilog = _SETTINGS if panel == _REMOTE and name != "runner" else None
        if isinstance(command, typer.Typer):
            group = _narrowed(command, second_argument) if name == first_argument else command
            app.add_typer(group, rich_help_panel=panel, epilog=epilog)
        else:
            app.command(rich_help_panel=panel, epilog=epilog)(command)
    return app


def _narrowed(group: typer.Typer, name: str) -> typer.Typer:
    """The group with only the command of this name, if it has one. Typer would build the options of them all."""
    for command in group.registered_commands:
        if command.callback and name == (command.name or typer.main.get_command_name(command.callback.__name__)):
            narrowed = copy(group)
            narrowed.registered_commands, narrowed.registered_groups = [command], []
            return narrowed
    return group


def _sayso(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Run flows of AI agents, programs and human approvals."""
    if version:
        from importlib import metadata

        typer.echo(f"sayso {metadata.version('sayso')}")
        raise typer.Exit


def run() -> None:
    try:
        build_app(*sys.argv[1:3])()
    except (CommandError, ActionError, SettingError, SaysoError) as error:
        say(f"error: {error}", "red")
        sys.exit(2)
    except OSError as error:
        # Even asking whether a path exists fails if its name is too long or its folder is closed.
        if error.filename is None:
            raise
        say(f"error: Cannot use {error.filename}: {error.strerror}.", "red")
        sys.exit(2)
