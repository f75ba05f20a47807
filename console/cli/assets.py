"""The `--input` of a TOML flow: text, or a file or directory of the project."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

from console.cli.options import named_values
from console.cli.project import path_in
from console.cli.sources import git, is_in_work_tree
from executions.content.members import TreeMember, pick
from flows.base.errors import CommandError
from flows.definitions.inputs import check_assets
from flows.language.contract import AssetKind
from flows.language.plan import Plan
from flows.language.project import ProjectError, ProjectFolder, unreadable
from flows.language.text import is_storable
from flows.language.wording import quoted


@dataclass(frozen=True, slots=True)
class Asset:
    kind: AssetKind
    # The text itself, or the path in the project.
    value: str
    # The regular files that a directory stands for, in order, as paths inside it.
    files: tuple[str, ...] = ()


def read_assets(plan: Plan, project: Path, options: list[str] | None) -> dict[str, Asset]:
    """Read an asset for each input that the flow declares, in the flow's order."""
    given = {key: _split(key, text) for key, text in named_values("--input", options).items()}
    check_assets(plan, {key: kind for key, (kind, _) in given.items()})
    folder, assets = ProjectFolder(project), {}
    for declared in plan.assets:
        try:
            assets[declared.key] = _asset(folder, *given[declared.key])
        except ProjectError as error:
            raise CommandError(f"--input {declared.key}: {error}") from error
    return assets


def directory_asset(folder: Path) -> Asset:
    """Take a whole folder as an asset, treating it as a project of its own."""
    try:
        return Asset("directory", ".", tuple(sorted(_files_in(ProjectFolder(folder), "."))))
    except ProjectError as error:
        raise CommandError(f"In {folder}: {error}") from error


def members_of(project: Path, asset: Asset) -> Iterator[TreeMember]:
    return pick(project, asset.value, asset.files)


def _split(key: str, text: str) -> tuple[AssetKind, str]:
    kind, colon, value = text.partition(":")
    if not colon or kind not in get_args(AssetKind):
        raise CommandError(f"--input {key} must say what it is: {key}=text:…, {key}=file:… or {key}=directory:…")
    if not is_storable(value):
        raise CommandError(f"--input {key} is not UTF-8 text.")
    return cast(AssetKind, kind), value


def _asset(project: ProjectFolder, kind: AssetKind, value: str) -> Asset:
    if kind == "text":
        return Asset(kind, value)
    if not value:
        raise ProjectError(f"Name the {kind} after the colon.")
    path = path_in(project.path, value)
    mode = project.mode_of(path)
    if mode is None:
        raise ProjectError(f"There is no {kind} {quoted(value)}.")
    if stat.S_ISDIR(mode) != (kind == "directory"):
        raise ProjectError(f"{quoted(value)} is not a {kind}.")
    if kind == "file":
        return Asset(kind, path)
    return Asset(kind, path, tuple(sorted(os.path.relpath(file, path) for file in _files_in(project, path))))


def _files_in(project: ProjectFolder, top: str) -> Iterator[str]:
    """git lists a submodule or a nested repository as one entry, so its files are listed separately."""
    folders = [top]
    while folders:
        folder = folders.pop()
        for name in _names_in(project, folder):
            path = os.path.normpath(f"{folder}/{name}")
            mode = project.mode_of(path)
            # git also lists what has been deleted since it was added, and an empty submodule as `./`.
            if mode is None or path == folder:
                continue
            if stat.S_ISDIR(mode):
                folders.append(path)
            else:
                yield path


def _names_in(project: ProjectFolder, path: str) -> set[str]:
    folder = project.path / path
    try:
        if is_in_work_tree(folder):
            return _not_ignored(folder, path)
        return {entry.name for entry in folder.iterdir()}
    except OSError as error:
        raise unreadable(path, error) from error


def _not_ignored(folder: Path, path: str) -> set[str]:
    listing = git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    if listing.returncode:
        raise ProjectError(f"git cannot list {quoted(path)}: {os.fsdecode(listing.stderr).strip()}")
    if not listing.stdout and git(folder, "check-ignore", "--quiet", ".").returncode == 0:
        raise ProjectError(f"git ignores {quoted(path)}, so it would be empty. Name a directory that is not ignored.")
    return set(filter(None, os.fsdecode(listing.stdout).split("\0")))
