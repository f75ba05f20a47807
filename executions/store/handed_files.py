"""Copying the files that a `flow` step hands to its children."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from executions.approvals.approved_files import approved_files, tampering_in
from executions.content.members import TOP, ContentError, TreeMember, check_members, member_holding, scan
from executions.files.paths import flow_folder
from executions.models import Attachment, Attempt, Execution
from flows.base.errors import InvalidError
from flows.compiled import files_of, plan_of
from flows.language.plan import FlowStep
from flows.language.program import handed_path, is_within
from flows.language.wording import quoted

MAX_BYTES = 32 * 1024 * 1024
MAX_FILES = 1000


def hand_files(attempt: Attempt, step: FlowStep) -> str:
    """Return the digest of a zip in the caller's store. An attempt's children all get one. Raises InvalidError."""
    if not step.files:
        return ""
    if digest := attempt.children.values_list("handed_files", flat=True).first():
        return digest
    execution = attempt.execution
    approved = approved_files(execution, attempt.step)
    try:
        members = [_copied(member, [] if is_own else approved) for member, is_own in _listed(execution, step)]
        return execution.store.put(check_members([TreeMember(TOP, "folder"), *members])).digest
    except (ContentError, OSError) as error:
        cause = f"{error.strerror}." if isinstance(error, OSError) else error
        raise InvalidError(f"The step's `files` cannot be handed over. {cause}") from None


def _listed(execution: Execution, step: FlowStep) -> Iterable[tuple[TreeMember, bool]]:
    """Each member, with whether it is one of the flow's own. Too many are refused before any is read."""
    found: dict[str, tuple[TreeMember, bool]] = {}
    size, counts = 0, Counter[str]()
    for written in step.files:
        path, is_own = handed_path(written, plan_of(execution.version_id).files)
        for member in _own(execution, path) if is_own else _in_drive(execution, path):
            if member.path in found:
                continue
            found[member.path] = member, is_own
            size += member.size
            # Folders are counted apart, so that the most files still fit into one.
            counts[member.kind] += 1
            if size > MAX_BYTES or counts[member.kind] > MAX_FILES:
                raise ContentError(f"They may number {MAX_FILES:,} and take 32 MiB. Pass more through a drive.")
    return found.values()


def _copied(member: TreeMember, approved: list[Attachment]) -> TreeMember:
    if member.kind != "file":
        return member
    with member.open() as file:
        content = file.read(member.size + 1)
    if problem := tampering_in(content, member.path, approved):
        raise ContentError(problem)
    if len(content) != member.size:
        raise ContentError(f"{quoted(member.path)} is still being written. Let this step need the one that writes it.")
    return member_holding(content, member.path, executable=member.executable)


def _own(execution: Execution, top: str) -> Iterator[TreeMember]:
    for path, file in files_of(execution.version_id).items():
        if is_within(path, top):
            yield member_holding(file.content, path, executable=file.executable)


def _in_drive(execution: Execution, top: str) -> Iterator[TreeMember]:
    try:
        for member in scan(flow_folder(execution), top):
            yield replace(member, path=posixpath.normpath(f"{top}/{member.path}"))
    except FileNotFoundError:
        raise ContentError(f"There is no {quoted(top)} under /flow. Have an earlier step write it.") from None
