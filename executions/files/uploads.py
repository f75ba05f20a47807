"""Uploads, which wait to be given to an execution, and the input files of a start, wherever they come from."""

import secrets
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import IO

from django.utils import timezone

from executions.content.archives import MAX_UPLOAD_BYTES, OversizeError, opened_archive
from executions.content.folders import remove_tree
from executions.content.members import CHUNK_BYTES, TOP, ContentError, TreeMember, check_members, member_holding
from executions.content.store import Content, Store
from executions.files.paths import incoming_folder, incoming_folders
from executions.models import Artifact, Upload
from flows.base.disk import NO_ROOM, disk_at
from flows.base.errors import InvalidError, NotFoundError, TooLargeError
from flows.base.write import DiskFullError, release_connection, write
from flows.language.contract import ArtifactKind, AssetKind
from flows.language.text import is_storable
from flows.workspaces.models import Workspace

# An execution keeps its own link to the content, so an upload goes after this long whether it was used or not.
LIFETIME = timedelta(days=1)
NO_ROOM_FOR_UPLOAD = "The server's disk has no room for this upload. An admin can make some by deleting executions."


def save_upload(workspace: Workspace, kind: ArtifactKind, name: str, body: IO[bytes]) -> Upload:
    if not is_storable(name):
        raise InvalidError("The upload's name holds a NUL or invalid Unicode.")
    upload = Upload(workspace=workspace, token=secrets.token_hex(16), name=name)
    store = store_of_upload(upload)
    release_connection()
    try:
        for field, value in asdict(_receive(store, kind, body)).items():
            setattr(upload, field, value)
    except ContentError as error:
        remove_tree(store.folder)
        raise (TooLargeError if isinstance(error, OversizeError) else InvalidError)(str(error)) from None
    except OSError as error:
        remove_tree(store.folder)
        if error.errno in NO_ROOM:
            raise DiskFullError(NO_ROOM_FOR_UPLOAD) from None
        raise
    with write():
        upload.save()
    return upload


def access_upload(workspace: Workspace, token: str) -> Upload:
    upload = workspace.uploads.filter(token=token, created_at__gt=timezone.now() - LIFETIME).first()
    if upload is None:
        raise NotFoundError(f"There is no upload '{token[:64]}' in this workspace. An upload lasts for a day.")
    return upload


def store_of_upload(upload: Upload) -> Store:
    return Store(incoming_folder(upload.workspace_id) / upload.token)


def clear_incoming() -> None:
    """Delete old uploads, and whatever a crash left of an upload or a start."""
    # The extra hour is for a start that found its upload at the last moment.
    cutoff = timezone.now() - LIFETIME - timedelta(hours=1)
    if (old := Upload.objects.filter(created_at__lt=cutoff)).exists():
        with write():
            old.delete()
    for folder in (each for incoming in incoming_folders() for each in incoming.iterdir()):
        if folder.lstat().st_mtime < cutoff.timestamp():
            remove_tree(folder)


def _receive(store: Store, kind: ArtifactKind, body: IO[bytes]) -> Content:
    store.folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=store.folder.parent) as received:
        while chunk := body.read(CHUNK_BYTES):
            if received.write(chunk) and received.tell() > MAX_UPLOAD_BYTES:
                raise OversizeError("The upload is over the limit of 2 GiB.")
            _check_room(store, received.tell())
        received.seek(0)
        if kind == "file":
            return store.put([TreeMember(TOP, "file", open=lambda: received)])
        with opened_archive(received) as members:
            _check_room(store, sum(member.size for member in members))
            return store.put(members)


def _check_room(store: Store, size: int) -> None:
    """Check that there is disk space for the copy that the store is about to make."""
    if not disk_at(store.folder.parent).has_room_for(size):
        raise DiskFullError(NO_ROOM_FOR_UPLOAD)


@dataclass(frozen=True, slots=True)
class InputFile:
    kind: AssetKind
    name: str
    put_in: Callable[[Store], Content]


def from_text(text: str) -> InputFile:
    return InputFile("text", "", lambda store: store.put([member_holding(text.encode())]))


def from_members(kind: ArtifactKind, name: str, members: Iterable[TreeMember]) -> InputFile:
    return InputFile(kind, name, lambda store: store.put(check_members(members)))


def from_upload(upload: Upload) -> InputFile:
    return _shared(store_of_upload(upload), upload.content, upload.name)


def from_artifact(artifact: Artifact) -> InputFile:
    return _shared(artifact.execution.store, artifact.content, artifact.name or artifact.key)


def _shared(holder: Store, content: Content, name: str) -> InputFile:
    return InputFile(content.kind, name, lambda store: store.adopt(holder, content))
