"""Opening and closing requests, inside a transition: for approval steps, blocked steps and agents' tool calls."""

import json
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from datetime import datetime, timedelta

from executions.approvals.attachments import copy_files
from executions.approvals.masking import mask_of
from executions.approvals.protection import protections_resting_on
from executions.approvals.routing import ROUTE, enter_inboxes, route
from executions.approvals.search import add_values, groups_among, index_request
from executions.content.store import digest_of
from executions.engine.changes import AskApproval
from executions.engine.snapshot import StepState
from executions.engine.states import ApprovalState
from executions.models import (
    NEVER,
    Approval,
    ApprovalKind,
    Attachment,
    Attempt,
    EntryKind,
    Execution,
    InboxEntry,
    ToolCall,
)
from executions.models.journal import Journal
from executions.models.transcripts import add_call_entry
from executions.notifications.outbox import announce_closing, announce_denial, announce_request
from flows.base import rows
from flows.compiled import plan_of
from flows.language.agents import ModelAgent
from flows.language.names import EDITORS
from flows.language.plan import ApprovalStep, Input

TIME_TO_DECIDE = timedelta(days=1)


@dataclass(frozen=True)
class Terms:
    """What a request offers beyond yes and no. One for a tool call or a blocked step offers nothing."""

    fields: tuple[Input, ...] = ()
    restart_from: str | None = None


def terms_of(approval: Approval) -> Terms:
    if approval.kind != ApprovalKind.STEP:
        return Terms()
    step = _step_of(approval.attempt)
    return Terms(step.fields, step.restart_from)


def open_request(
    attempt: Attempt,
    question: AskApproval,
    journal: Journal,
    gathered: Sequence[Attachment] = (),
    replacing: Approval | None = None,
) -> Approval:
    """Open an approval step's request. Raises InvalidError, storing nothing, if it lacks a file or an approver."""
    step, execution = _step_of(attempt), attempt.execution
    attachments = [*gathered, *copy_files(attempt, question.files)]
    deleted = [
        f"Approved work has since deleted '{each.path}', shown here as it was."
        for each in attachments
        if each.is_used_up
    ]
    covered = [question.target, *([each.path, each.digest] for each in attachments)]
    covered += filter(None, [plan_of(execution.version_id).files_digest])
    asked = {name: json.loads(execution.inputs[name]) for name in ("details", "labels")} if execution.is_ask else {}
    covered += asked.values()
    approval = Approval(
        attempt=attempt,
        name=attempt.name,
        expires_at=question.expires_at or NEVER,
        workspace_id=execution.workspace_id,
        quorum=step.quorum,
        barred_id=None if step.self_approval else execution.started_by_id,
        barred_author_id=None if step.self_approval else _trigger_author(execution),
        digest=digest_of(json.dumps(covered)),
        note=" ".join(filter(None, (question.note, *deleted))),
        target=question.target,
        **asked,
    )
    if replacing:
        for column in ROUTE:
            setattr(approval, column, getattr(replacing, column))
    else:
        approval.required = protections_resting_on(execution, step)
        route(approval, step, question.names, journal.now)
    publish_request(approval, attachments, journal)
    return approval


def _trigger_author(execution: Execution) -> int | None:
    """Who saved the version whose trigger started the execution, or its root."""
    if not execution.trigger_kind:
        return None
    while execution.parent_attempt:
        execution = execution.parent_attempt.execution
    return execution.version.saved_by_id


def publish_request(approval: Approval, attachments: list[Attachment], journal: Journal) -> None:
    """Store a new request, and bring it to its approvers."""
    attempt = approval.attempt
    approval.workspace_id, approval.created_at = attempt.execution.workspace_id, journal.now
    rows.insert(approval)
    for attachment in attachments:
        attachment.approval = approval
    Attachment.objects.bulk_create(attachments)
    enter_inboxes(approval, approval.approvers)
    journal.add("approval", ApprovalState.PENDING, approval.note, attempt.step, attempt.n)
    mask = mask_of(attempt.execution)
    index_request(approval, mask)
    announce_request(approval, mask.text(approval.target))


