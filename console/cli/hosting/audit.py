"""`sayso audit`: works on the data folder itself, also while a server runs on it."""

import re
from typing import Annotated

import typer

from console.cli.hosting.opening import open_data_folder
from console.cli.terminal import say, show
from flows.base.errors import CommandError

app = typer.Typer(name="audit", help="Check the audit log, directly in the data folder.", no_args_is_help=True)

_HEAD = re.compile(r"([1-9][0-9]{0,17}):([0-9a-f]{64})")


@app.command()
def verify(
    head: Annotated[
        str | None,
        typer.Option(metavar="NUMBER:DIGEST", help="The head from an earlier check, which the log must still hold."),
    ] = None,
) -> None:
    """Check that no entry was altered, removed or inserted.

    Prints the log's head, which is the number and digest of its last entry. Keep that on another machine.
    """
    kept = _HEAD.fullmatch(head.strip()) if head else None
    if head is not None and kept is None:
        raise CommandError("--head takes NUMBER:DIGEST, as this command prints it.")
    open_data_folder(runs_steps=False)
    from flows.workspaces import audit

    try:
        found = audit.verify(audit.Head(int(kept[1]), kept[2]) if kept else None)
    except audit.BrokenChainError as error:
        say(f"The audit log is broken. {error}", "red")
        raise typer.Exit(1) from None
    if not found.number:
        raise CommandError("The audit log is empty. Is SAYSO_DATA_DIR the server's data folder?")
    say(f"Entries up to {found.number} are intact. Keep this head somewhere else, to check against with --head:")
    show(str(found))
