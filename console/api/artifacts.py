"""Uploads, artifacts and published outputs. Secrets in them are not masked, so they are for editors."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Annotated, cast

from django.http import HttpResponseBase
from ninja import Query, Router

from console.api.auth import EDITORS, VIEWERS, MemberRequest
from console.api.file_responses import as_inert, send_tree
from console.api.files import MAX_LISTED
from console.api.logs import AttemptNumber
from console.schemas.artifacts import Artifact, Entries, Entry, FileChanges, Upload
from console.schemas.base import Page
from executions import models
from executions.actions.access import access_artifact, access_attempt, access_files
from executions.content.comparing import changes
from executions.content.display import display_of
from executions.content.members import TOP, TreeMember, children, found_at, lone_file
from executions.files.artifacts import published_tree
from executions.files.uploads import LIFETIME, save_upload
from flows.base.errors import NotFoundError
from flows.language.contract import ArtifactKind

router = Router(tags=["Artifacts"], auth=EDITORS)

MOST_CHANGES = 100
Inside = Annotated[str, Query(description="A path inside a directory artifact. By default, the artifact itself.")]
_TAKES_BYTES = {
    "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
}


@router.post("/uploads", response=Upload, openapi_extra=_TAKES_BYTES)
def upload(request: MemberRequest, kind: ArtifactKind, name: Annotated[str, Query(max_length=255)] = "") -> Upload:
    """The body is the file itself or, for a directory, a zip, tar or gzipped tar of what is in it.

    The limits are 2 GiB, packed or unpacked, and 100,000 entries. An archive with a link, a device or a path that
    leads outside it is refused with the cause, and nothing is kept.
    """
    saved = save_upload(request.auth.workspace, kind, name, cast(IO[bytes], request))
    expires_at = saved.created_at + LIFETIME
    return Upload(upload=saved.token, kind=kind, name=name, size=saved.size, digest=saved.digest, expires_at=expires_at)


@router.get("/flow-executions/{name}/steps/{path:step}/artifacts", response=Page[Artifact], auth=VIEWERS)
def list_artifacts(request: MemberRequest, name: str, step: str, attempt: AttemptNumber = None) -> Page[Artifact]:
    """What was accepted from an attempt. The execution's own body lists the same for every attempt."""
    found = access_attempt(request.auth, name, step, attempt)
    return Page(items=[Artifact.model_validate(each) for each in found.artifacts.all()] if found else [], next=None)


@router.get("/artifacts/{int:artifact}/entries", response=Entries)
def list_entries(request: MemberRequest, artifact: int, path: Inside = "") -> Entries:
    """What lies directly in a directory artifact, or in a folder of it. A file has no entries."""
    with _opened(access_artifact(request.auth, artifact), path) as members:
        found = children(members)
        return Entries(items=[_entry(each) for each in found[:MAX_LISTED]], has_more=len(found) > MAX_LISTED)


@router.get("/artifacts/{int:artifact}/content")
def view_artifact(request: MemberRequest, artifact: int, path: Inside = "") -> HttpResponseBase:
    """A file as plain text, or as an image if its name says so. It may be huge, so ask for a `Range`."""
    found = access_artifact(request.auth, artifact)
    with _opened(found, path) as members:
        if file := lone_file(members):
            return as_inert(request, file.open(), _name_of(found, path), file.size)
    raise NotFoundError("That is a folder. List its entries, or download it.")


@router.get("/artifacts/{int:artifact}/download")
def download_artifact(request: MemberRequest, artifact: int, path: Inside = "") -> HttpResponseBase:
    """A file as it is, and a folder as a zip."""
    found = access_artifact(request.auth, artifact)
    with _opened(found, path) as members:
        return send_tree(request, members, _name_of(found, path))


@router.get("/artifacts/{int:artifact}/changes", response=FileChanges)
def compare_artifacts(
    request: MemberRequest,
    artifact: int,
    since: Annotated[int, Query(description="The id of the older artifact, such as the same key a round before.")],
) -> FileChanges:
    """What differs between two artifacts, file by file."""
    older, newer = (access_artifact(request.auth, each) for each in (since, artifact))
    with _opened(older) as old, _opened(newer) as new:
        found = changes(old, new, MOST_CHANGES + 1)
    return FileChanges(items=found[:MOST_CHANGES], has_more=len(found) > MOST_CHANGES)


@router.get("/flow-executions/{name}/artifacts.zip")
def download_published(request: MemberRequest, name: str) -> HttpResponseBase:
    """All that the execution published."""
    return get_published(request, name, TOP)


@router.get("/flow-executions/{name}/artifacts/{path:path}")
def get_published(request: MemberRequest, name: str, path: str) -> HttpResponseBase:
    """A published file, or a published folder as a zip. Nothing is published until the execution has succeeded."""
    with published_tree(access_files(request.auth, name)) as everything:
        if members := found_at(path, everything):
            return send_tree(request, members, name if path == TOP else path)
    raise NotFoundError(f"{name} has published nothing at '{path}'.")


@contextmanager
def _opened(artifact: models.Artifact, path: str = "") -> Iterator[list[TreeMember]]:
    with artifact.execution.store.opened(artifact.content) as everything:
        if not (members := found_at(posixpath.normpath(path), everything)):
            raise NotFoundError(f"The artifact holds no '{path}'.")
        yield members


def _name_of(artifact: models.Artifact, path: str) -> str:
    return path or artifact.name or artifact.key or artifact.role


def _entry(member: TreeMember) -> Entry:
    display = display_of(member.path, member) if member.kind == "file" else None
    return Entry(name=member.path, kind=member.kind, size=member.size, display=display)
