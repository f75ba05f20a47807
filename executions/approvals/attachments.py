"""The drive files that a request shows. Each is copied when it is made, and compared whenever that matters."""

import posixpath
from collections.abc import Iterable
from dataclasses import replace

from executions.content.display import display_of
from executions.content.members import TOP, Member, member_holding
from executions.digests import digest_of
from executions.models import Approval, Attachment, Execution
from executions.paths import flow_folder, store_of
from executions.runners.folders import open_file
from flows.workspaces.errors import InvalidError

MAX_BYTES = 32 * 1024 * 1024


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
        attachments.append(attachment_of(execution, member_holding(content, path), is_watched=True))
    return attachments


def attachment_of(execution: Execution, file: Member, *, is_watched: bool = False) -> Attachment:
    """A row that is not saved yet. Its copy is on the disk before the request that names it is committed."""
    copy = store_of(execution).put([replace(file, path=TOP)])
    kind = display_of(file.path, file)
    return Attachment(path=file.path, kind=kind, size=copy.size, digest=copy.digest, is_watched=is_watched)


def changed_file(execution: Execution, approval: Approval) -> str | None:
    """The first of the request's files that is no longer as it was shown."""
    watched = (each for each in approval.attachments.all() if each.is_watched)
    return next((each.path for each in watched if not _is_unchanged(execution, each)), None)


def _is_unchanged(execution: Execution, attachment: Attachment) -> bool:
    try:
        with open_file(flow_folder(execution), attachment.path) as file:
            return digest_of(file.read(attachment.size + 1)) == attachment.digest
    except FileNotFoundError:
        return False
