"""OpenTelemetry spans for executions, attempts and model requests. The SDK is imported only where traces are exported.

A span can last for days, over restarts and hosts, so none is held open. Its id follows from its row, and it is sent
whole when it ends. It holds names, states and counts, and no text from a run, which could hold a secret.
"""

import hashlib
import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils import timezone

from executions.engine.states import ENDED, State
from executions.models import Attempt, Execution
from executions.models.usage import Usage
from flows.base import rows
from flows.base.write import on_commit
from flows.compiled import plan_of
from flows.language.agents import ModelAgent

if TYPE_CHECKING:
    from executions.runtime.span_exporter import Exporter

logger = logging.getLogger(__name__)

_PROTOCOL = "http/protobuf"
# A later version of the header may add fields to these.
_TRACEPARENT = re.compile(r"(?!ff)([0-9a-f]{2})-((?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16})-([0-9a-f]{2})(-.*)?")

_exporter: "Exporter | None" = None


@contextmanager
def exporting() -> Iterator[None]:
    """Export spans while the block runs, if the `OTEL_` variables ask for that."""
    global _exporter
    if settings.TRACE_EXPORTER == _PROTOCOL:
        from executions.runtime.span_exporter import Exporter

        _exporter = Exporter()
    elif settings.TRACE_EXPORTER:
        # No error, since the variables may be meant for other programs on this host.
        advice = f"Set OTEL_TRACES_EXPORTER=otlp and OTEL_EXPORTER_OTLP_PROTOCOL={_PROTOCOL}."
        logger.warning("No traces are exported, as Sayso cannot send them by '%s'. %s", settings.TRACE_EXPORTER, advice)
    try:
        yield
    finally:
        closing, _exporter = _exporter, None
        if closing:
            closing.close()


def accepted(header: str) -> str:
    """A caller's `traceparent` in the form of version 00. Empty if it is invalid, which begins a new trace."""
    found = _TRACEPARENT.fullmatch(header.strip())
    return f"00-{found[2]}-{found[3]}" if found and not (found[1] == "00" and found[4]) else ""


def traceparent_of(attempt: Attempt) -> str:
    """What the attempt's program or child gets. With no spans of Sayso's own, that is the caller's unchanged."""
    execution = attempt.execution
    if not _exporter:
        return execution.traceparent
    return _within(_context_of(execution, _exporter), attempt.step, attempt.n, attempt.item)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _context_of(execution: Execution, exporter: "Exporter") -> str:
    digest = _digest(execution.workspace_id, execution.name, execution.created_at.timestamp(), execution.traceparent)
    trace_id = execution.traceparent[3:35] or digest[:32]
    return f"00-{trace_id}-{digest[32:48]}-0{exporter.samples(trace_id, execution.traceparent):d}"


def _within(context: str, *place: object) -> str:
    return f"{context[:35]}-{_digest(context[36:52], *place)[:16]}{context[52:]}"


def follow_retry(execution: Execution) -> None:
    """Its span has been sent, so the work of a retry gets another, below that."""
    if _exporter:
        execution.traceparent = _context_of(execution, _exporter)
        rows.update(Execution, {"id": execution.pk}, traceparent=execution.traceparent)


def trace_execution(execution: Execution, state: State, now: datetime) -> None:
    if not _exporter or execution.is_ask:
        return
    began = execution.created_at
    if last_end := execution.journal.filter(type="execution", state__in=ENDED).order_by("seq").last():
        reopening = execution.journal.filter(type="execution", seq__gt=last_end.seq).order_by("seq").first()
        began = reopening.at if reopening else now
    attributes = {
        "sayso.workspace": execution.workspace.name,
        "sayso.version": execution.version.number,
        "sayso.trigger": execution.trigger_kind or "manual",
        "sayso.retry": last_end is not None,
        "sayso.url": execution.url,
    }
    name, context = f"flow {plan_of(execution.version_id).name}", _context_of(execution, _exporter)
    _send_on_commit(execution, name, context, execution.traceparent, (began, now), state, attributes)


def trace_attempt(execution: Execution, which: Mapping[str, object]) -> None:
    """Once the attempt's row says that it has ended."""
    if not _exporter or execution.is_ask:
        return
    columns = ("step", "n", "item", "state", "runner", "queued_at", "started_at", "finished_at")
    for step, n, item, state, runner, queued_at, began, ended in Attempt.objects.filter(**which).values_list(*columns):
        attributes = {
            "sayso.step": step,
            "sayso.step.kind": plan_of(execution.version_id).by_id[step].kind,
            "sayso.attempt": n,
            "sayso.item": item or "",
            "sayso.runner": runner,
            "sayso.queued_seconds": ((began or ended) - queued_at).total_seconds(),
        }
        whole = _context_of(execution, _exporter)
        context, parent = _within(whole, step, n, item), _within(whole, step, n, 0) if item else whole
        _send_on_commit(execution, f"step {step}", context, parent, (began or ended, ended), state, attributes)


def _send_on_commit(
    execution: Execution,
    name: str,
    context: str,
    parent: str,
    times: tuple[datetime, datetime],
    state: str,
    attributes: Mapping[str, object],
) -> None:
    if _exporter:
        flow = plan_of(execution.version_id).name
        common = {"sayso.flow": flow, "sayso.execution": execution.name, "sayso.state": str(state)}
        error = "failed" if state == State.FAILED else ""
        send = partial(_exporter.send, name, context, parent, times, {**common, **attributes}, error)
        on_commit(send)


def trace_model_request(
    parent: str, agent: ModelAgent, protocol: str, began: datetime, usage: Usage | None, error: str
) -> None:
    if not (_exporter and parent):
        return
    attributes: dict[str, object] = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": protocol,
        "gen_ai.request.model": agent.model,
        "gen_ai.agent.name": agent.name,
    }
    if usage:
        attributes["gen_ai.usage.input_tokens"] = usage.input_tokens
        attributes["gen_ai.usage.output_tokens"] = usage.output_tokens
        attributes["sayso.usd"] = "" if usage.usd is None else usage.usd
    context, times = _within(parent, began), (began, timezone.now())
    _exporter.send(f"chat {agent.model}", context, parent, times, attributes, error, is_call=True)
