"""The drive files that a request shows. Each is copied when it is made, and compared whenever that matters."""

import os
import posixpath
from collections.abc import Iterable
from pathlib import Path

from executions.digests import digest_of
from executions.models import Approval, Attachment, Execution
from executions.paths import attachment_file, flow_folder
from executions.runners.folders import open_file
from flows.workspaces.errors import InvalidError

MAX_BYTES = 32 * 1024 * 1024
IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
_TEXT_KINDS = {".md": "markdown", ".markdown": "markdown", ".diff": "diff", ".patch": "diff"}


def copy_files(execution: Execution, paths: Iterable[str]) -> list[Attachment]:
    """Returns rows that are not saved yet. Raises InvalidError if a file cannot be shown."""
    attachments, room = [], MAX_BYTES
    for path in dict.fromkeys(posixpath.normpath(path.removeprefix("/flow/")) for path in paths):
        try:
            with open_file(flow_folder(execution), path) as file:
                content = file.read(room + 1)
        except FileNotFoundError:
            raise InvalidError(f"The request shows '{path}', but there is no such regular file under /flow.") from None
        if (room := room - len(content)) < 0:
            raise InvalidError(f"With '{path}', the request's files are over 32 MiB. Show a checksum of it instead.")
        attachment = Attachment(path=path, kind=_kind_of(path, content), size=len(content), digest=digest_of(content))
        _keep(attachment_file(execution, attachment.digest), content)
        attachments.append(attachment)
    return attachments


def changed_file(execution: Execution, approval: Approval) -> str | None:
    """The first of the request's files that is no longer as it was shown."""
    return next((each.path for each in approval.attachments.all() if not _is_unchanged(execution, each)), None)


def _is_unchanged(execution: Execution, attachment: Attachment) -> bool:
    try:
        with open_file(flow_folder(execution), attachment.path) as file:
            return digest_of(file.read(attachment.size + 1)) == attachment.digest
    except FileNotFoundError:
        return False


def _kind_of(path: str, content: bytes) -> str:
    suffix = posixpath.splitext(path)[1].lower()
    if suffix in IMAGE_TYPES:
        return "image"
    return "binary" if b"\0" in content else _TEXT_KINDS.get(suffix, "text")


def _keep(copy: Path, content: bytes) -> None:
    """Synced before the request that names it is committed."""
    if copy.exists():
        return
    copy.parent.mkdir(parents=True, exist_ok=True)
    draft = copy.with_suffix(".part")
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.rename(copy)
