"""Traces, as a local OTLP receiver gets them from a real server."""

import httpx
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from console import environment
from executions.runtime.tracing import accepted
from tests.support.client import LOCAL, body_of, until
from tests.support.flow_builders import agent, call, http, script
from tests.support.http_service import http_service
from tests.support.server import Server

TRACE, CALLER = "ab" * 16, "cd" * 8
HEADER = f"00-{TRACE}-{CALLER}-01"
SECRET = "s3cret-of-the-hook"
TELL = script("tell", 'echo "seen=${TRACEPARENT-}" >> "$SAYSO_OUTPUTS"')


def spans_in(collector):
    batches = (ExportTraceServiceRequest.FromString(each.body) for each in collector.requests)
    return [
        span for batch in batches for of in batch.resource_spans for scope in of.scope_spans for span in scope.spans
    ]


def test_a_webhooks_trace_goes_on_through_steps_children_models_and_a_retry(tmp_path, model):
    with http_service() as collector, http_service() as service:
        collector.replies, service.replies = [(200, b"")], [(400, {"error": SECRET}), (200, {})]
        otel = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url, "OTEL_BSP_SCHEDULE_DELAY": "600000"}
        with Server(tmp_path, SAYSO_LOCAL_PORTS=str(service.server_port), **otel) as server:
            admin = server.client()
            model.script("A private answer.")
            body_of(admin.put("/secrets/HOOK", json={"value": SECRET}))
            body_of(admin.put("/providers/local", json=model.provider("openai")))
            body_of(admin.post("/agents", json={"metadata": {"name": "helper"}, "spec": {"model": "local/small"}}))
            admin.save_flow(agent("think", "helper", "A private prompt.", for_each="[1]"), name="child")
            steps = TELL, call("sub", "child", needs="tell"), http(service.url, needs="sub", retry={"max": 0})
            admin.save_flow(*steps, name="parent", triggers=[{"webhook": "go", "secret": "HOOK"}])
            headers = {"Authorization": f"Bearer {SECRET}", "traceparent": HEADER}
            name = httpx.post(f"{server.url}/hooks/default/parent/go", headers=headers, **LOCAL).json()["execution"]

            def reaches(state):
                return until(
                    lambda: (it := body_of(admin.get(f"/flow-executions/{name}")))["status"]["state"] == state and it
                )

            reaches("Failed")
            body_of(admin.post(f"/flow-executions/{name}/steps/call/retry"))
            ended = reaches("Succeeded")
        # They were all still queued when the server was stopped.
        spans = spans_in(collector)
    names = {span.span_id.hex(): span.name for span in spans} | {CALLER: "caller"}
    assert (len(names), {span.trace_id.hex() for span in spans}) == (len(spans) + 1, {TRACE})
    assert [(span.name, names[span.parent_span_id.hex()], bool(span.status.code)) for span in spans] == [
        ("step tell", "flow parent", False),
        ("chat small", "step think", False),
        ("step think", "step think", False),
        ("step think", "flow child", False),
        ("flow child", "step sub", False),
        ("step sub", "flow parent", False),
        ("step call", "flow parent", True),
        ("flow parent", "caller", True),
        ("step call", "flow parent", False),
        ("flow parent", "flow parent", False),
    ]
    given = [ended["steps"]["tell"]["outputs"]["seen"], *(each.headers["traceparent"] for each in service.requests)]
    assert given == [f"00-{TRACE}-{spans[place].span_id.hex()}-01" for place in (0, 6, 8)]
    assert spans[-1].start_time_unix_nano >= spans[7].end_time_unix_nano
    assert {each.key: each.value.int_value for each in spans[1].attributes}["gen_ai.usage.input_tokens"] == 100
    sent = b"".join(each.body for each in collector.requests)
    assert not any(text in sent for text in (SECRET.encode(), b"private"))


def test_with_no_exporter_a_callers_context_reaches_steps_as_it_is(editor):
    flow = editor.save_flow(TELL)
    for header, seen in ((HEADER, HEADER), ("nonsense", "")):
        name = body_of(editor.post("/flow-executions", json={"flow": flow}, headers={"traceparent": header}))[
            "metadata"
        ]["name"]
        assert body_of(editor.get(f"/flow-executions/{name}?wait=30"))["steps"]["tell"]["outputs"]["seen"] == seen


def test_only_a_valid_header_is_taken():
    wrong = (
        f"00-{'0' * 32}-{CALLER}-01",
        f"00-{TRACE}-{'0' * 16}-01",
        f"ff{HEADER[2:]}",
        f"{HEADER}-x",
        HEADER.upper(),
    )
    assert (set(map(accepted, wrong)), accepted(f"01{HEADER[2:]}-more")) == ({""}, HEADER)


@pytest.mark.parametrize(
    ("more", "exporter"),
    [
        ({}, "http/protobuf"),
        ({"SDK_DISABLED": "TRUE"}, ""),
        ({"TRACES_EXPORTER": "none"}, ""),
        ({"EXPORTER_OTLP_PROTOCOL": "grpc"}, "grpc"),
    ],
)
def test_the_standard_variables_choose(monkeypatch, more, exporter):
    for name, value in ({"EXPORTER_OTLP_ENDPOINT": "http://127.0.0.1:1"} | more).items():
        monkeypatch.setenv(f"OTEL_{name}", value)
    assert environment.trace_exporter() == exporter
