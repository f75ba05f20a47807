"""What a request rests on, as it stood when the request was made, and what has changed since the one before it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec

from executions.approvals.masking import Mask
from executions.content.comparing import diffs
from executions.content.members import TreeMember, member_holding
from executions.engine.step_json import JSON_FORM, StepJson
from executions.files.paths import answer_file
from executions.models import Approval, ApprovalKind, Attempt
from flows.compiled import plan_of


@dataclass(frozen=True)
class Change:
    subject: str
    # Unified, without its file headers. None for what is not text, or is too long to compare.
    diff: str | None


@dataclass(frozen=True)
class _Exhibit:
    # Equal for equal content.
    identity: str
    # None if it is not to be read as text.
    content: TreeMember | None


def evidence_of(approval: Approval) -> list[Attempt]:
    """The latest attempt of each step before the request, as of when it was made. Skipped steps made none."""
    execution = approval.attempt.execution
    plan = plan_of(execution.version_id)
    ancestors = plan.ancestors[approval.attempt.step]
    earlier = execution.attempts.filter(item=0, step__in=ancestors, pk__lt=approval.attempt_id).select_related(
        "receipt"
    )
    latest = {
        attempt.step: attempt
        for attempt in earlier.defer("scope", "command").prefetch_related("artifacts").order_by("n")
    }
    skipped = _skipped_before(approval)
    return [latest[step.id] for step in plan.in_order if step.id in latest and step.id not in skipped]


def _skipped_before(approval: Approval) -> set[str]:
    """A step that ran in an earlier round may have been skipped in this one."""
    entries = approval.attempt.execution.journal.filter(type="step", at__lte=approval.created_at).order_by("seq")
    return {step for step, state in dict(entries.values_list("step", "state")).items() if state == "Skipped"}


def requests_of_same_step(approval: Approval) -> list[Approval]:
    """The step's requests, oldest first, with this one among them. A tool call or a block is asked about only once."""
    if approval.kind != ApprovalKind.STEP:
        return [approval]
    same_step = Approval.objects.filter(
        attempt__execution=approval.attempt.execution, attempt__step=approval.attempt.step
    )
    return list(same_step.order_by("pk"))


def changes_between(old: Approval, new: Approval, mask: Mask, *, opens_files: bool) -> list[Change]:
    before, after = (dict(_exhibits(each, mask, opens_files)) for each in (old, new))
    nothing = _text("", mask)
    pairs = ((subject, before.get(subject, nothing), after.get(subject, nothing)) for subject in after | before)
    changed = {subject: (was.content, now.content) for subject, was, now in pairs if was.identity != now.identity}
    return list(map(Change, changed, diffs(list(changed.values()))))


def _exhibits(approval: Approval, mask: Mask, opens_files: bool) -> Iterator[tuple[str, _Exhibit]]:
    yield "The question", _text(approval.target, mask)
    for file in approval.attachments.all():
        copy = TreeMember(file.path, "file", file.size, open=partial(mask.open, file))
        yield file.path, _Exhibit(file.digest, copy if opens_files and file.kind not in ("image", "binary") else None)
    for attempt in evidence_of(approval):
        yield f"The outputs of {attempt.step}", _text(_as_lines(attempt.outputs), mask)
        if attempt.json:
            yield f"The JSON of {attempt.step}", _json(JSON_FORM.decode(attempt.json), mask)
        if digest := answer_digest(attempt):
            yield f"The answer of {attempt.step}", _Exhibit(digest, _as_file(answer_file(attempt)))


def answer_digest(attempt: Attempt) -> str:
    return attempt.receipt.answer_digest if hasattr(attempt, "receipt") else ""


def _as_lines(outputs: Mapping[str, str]) -> str:
    return "".join(f"{key}={value}\n" for key, value in sorted(outputs.items()))


def _json(json: StepJson, mask: Mask) -> _Exhibit:
    """Only a small document is at hand to be compared line by line."""
    return _Exhibit(json.digest, None) if json.digest else _text(msgspec.json.format(json.text) + "\n", mask)


def _as_file(path: Path) -> TreeMember:
    return TreeMember(path.name, "file", path.stat().st_size, open=lambda: path.open("rb"))


def _text(text: str, mask: Mask) -> _Exhibit:
    return _Exhibit(text, member_holding(mask.text(text).encode()))
