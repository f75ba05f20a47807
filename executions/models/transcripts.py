"""Adding to the transcript of a model agent's run, inside a transition."""

from datetime import datetime

from executions.models import CallState, EntryKind, ToolCall, TranscriptEntry
from executions.models.usage import Usage
from flows.base import rows


def add_text(receipt_id: int, kind: EntryKind, text: str, now: datetime, usage: Usage | None = None) -> None:
    rows.insert(TranscriptEntry(receipt_id=receipt_id, at=now, kind=kind, text=text, usage=usage and usage.as_data()))


def add_call_entry(call: ToolCall, kind: EntryKind, now: datetime) -> None:
    rows.insert(TranscriptEntry(receipt_id=call.receipt_id, at=now, kind=kind, tool_call_id=call.pk))


def finish_call(call: ToolCall, state: CallState, result: str, now: datetime) -> None:
    call.state, call.result, call.finished_at = state, result, now
    rows.update(ToolCall, {"id": call.pk}, state=state, result=result, finished_at=now)
    add_call_entry(call, EntryKind.TOOL_RESULT, now)
