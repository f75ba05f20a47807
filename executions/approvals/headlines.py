"""A request in a few words, for mail and Slack. They are chosen as a message is sent, so its secrets are masked."""

from executions.approvals.masking import mask_of
from executions.approvals.voters import standing_votes
from executions.engine.states import ApprovalState
from executions.models import NEVER, Approval
from executions.notifications.outbox import page_url
from flows.compiled import plan_of
from flows.language.wording import clipped
from flows.workspaces.topics import PersonalTopic

HEADINGS: dict[str, str] = {
    PersonalTopic.REQUEST: "Approval needed",
    PersonalTopic.REMINDER: "Approval expires soon",
    PersonalTopic.ESCALATION: "Approval escalated",
}


def heading(approval: Approval, topic: str) -> str:
    if approval.state == ApprovalState.PENDING:
        return HEADINGS[topic]
    state = "Sent back for changes" if approval.state == ApprovalState.CHANGES_REQUESTED else approval.state
    return f"{state} by {', '.join(names)}" if (names := deciders(approval)) else f"{state} before it was decided"


def deciders(approval: Approval) -> list[str]:
    """All who approved a closed request, or the one who stopped it."""
    votes, is_approved = standing_votes(approval), approval.state == ApprovalState.APPROVED
    return [vote.user.username for vote in votes if is_approved or vote.decision != "approve"]


def question(approval: Approval) -> str:
    return mask_of(approval.attempt.execution).text(approval.target).strip() or approval.name


def title(approval: Approval, topic: str) -> str:
    return f"{heading(approval, topic)}: {clipped(' '.join(question(approval).split()), 100)}"


def facts(approval: Approval) -> str:
    """Where it comes from, and until when it is open."""
    execution = approval.attempt.execution
    starter = f"its {execution.trigger_kind}" if execution.trigger_kind else execution.started_by.username
    origin = "Asked" if approval.is_ask else f"Flow {plan_of(execution.version_id).name}, started"
    words = f"{origin} by {starter}, in the workspace {approval.workspace.name}."
    if approval.state == ApprovalState.PENDING:
        words += f" It needs {approval.quorum} approvals." * (approval.quorum > 1)
        words += f" It expires on {approval.expires_at:%d %b at %H:%M} UTC." * (approval.expires_at != NEVER)
    return words


def comment(approval: Approval) -> str:
    """What the person who closed the request wrote."""
    last = standing_votes(approval)[-1].comment if deciders(approval) else ""
    return last and f"Comment: {clipped(mask_of(approval.attempt.execution).text(last), 1000)}"


def url_of(approval: Approval) -> str:
    return page_url(approval.workspace, "inbox", approval.name)
