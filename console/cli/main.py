"""The `sayso` command. Commands import Django and httpx only when they run, so that `validate` starts at once."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from console.cli.export import compile, graph, schema
from console.cli.hosting import admin, audit
from console.cli.hosting.doctor import doctor
from console.cli.hosting.serve import serve
from console.cli.hosting.worker import worker
from console.cli.rehearse import rehearse
from console.cli.remote import approvals, executions, flows, triggers
from console.cli.run import run
from console.cli.terminal import say
from console.cli.validate import validate
from console.environment import SettingError
from flows.base.errors import ActionError, CommandError

_LOCAL, _HOSTING, _REMOTE = "With no server", "On the server's machine", "Against a server"
_SETTINGS = "Set SAYSO_TOKEN to an API token. SAYSO_URL and SAYSO_WORKSPACE say where to go."

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False)
for command in (validate, run, rehearse, graph, compile, schema):
    app.command(rich_help_panel=_LOCAL)(command)
for command in (serve, worker, doctor):
    app.command(rich_help_panel=_HOSTING)(command)
for group in (admin, audit):
    app.add_typer(group.app, rich_help_panel=_HOSTING)
app.command(rich_help_panel=_REMOTE, epilog=_SETTINGS)(flows.apply)
for group in (flows, triggers, executions, approvals):
    app.add_typer(group.app, rich_help_panel=_REMOTE, epilog=_SETTINGS)


@app.callback(invoke_without_command=True)
def _sayso(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Run flows of AI agents, programs and human approvals."""
    if version:
        from importlib import metadata

        typer.echo(f"sayso {metadata.version('sayso')}")
        raise typer.Exit


def main() -> None:
    # Reading a flow makes thousands of objects that live on. At the default of 700, they are searched again and again.
    gc.set_threshold(10_000)
    # Python would search them all once more on its way out, which takes a third of a short command's time.
    atexit.register(gc.freeze)
    try:
        app()
    except (CommandError, ActionError, SettingError) as error:
        say(f"error: {error}", "red")
        sys.exit(2)
    except OSError as error:
        # Even asking whether a path exists fails if its name is too long or its folder is closed.
        if error.filename is None:
            raise
        say(f"error: Cannot use {error.filename}: {error.strerror}.", "red")
        sys.exit(2)
