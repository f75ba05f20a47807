"""Agents' runs as the API shows them."""

from console.schemas.agents import Receipt, ToolCall, Transcript, TranscriptEntry
from executions import models
from executions.models.usage import Usage
from executions.store.receipts import contents_of, facts_of


def receipt(row: models.Receipt) -> Receipt:
    return Receipt(**contents_of(row), digest=row.digest or None)


def transcript(row: models.Receipt, after: int, limit: int) -> Transcript:
    """Show a run's transcript. The receipt is read first, so a sealed one cannot lack entries."""
    entries = row.transcript.filter(pk__gt=after).order_by("pk").select_related("tool_call__approval")
    found = list(entries.prefetch_related("tool_call__approval__votes__user")[: limit + 1])
    shown, has_more = found[:limit], len(found) > limit
    cursor = str(shown[-1].pk if shown else after)
    return Transcript(
        items=[_entry(entry) for entry in shown],
        next=cursor if has_more else None,
        cursor=cursor,
        complete=bool(row.digest) and not has_more,
        usage=Usage.of(row),
    )


def _entry(entry: models.TranscriptEntry) -> TranscriptEntry:
    call = entry.tool_call
    return TranscriptEntry(
        id=entry.pk,
        at=entry.at,
        kind=entry.kind,
        text=call.result if call and entry.kind == models.EntryKind.TOOL_RESULT else entry.text,
        usage=entry.usage,
        call=call and ToolCall(**facts_of(call), arguments=call.arguments),
    )
