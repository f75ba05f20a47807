"""Asking people about a model agent's tool calls, inside a transition."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from executions.approvals.requests import publish_request
from executions.digests import digest_of
from executions.models import Approval, Attempt, EntryKind, ToolCall
from executions.store.journal import Journal
from executions.store.transcripts import add_call_entry
from flows.spec.agents import ModelAgent

TIME_TO_DECIDE = timedelta(days=1)


def open_tool_requests(
    attempt: Attempt, agent: ModelAgent, calls: Sequence[ToolCall], expires_at: datetime, journal: Journal
) -> None:
    for call in calls:
        target = f"The agent {agent.name} asks to call {call.tool} with:\n{call.arguments}"
        request = Approval(
            attempt=attempt,
            tool_call=call,
            name=f"{attempt.name}.call-{call.n}",
            expires_at=expires_at,
            approvers=list(agent.approvers),
            digest=digest_of(target),
            target=target,
        )
        publish_request(request, [], journal)
        add_call_entry(call, EntryKind.TOOL_APPROVAL, journal.now)
