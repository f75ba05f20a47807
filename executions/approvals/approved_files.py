"""What runs is what was shown: a step behind an approval finds the approved files as they were, or does not start.

The files are compared before every such program, and no other program of the execution runs beside it. That holds under
every confinement, where a read-only mount would not, and it leaves the step free to delete the file.
"""

from collections.abc import Iterable

from executions.approvals.attachments import changed_files
from executions.content.store import digest_of
from executions.engine.consent import holds_back
from executions.engine.states import ApprovalState, State
from executions.models import Attachment, Attempt, Execution
from executions.models.snapshots import steps_of
from flows.compiled import plan_of
from flows.language.plan import Working


def approved_files(execution: Execution, step_id: str) -> list[Attachment]:
    """The step's approved files. One that approved work rewrote counts as a later approval showed it."""
    guards = _guards(execution, step_id)
    if not guards:
        return []
    given = Attachment.objects.filter(
        approval__attempt__execution=execution, approval__state=ApprovalState.APPROVED, is_watched=True
    )
    files = [each for each in given.select_related("approval__attempt") if _guard_of(each) in guards.items()]
    ancestors = plan_of(execution.version_id).ancestors
    shown_again = {(file.path, earlier) for file in files for earlier in ancestors[file.approval.attempt.step]}
    return [file for file in files if not (file.is_used_up and (file.path, file.approval.attempt.step) in shown_again)]


def tampering(execution: Execution, files: Iterable[Attachment]) -> str | None:
    """Why a step may not start, if one of its approved files has changed."""
    return next(map(_change_in_words, changed_files(execution, files)), None)


def tampering_in(content: bytes, path: str, files: Iterable[Attachment]) -> str | None:
    """The same, for the very bytes that were read from a file, since a program may be writing it."""
    changed = (file for file in files if file.path == path and file.digest != digest_of(content))
    return next(map(_change_in_words, changed), None)


def _change_in_words(file: Attachment) -> str:
    return f"The file '{file.path}' has changed since '{file.approval.attempt.step}' approved it. A retry asks again."


def mark_used_up(files: Iterable[Attachment]) -> None:
    if ids := [file.pk for file in files]:
        Attachment.objects.filter(pk__in=ids).update(is_used_up=True)


def reason_to_wait(execution: Execution, attempt: Attempt) -> str | None:
    """Why the step must wait, so that it runs alone with approved files. Call it under the execution's lock."""
    if not plan_of(execution.version_id).approvals_with_files:
        return None
    # The items of one pass are one step, as a program's own processes are.
    running = execution.attempts.filter(lease_until__isnull=False).exclude(step=attempt.step, n=attempt.n)
    for other in running.values_list("step", flat=True):
        if _guards(execution, attempt.step):
            return f"Waiting for step '{other}' to end, since that could change the approved files."
        if _guards(execution, other):
            return f"Waiting for step '{other}' to end, since that works on approved files and so runs alone."
    return None


def _guard_of(file: Attachment) -> tuple[str, int]:
    return file.approval.attempt.step, file.approval.attempt.n


def _guards(execution: Execution, step_id: str) -> dict[str, int]:
    """The given approvals with files that the step is behind, each with the number of its attempt."""
    plan = plan_of(execution.version_id)
    own = plan.by_id[step_id]
    # An ordinary approval allows a handler nothing, and an alert must run even when a changed file is what went wrong.
    before = [
        each.id for each in plan.approvals_with_files if each.id in plan.ancestors[step_id] and holds_back(each, own)
    ]
    if not (before and isinstance(own, Working)):
        return {}
    steps = steps_of(execution)
    return {each: steps[each].attempt for each in before if steps[each].state is State.SUCCEEDED}