def close_request(approval: Approval, state: ApprovalState, reason: str, journal: Journal) -> None:
    approval.state, approval.closed_at, approval.due_at = state, journal.now, None
    rows.update(Approval, {"id": approval.pk}, state=state, closed_at=journal.now, due_at=None)
    rows.delete(InboxEntry, {"approval_id": approval.pk})
    add_values(approval.attempt.execution, groups_among(approval.approvers))
    announce_closing(approval, journal.now)
    if state is ApprovalState.DENIED:
        words = f"Denied by {journal.actor}{': ' if reason else '.'}{reason}\n\n{approval.target}"
        announce_denial(approval, mask_of(approval.attempt.execution).text(words), journal.now)
    journal.has_closed_request = True
    journal.add("approval", state, reason, approval.attempt.step, approval.attempt.n)


def replace_request(old: Approval, changed_path: str, journal: Journal) -> Approval:
    """Ask the same question about the files as they are now. The deadline and approvers stay, and the votes do not."""
    attempt, still_open = old.attempt, copy(old)
    close_request(old, ApprovalState.CANCELLED, f"The file '{changed_path}' has changed.", journal)
    first_name, _, _ = attempt.name.partition("+")
    attempt.name = f"{first_name}+{attempt.approvals.count()}"
    question = AskApproval(
        target=old.target,
        note=f"Asked again because '{changed_path}' changed while the last request was open.",
        expires_at=old.expires_at,
        files=tuple(each.path for each in old.attachments.all()),
    )
    new = open_request(attempt, question, journal, replacing=still_open)
    attempt.save(update_fields=["name"])
    return new


def _step_of(attempt: Attempt) -> ApprovalStep:
    step = plan_of(attempt.execution.version_id).by_id[attempt.step]
    assert isinstance(step, ApprovalStep)
    return step


def follow_block(execution: Execution, step_id: str, step: StepState, journal: Journal) -> None:
    """Keep a request open for as long as the step is blocked, and no longer. Approving that request is a retry."""
    earlier = Approval.objects.filter(attempt__execution=execution, attempt__step=step_id, kind=ApprovalKind.BLOCK)
    for request in earlier.filter(state=ApprovalState.PENDING):
        close_request(request, ApprovalState.CANCELLED, "The step is no longer blocked.", journal)
    if not step.is_blocked:
        return
    attempt = execution.attempts.get(item=0, step=step_id, n=step.attempt)
    target = f"Step '{step_id}' is blocked. Retry it?\n\n{_explanation(attempt.report) or step.reason}"
    request = Approval(
        attempt=attempt,
        kind=ApprovalKind.BLOCK,
        name=execution.name_within(step_id, f"blocked-{earlier.count() + 1}"),
        approvers=[EDITORS],
        digest=digest_of(target),
        target=target,
        note="A retry grants one more attempt, with your comment as feedback. Refusing it cancels the execution.",
    )
    publish_request(request, [], journal)


def _explanation(report: dict[str, str] | None) -> str:
    """All that the step itself said, of which its reason holds only a line."""
    if report is None or report["status"] != "blocked":
        return ""
    return "\n\n".join(filter(None, (report["summary"], report["feedback"])))


def open_tool_requests(
    attempt: Attempt, agent: ModelAgent, calls: Sequence[ToolCall], expires_at: datetime, journal: Journal
) -> None:
    for call in calls:
        target = f"The agent {agent.name} asks to call {call.tool} with:\n{call.arguments}"
        request = Approval(
            attempt=attempt,
            kind=ApprovalKind.TOOL_CALL,
            tool_call=call,
            name=f"{attempt.name}.call-{call.n}",
            expires_at=expires_at,
            approvers=list(agent.approvers),
            digest=digest_of(target),
            target=target,
        )
        publish_request(request, [], journal)
        add_call_entry(call, EntryKind.TOOL_APPROVAL, journal.now)
