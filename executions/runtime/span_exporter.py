"""Handing finished spans, whose ids Sayso has chosen, to the OpenTelemetry SDK. That reads the `OTEL_` variables."""

import threading
from collections.abc import Mapping
from datetime import datetime
from importlib.metadata import version
from typing import Any

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import SERVICE_NAME, SERVICE_VERSION, OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import IdGenerator
from opentelemetry.sdk.trace.sampling import Decision
from opentelemetry.trace import SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator


class _ChosenIds(IdGenerator, threading.local):
    # The `traceparent` of the span that this thread is sending.
    context = ""

    def generate_trace_id(self) -> int:
        return int(self.context.split("-")[1], 16)

    def generate_span_id(self) -> int:
        return int(self.context.split("-")[2], 16)


class Exporter:
    """It is not made the global provider, so no library adds spans of its own, with prompts or addresses in them."""

    def __init__(self) -> None:
        defaults = Resource.create({SERVICE_NAME: "sayso", SERVICE_VERSION: version("sayso")})
        resource = defaults.merge(OTELResourceDetector().detect())
        self._ids = _ChosenIds()
        self._provider = TracerProvider(resource=resource, id_generator=self._ids, shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = self._provider.get_tracer("sayso")

    def samples(self, trace_id: str, parent: str) -> bool:
        result = self._provider.sampler.should_sample(_context(parent), int(trace_id, 16), "")
        return result.decision is Decision.RECORD_AND_SAMPLE

    def send(
        self,
        name: str,
        context: str,
        parent: str,
        times: tuple[datetime, datetime],
        attributes: Mapping[str, Any],
        error: str,
        *,
        is_call: bool = False,
    ) -> None:
        """Queue a span. Attributes that are empty text are left out."""
        self._ids.context = context
        start, end = (round(each.timestamp() * 10**6) * 1000 for each in times)
        given = {key: value for key, value in {**attributes, "error.type": error}.items() if value != ""}
        kind = SpanKind.CLIENT if is_call else SpanKind.INTERNAL
        span = self._tracer.start_span(name, _context(parent), kind, given, start_time=start)
        if error:
            span.set_status(StatusCode.ERROR)
        span.end(end)

    def close(self) -> None:
        self._provider.shutdown()


def _context(traceparent: str) -> Context:
    return TraceContextTextMapPropagator().extract({"traceparent": traceparent})
