"""`sayso ask`: a question from a script, and optionally a command that runs on a yes."""

import os
import shlex
import shutil
import signal
import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from console.cli.asking.terms import exit_on_signals, with_terms
from console.cli.options import JsonFlag, named_values
from console.cli.remote.client import Client
from console.cli.terminal import say, show, show_json
from flows.base.errors import CommandError
from sayso_client import Answer, Terms

_USAGE = 'Put the question in quotes, and a command after `--`: sayso ask "Deploy?" -- ./deploy.sh'


@with_terms
def ask(
    words: Annotated[list[str], typer.Argument(metavar="QUESTION [-- COMMAND…]", show_default=False)],
    details: Annotated[
        list[str] | None, typer.Option("--detail", "-d", metavar="NAME=VALUE", help="A fact to show. Repeatable.")
    ] = None,
    files: Annotated[
        list[Path] | None, typer.Option("--file", "-f", metavar="PATH", help="A file to show. Repeatable.")
    ] = None,
    fields: Annotated[
        list[str] | None,
        typer.Option(
            "--field", metavar="NAME[=A,B]", help="A value that the approver must give or choose. Repeatable."
        ),
    ] = None,
    *,
    terms: Terms,
    key: Annotated[str, typer.Option(metavar="TEXT", help="Asking again with it gives the same request.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Ask a person, and wait. Exits with 0 if approved, 1 if denied or expired, and 2 if it could not ask.

    A command after `--` is shown in the request, and runs on a yes.
    """
    question, command = _question_and_command(words)
    contents = {path: _read(path) for path in files or ()}
    terms["details"] = _with_command(named_values("--detail", details), command)
    terms["files"] = {name: contents[path] for name, path in _names_of(list(contents)).items()}
    terms["fields"], terms["key"] = list(map(_field, fields or ())), key
    if command and key:
        raise CommandError("With --key, one yes could run the command many times. Leave out one of the two.")

    exit_on_signals()
    answer = Client().ask(question, on_open=lambda opened: say(f"Waiting for a decision: {opened.url}"), **terms)
    _report(answer, as_json, is_output_free=not command)
    if not answer:
        raise typer.Exit(1)
    if changed := next((path for path, content in contents.items() if _read(path) != content), None):
        raise CommandError(f"{changed} has changed since it was shown, so the approval does not hold. Ask again.")
    if command:
        _become(command)


def _question_and_command(words: list[str]) -> tuple[str, list[str]]:
    # The parser drops `--`, and nothing may be taken for a command that was not marked as one.
    command = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    before = words[: len(words) - len(command)]
    if len(before) > 1 or words != before + command:
        raise CommandError(_USAGE)
    if command and not shutil.which(command[0]):
        raise CommandError(f"There is no program {command[0]!r} to run. For shell text, write: -- sh -c 'TEXT'")
    return before[0] if before else "Run this command?", command


def _with_command(details: dict[str, str], command: list[str]) -> dict[str, str]:
    own = {"command": shlex.join(command), "directory": str(Path.cwd())} if command else {}
    if taken := own.keys() & details.keys():
        raise CommandError(f"The detail `{min(taken)}` describes the command that will run. Give yours another name.")
    return own | details


def _read(path: Path) -> bytes:
    # It loads much of the language, which a question with no files need not wait for.
    from flows.language.json_values import MAX_ASKED_FILE_BYTES

    if path.exists() and not path.is_file():
        raise CommandError(f"{path} is not a regular file. Save what is to be shown in one.")
    with path.open("rb") as file:
        content = file.read(MAX_ASKED_FILE_BYTES + 1)
    if len(content) > MAX_ASKED_FILE_BYTES:
        raise CommandError(f"{path} is over the limit of {MAX_ASKED_FILE_BYTES >> 20} MiB. Show a checksum of it.")
    return content


def _names_of(paths: list[Path]) -> dict[str, Path]:
    """Each file's name, with as many folders as tell it from the others."""
    whole = [Path(os.path.normpath(path.absolute())) for path in paths]
    top = os.path.commonpath([path.parent for path in whole]) if whole else ""
    return {full.relative_to(top).as_posix(): path for full, path in zip(whole, paths, strict=True)}


def _field(text: str) -> dict[str, object]:
    name, _, choices = text.partition("=")
    listed = {"choices": [each.strip() for each in choices.split(",")]} if choices else {}
    return {"name": name, "required": True, **listed}


def _report(answer: Answer, as_json: bool, *, is_output_free: bool) -> None:
    say(answer.reason, "green" if answer else "red")
    if as_json:
        show_json(answer.data)
        return
    for name, value in answer.fields.items():
        (show if is_output_free else say)(f"{name}={value}")


def _become(command: list[str]) -> NoReturn:
    # Python ignores these, and a program that it becomes would too.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        raise CommandError(f"{command[0]} was approved, but cannot be run: {error.strerror}.") from None
