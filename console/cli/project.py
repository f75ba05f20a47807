"""The project that a TOML flow is part of, and the locators that name flows in it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from flows.base.errors import CommandError
from flows.language.names import VIA_FOLDER
from flows.language.project import ProjectError, ProjectFolder

if TYPE_CHECKING:
    from flows.language.toml_format.reader import Compilation


def find_project(chosen: Path | None) -> Path:
    if chosen is None:
        here = Path.cwd()
        return next((folder for folder in (here, *here.parents) if (folder / VIA_FOLDER).is_dir()), here)
    if not chosen.is_dir():
        raise CommandError(f"--project takes a folder, and {chosen} is not one.")
    return chosen.resolve()


def path_in(project: Path, written: str) -> str:
    """Make a path relative to the project. No symlink is resolved, so that none is hidden."""
    path = os.path.relpath(written, project)
    if path.split("/")[0] == "..":
        raise CommandError(f"{written} is outside the project {project}. Move it in, or name another with --project.")
    return path


def read_locator(project: Path, locator: str) -> "Compilation":
    """At a terminal, a path that cannot be mistaken for `package/name` needs no `./`."""
    # Imported here, so that commands on YAML files do not wait for it.
    from flows.language.toml_format.locators import NAMESPACED
    from flows.language.toml_format.reader import read_project

    is_namespaced = bool(NAMESPACED.fullmatch(locator))
    from_root = locator if is_namespaced else f"./{path_in(project, locator or '.')}"
    try:
        return read_project(ProjectFolder(project), from_root)
    except ProjectError as error:
        raise CommandError(f"{error}{_hint(locator, is_namespaced)}") from error


def _hint(locator: str, is_namespaced: bool) -> str:
    if Path(f"{locator}.yaml").is_file():
        return f" For the YAML file, write {locator}.yaml."
    if is_namespaced and Path(locator).is_dir():
        return f" For the folder of that name, write ./{locator}."
    return ""
