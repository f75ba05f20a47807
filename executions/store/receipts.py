"""What a receipt says, and sealing that into the audit log."""

import json
from datetime import datetime
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import QuerySet

from executions.content.store import digest_of
from executions.models import Bookmark, CallState, Receipt, ToolCall
from executions.models.transcripts import finish_call
from executions.models.usage import Usage
from flows.compiled import agent_of, document_of
from flows.language.agents import model_of
from flows.models import DRAFT
from flows.workspaces import audit


def seal_receipt(execution_id: int, step: str, number: int, item: int, now: datetime) -> None:
    """Seal the receipt once the attempt has ended and its worker has let go. Until then this does nothing."""
    receipts = Receipt.objects.filter(
        attempt__execution_id=execution_id, attempt__item=item, attempt__step=step, attempt__n=number
    )
    settled = receipts.filter(digest="", attempt__finished_at__isnull=False, attempt__lease_until=None)
    for receipt in for_contents(settled):
        for call in receipt.tool_calls.filter(finished_at=None):
            if call.started_at:
                finish_call(call, CallState.INTERRUPTED, "The run ended during this call, which may have acted.", now)
            else:
                finish_call(call, CallState.CANCELLED, "The run ended first, so this call was not made.", now)
        Bookmark.objects.filter(receipt=receipt).delete()
        canonical = json.dumps(contents_of(receipt), cls=DjangoJSONEncoder, sort_keys=True, separators=(",", ":"))
        receipt.digest = digest_of(canonical)
        receipt.save(update_fields=["digest"])
        audit.record(receipt.attempt.execution.workspace, None, "receipt.seal", receipt.run, {"digest": receipt.digest})


def for_contents(receipts: QuerySet[Receipt]) -> QuerySet[Receipt]:
    return receipts.select_related("attempt__execution", "agent_version__definition").defer("agent_version__source")


def contents_of(receipt: Receipt) -> dict[str, Any]:
    """All that a receipt's digest covers, exactly as the API gives it."""
    attempt, version = receipt.attempt, receipt.agent_version
    agent = agent_of(version.pk)
    calls = receipt.tool_calls.select_related("approval").prefetch_related("approval__votes__user")
    return {
        "run": receipt.run,
        "execution": attempt.execution.name,
        "step": attempt.step,
        "attempt": attempt.n,
        "agent": agent.name,
        "version": None if version.definition.kind == DRAFT else version.number,
        "agent_digest": digest_of(document_of(version.pk).source),
        "model": model_of(agent),
        "command": attempt.command,
        "state": attempt.state,
        "reason": attempt.reason,
        "prompt_digest": receipt.prompt_digest or None,
        "answer_digest": receipt.answer_digest or None,
        "usage": Usage.of(receipt).as_data() if model_of(agent) else None,
        "tool_calls": [_receipted(call) for call in calls],
        "started_at": attempt.started_at,
        "finished_at": attempt.finished_at,
    }


def facts_of(call: ToolCall) -> dict[str, Any]:
    approval = getattr(call, "approval", None)
    voters = {vote.decision: vote.user.username for vote in approval.votes.all()} if approval else {}
    return {
        "n": call.n,
        "tool": call.tool,
        "state": call.state,
        "approval": approval and approval.name,
        "approved_by": voters.get("approve"),
        "denied_by": voters.get("deny"),
        "started_at": call.started_at,
        "finished_at": call.finished_at,
    }


def _receipted(call: ToolCall) -> dict[str, Any]:
    result_digest = digest_of(call.result) if call.finished_at else None
    return facts_of(call) | {"arguments_digest": digest_of(call.arguments), "result_digest": result_digest}
