"""Sending a server the files and directories that a start takes."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from console.cli.assets import Asset, directory_asset, members_of, read_assets
from console.cli.project import find_project
from console.cli.remote.client import Client
from console.cli.terminal import Json
from executions.content.archives import MAX_UPLOAD_BYTES
from executions.content.members import ContentError, TreeMember, check_members, lone_file, moved_to, scan
from executions.content.store import write_pack
from flows.base.errors import CommandError
from flows.language.contract import AssetInput
from flows.language.plan import Plan


def upload_inputs(client: Client, flow: Json, chosen: Path | None, options: list[str] | None) -> dict[str, str | Json]:
    """Upload input files. All are checked against what the flow declares before any is sent."""
    project = find_project(chosen)
    plan = Plan(name=flow["metadata"]["name"], steps=(), assets=tuple(AssetInput(**each) for each in flow["assets"]))
    return {key: _as_input(client, project, asset) for key, asset in read_assets(plan, project, options).items()}


def upload_worktree(client: Client, folder: Path) -> Json:
    """Upload the files that git does not ignore, and the repository itself, so that steps can commit."""
    if not folder.is_dir():
        raise CommandError(f"--worktree takes a folder, and {folder} is not one.")
    root = folder.resolve()
    repository = moved_to(".git", scan(root, ".git")) if (root / ".git").is_dir() else []
    return _upload(client, root.name, [*members_of(root, directory_asset(root)), *repository])


def _as_input(client: Client, project: Path, asset: Asset) -> str | Json:
    if asset.kind == "text":
        return asset.value
    return _upload(client, (project / asset.value).name, members_of(project, asset))


def _upload(client: Client, name: str, found: Iterable[TreeMember]) -> Json:
    try:
        members = check_members(found)
        if sum(member.size for member in members) > MAX_UPLOAD_BYTES:
            raise CommandError(f"Cannot upload {name}. An upload may hold {MAX_UPLOAD_BYTES // 1024**3} GiB.")
        file = lone_file(members)
        with file.open() if file else tempfile.TemporaryFile() as body:
            if not file:
                write_pack(members, body)
                body.seek(0)
            return {"upload": client.upload(body, kind="file" if file else "directory", name=name)["upload"]}
    except ContentError as error:
        raise CommandError(f"Cannot upload {name}. {error}") from error
    except OSError as error:
        raise CommandError(f"Cannot upload {name}: {error.strerror} ({error.filename}).") from error
