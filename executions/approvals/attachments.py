"""The drive files that a request shows. Each is copied when it is made, and compared whenever that matters."""

import os
import posixpath
from collections.abc import Iterable
from dataclasses import replace

from executions.content.display import display_of
from executions.content.folders import open_file
from executions.content.members import TOP, TreeMember, member_holding
from executions.content.store import digest_of
from executions.files.paths import flow_folder
from executions.models import Attachment, Attempt, Execution
from flows.base.errors import InvalidError

MAX_BYTES = 32 * 1024 * 1024


def copy_files(attempt: Attempt, paths: Iterable[str]) -> list[Attachment]:
    """Copy the files, and return unsaved rows. Raises InvalidError if a file cannot be shown."""
    execution, attachments, room = attempt.execution, [], MAX_BYTES
    earlier = Attachment.objects.filter(approval__attempt__execution=execution, approval__attempt__step=attempt.step)
    for path in dict.fromkeys(posixpath.normpath(path.removeprefix("/flow/")) for path in paths):
        # A retry can ask again after approved work has deleted the file.
        if attempt.n > 1 and (last := earlier.filter(path=path).last()) and _was_deleted(execution, last):
            last.pk = None
            attachments.append(last)
            continue
        try:
            with open_file(flow_folder(execution), path) as file:
                content = file.read(room + 1)
        except FileNotFoundError:
            advice = "Name each file by its path, with no `*`. For a folder, show a list of its checksums."
            message = f"The request shows '{path}', but there is no such regular file under /flow. {advice}"
            raise InvalidError(message) from None
        if (room := room - len(content)) < 0:
            raise InvalidError(f"With '{path}', the request's files are over 32 MiB. Show a checksum of it instead.")
        attachments.append(attachment_of(execution, member_holding(content, path), is_watched=True))
    return attachments


def attachment_of(execution: Execution, file: TreeMember, *, is_watched: bool = False) -> Attachment:
    """An unsaved attachment. Its copy is on the disk before the request that names it is committed."""
    copy = execution.store.put([replace(file, path=TOP)])
    kind = display_of(file.path, file)
    return Attachment(path=file.path, kind=kind, size=copy.size, digest=copy.digest, is_watched=is_watched)


def changed_files(execution: Execution, files: Iterable[Attachment]) -> list[Attachment]:
    """The attachments that are no longer in the drive as they were shown. Approved work may have deleted one."""
    watched = (file for file in files if file.is_watched and not _was_deleted(execution, file))
    return [file for file in watched if not _is_unchanged(execution, file)]


def _was_deleted(execution: Execution, file: Attachment) -> bool:
    return file.is_used_up and not os.path.lexists(flow_folder(execution) / file.path)


def _is_unchanged(execution: Execution, attachment: Attachment) -> bool:
    try:
        with open_file(flow_folder(execution), attachment.path) as file:
            return digest_of(file.read(attachment.size + 1)) == attachment.digest
    except FileNotFoundError:
        return False
