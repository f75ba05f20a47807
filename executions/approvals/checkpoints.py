"""What a request that shows the work so far is made of. It is gathered by a worker, outside any transaction."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice

from executions.approvals.attachments import attachment_of
from executions.content.members import ContentError, TreeMember, member_holding, moved_to
from executions.engine.states import ENDED
from executions.files.artifacts import artifacts_of, standing_attempts
from executions.files.paths import flow_folder, history_folder
from executions.files.worktree_history import MAX_DIFF_BYTES, diff_since_start
from executions.models import Artifact, Attachment, Attempt
from executions.models.snapshots import steps_of
from executions.worker.programs.job import Stop
from flows.compiled import plan_of
from flows.language.plan import Working
from flows.language.wording import listed

# An artifact's name has a `/`, so none can take this one.
DIFF_NAME = "changes.diff"
MOST_FILES = 100
_LARGEST_FILE_BYTES = 8 * 1024 * 1024


@dataclass(frozen=True)
class CheckpointEvidence:
    attachments: list[Attachment]
    # What is missing from the attachments, and why.
    notes: list[str]


def gather(attempt: Attempt, stop: Stop) -> CheckpointEvidence:
    evidence = CheckpointEvidence([], [])
    _add_diff(evidence, attempt, stop)
    _add_artifacts(evidence, attempt)
    if others := _unfinished_beside(attempt):
        evidence.notes.append(f"The working tree can still be changed by {listed(others, 'and')}, which is not shown.")
    return evidence


def _unfinished_beside(attempt: Attempt) -> list[str]:
    """Steps that neither came before the request nor wait for it, as they stood before the diff was made."""
    plan, states = plan_of(attempt.execution.version_id), steps_of(attempt.execution)
    unfinished = (step.id for step in plan.steps if isinstance(step, Working) and states[step.id].state not in ENDED)
    return [step for step in unfinished if attempt.step not in plan.ancestors[step]]


def _add_diff(evidence: CheckpointEvidence, attempt: Attempt, stop: Stop) -> None:
    execution = attempt.execution
    try:
        diff = diff_since_start(history_folder(execution), flow_folder(execution), stop)
    except ContentError as error:
        evidence.notes.append(f"The changes to the working tree cannot be shown. {error}")
        return
    if not diff:
        evidence.notes.append("The working tree has not changed since the start.")
        return
    # Only whole lines, since the first half of a secret would not be masked.
    lines = diff[: diff.rfind(b"\n", 0, MAX_DIFF_BYTES) + 1]
    attachment = attachment_of(execution, member_holding(lines, DIFF_NAME))
    # Even if a file in it has a NUL past the part by which git tells text.
    attachment.kind = "diff"
    evidence.attachments.append(attachment)
    if len(diff) > MAX_DIFF_BYTES:
        evidence.notes.append("The diff is cut off at 8 MiB. Its first lines name every file that has changed.")


def _add_artifacts(evidence: CheckpointEvidence, attempt: Attempt) -> None:
    store, files = attempt.execution.store, list[TreeMember]()
    with ExitStack() as stack:
        for step, artifact in _artifacts_before(attempt):
            members = moved_to(f"{step}/{artifact.key}", stack.enter_context(store.opened(artifact.content)))
            files += (member for member in members if member.kind == "file")
        shown = list(islice((file for file in files if file.size <= _LARGEST_FILE_BYTES), MOST_FILES))
        evidence.attachments.extend(attachment_of(attempt.execution, file) for file in shown)
    if left_out := len(files) - len(shown):
        evidence.notes.append(
            f"Too large or too many to show here: {left_out:,} of the artifacts' files. Open them in the execution."
        )


def _artifacts_before(attempt: Attempt) -> Iterator[tuple[str, Artifact]]:
    """The artifacts of the steps before the request, those of the latest step first."""
    plan, standing = plan_of(attempt.execution.version_id), standing_attempts(attempt.execution)
    makers = plan.ancestors[attempt.step] & standing.keys() & plan.contracts.keys()
    for step in (step.id for step in reversed(plan.in_order) if step.id in makers):
        yield from ((step, artifact) for artifact in artifacts_of(attempt.execution, step, standing[step]))
