"""`sayso apply`: saving a folder of flows and agents as one change, or describing that for a pull request."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from console.cli.options import JsonFlag, Project
from console.cli.remote.client import Client
from console.cli.terminal import Json, say, show, show_json
from flows.base.errors import CommandError

_WOULD = {"created": "Create", "changed": "Change", "unarchived": "Unarchive", "archived": "Archive"}


def apply(
    files: Annotated[
        list[str],
        typer.Option("--file", "-f", metavar="PATH", help="A file, a folder, a TOML flow or - for stdin. Repeatable."),
    ],
    project: Project = None,
    source: Annotated[
        str, typer.Option(metavar="NAME", help="A name for this repository, which then manages them.")
    ] = "",
    prune: Annotated[
        bool, typer.Option("--prune", help="Archive what --source applied before and no longer has.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Change nothing, and print what would, as Markdown.")
    ] = False,
    as_account: Annotated[
        str, typer.Option("--as", metavar="ACCOUNT", help="With --dry-run: check it as this service account.")
    ] = "",
    commit: Annotated[str | None, typer.Option(metavar="ID", help="Default: git's HEAD.")] = None,
    author: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the author of git's HEAD.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Save flows and agents on a server: all of them, or none."""
    from console.cli.sources import read_all, to_save

    if prune and not source:
        raise CommandError("--prune archives what one source no longer has. Name that with --source.")
    read = list(read_all(files, project))
    on_disk = [file for file in read if file.path.is_file()]
    paths = {id(document): file.path.resolve() for file in on_disk for document in file.reading.documents}
    top, *head = _checkout(list(paths.values()), [name for file in read for name in file.contents])
    documents = []
    for document, content in to_save(read):
        body, path = {} if isinstance(content, str) else content.as_data(), paths.get(id(document))
        if not body.get("entry"):
            body["source"] = document.source
        documents.append(body | {"kind": document.kind, "path": _within(top, path) if path else ""})
    terms = {"origin": source, "prune": prune, "dry_run": dry_run, "as_account": as_account}
    terms |= {"commit": head[0] if commit is None else commit, "author": head[1] if author is None else author}
    answer = Client().post_slowly("/apply", {"documents": documents, **terms})
    if as_json:
        show_json(answer)
    elif dry_run:
        show("\n\n".join(_markdown(answer["changes"])))
    for change in () if dry_run else answer["changes"]:
        if not as_json:
            show(_outcome(change))
        for warning in _cautions(change):
            say(f"warning: {warning}", "yellow")


def _within(top: Path, path: Path) -> str:
    return path.relative_to(top).as_posix() if path.is_relative_to(top) else path.name


def _checkout(paths: list[Path], read: list[str]) -> tuple[Path, str, str]:
    """The top of the repository that holds the first file, and the id and author of its last commit."""
    from console.cli.sources import git, is_in_work_tree

    # Applying works without git.
    with suppress(CommandError):
        if paths and is_in_work_tree(folder := paths[0].parent):
            top = Path(os.fsdecode(git(folder, "rev-parse", "--show-toplevel").stdout).rstrip("\n") or ".")
            log = git(folder, "log", "-1", "--no-show-signature", "--format=%H%n%an <%ae>").stdout.decode(
                errors="replace"
            )
            commit, _, author = log.strip().partition("\n")
            folders = sorted({str(Path(name).resolve().parent) for name in read})
            status = git(folder, "--literal-pathspecs", "status", "--porcelain", "--", *folders)
            is_dirty = commit and (status.stdout or status.returncode)
            return top, f"{commit}-dirty" if is_dirty else commit, author[:300]
    return Path.cwd(), "", ""


def _outcome(change: Json) -> str:
    subject = f"The {change['kind'].lower()} '{change['name']}'"
    if change["action"] == "archived":
        return f"{subject} is archived."
    return f"{subject} is {'unarchived, ' if change['action'] == 'unarchived' else ''}at version {change['version']}."


def _cautions(change: Json) -> list[str]:
    cautions = [*change["warnings"], *change["weakenings"]]
    if number := change["overwrites"]:
        cautions.append(f"This replaces version {number} of '{change['name']}', which did not come from this source.")
    return cautions


def _markdown(changes: list[Json]) -> Iterator[str]:
    """The paragraphs that describe a dry run."""
    made = [change for change in changes if change["action"] != "unchanged"]
    yield f"## Sayso: {len(made) or 'no'} change{'' if len(made) == 1 else 's'}"
    if weakened := [f"`{change['name']}`" for change in made if change["weakenings"]]:
        yield f"**People would be asked less in {', '.join(weakened)}.**"
    for change in made:
        yield f"### {_WOULD[change['action']]} the {change['kind'].lower()} `{change['name']}`"
        if cautions := _cautions(change):
            yield "\n".join(f"- **Warning:** {_inert(each)}" for each in cautions)
        if (backtest := change["backtest"]) and (total := backtest["total"]):
            yield "Backtest of the last {total}: {same} the same, {different} different, {unknown} unknown.".format_map(
                backtest
            )
            if backtest["findings"]:
                yield "\n".join(f"- {each['count']} of {total} {_inert(each['text'])}" for each in backtest["findings"])
        for file in change["diffs"]:
            hunks = "Not text, or too large to compare." if file["diff"] is None else file["diff"]
            diff = f"--- {file['path']}\n+++ {file['path']}\n{hunks}"
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", diff))])
            yield f"{fence}diff\n{diff}\n{fence}"
    if unchanged := len(changes) - len(made):
        yield f"Unchanged: {unchanged}."


def _inert(message: str) -> str:
    """A message as one line of Markdown. It keeps its names in backticks, and nothing else in it is markup."""
    return re.sub(
        r"(`[^`]+`(?!`))|[\\`*_\[\]<>&~|@#!]", lambda found: found[1] or f"\\{found[0]}", " ".join(message.split())
    )
