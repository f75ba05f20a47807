"""The `sayso` command. Commands import Django and httpx only when they run, so that `validate` starts at once."""

import gc
import sys
from typing import Annotated

import typer

from console.cli import admin, approvals, audit, executions, flows
from console.cli.compile import compile
from console.cli.doctor import doctor
from console.cli.errors import CommandError
from console.cli.graph import graph
from console.cli.rehearse import rehearse
from console.cli.run import run
from console.cli.schema import schema
from console.cli.serve import serve
from console.cli.terminal import say
from console.cli.validate import validate
from console.cli.worker import worker
from console.environment import SettingError
from flows.workspaces.errors import ActionError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False)
for command in (serve, worker, doctor, validate, compile, rehearse, run, flows.apply, graph, schema):
    app.command()(command)
for group in (flows, executions, approvals, admin, audit):
    app.add_typer(group.app)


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
    try:
        app()
    except (CommandError, ActionError, SettingError) as error:
        say(f"error: {error}", "red")
        sys.exit(2)
