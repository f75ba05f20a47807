"""The files that a folder stands for on the command line, and asking git which it ignores."""

import os
import subprocess
from collections import deque
from pathlib import Path

from console.cli.errors import CommandError


def files_below(top: Path) -> list[Path]:
    """All but hidden ones, and those in folders that git ignores. A project's `.via/` is read, without its `runs/`."""
    # Whoever names an ignored folder means all of it.
    asks_git = (top / ".git").exists() or not _ignored(top, ["."])
    files, folders, seen = [], deque([top]), {top.resolve()}
    while folders:
        folder = folders.popleft()
        entries = sorted(entry for entry in folder.iterdir() if not _is_hidden(entry))
        files += [entry for entry in entries if entry.is_file()]
        inner = [entry for entry in entries if entry.is_dir()]
        ignored = _ignored(folder, [f"./{each.name}" for each in inner]) if asks_git else set()
        for each in inner:
            # A link may lead in a circle.
            if f"./{each.name}" not in ignored and each.resolve() not in seen:
                seen.add(each.resolve())
                folders.append(each)
    return sorted(files)


def is_in_work_tree(folder: Path) -> bool:
    return any((above / ".git").exists() for above in (folder, *folder.parents))


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    # A step of an earlier run may have edited the repository's settings, and this one names a program to start.
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(folder), *arguments]
    try:
        return subprocess.run(command, input=stdin, capture_output=True, check=False)
    except FileNotFoundError as error:
        raise CommandError("Only git can tell which files of a git work tree are ignored. Install it.") from error


def _is_hidden(path: Path) -> bool:
    return (path.name.startswith(".") and path.name != ".via") or path.parts[-2:] == (".via", "runs")


def _ignored(folder: Path, names: list[str]) -> set[str]:
    if not (names and is_in_work_tree(folder.resolve())):
        return set()
    answer = git(folder, "check-ignore", "-z", "--stdin", stdin=os.fsencode("\0".join(names)))
    # It exits with 1 if it ignores none.
    if answer.returncode > 1:
        raise CommandError(f"git cannot tell what it ignores in {folder}: {os.fsdecode(answer.stderr).strip()}")
    return set(filter(None, os.fsdecode(answer.stdout).split("\0")))
