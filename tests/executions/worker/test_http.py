"""Http steps, from a saved flow to a local server and back."""

import gzip
import json
import socket
import ssl
import subprocess
import threading
from datetime import timedelta
from email.utils import format_datetime
from urllib.parse import parse_qsl

import pytest
import time_machine
from django.utils import timezone
from pydantic import TypeAdapter

from executions.actions.backtest import backtest
from executions.actions.control import retry_step
from executions.actions.start import start_execution
from executions.approvals.upcoming_steps import consequences
from executions.coordinator.jobs import job_for
from executions.files.paths import flow_folder, log_file
from executions.models.snapshots import steps_of
from executions.store.transition import begin_transition
from executions.worker.http import responses, sending
from executions.worker.http.filling import fill_request
from executions.worker.leases import leases
from executions.worker.programs.job import JobSpec
from flows.base.errors import ActionError
from flows.language.preview import text_of
from flows.workspaces.secrets import set_secret
from tests.executions.by_hand import decide, fresh, open_request, save, work_until_idle
from tests.support.flow_builders import approval, compile_flow, http
from tests.support.http_service import http_service

ONCE = {"max": 0}
TOKEN = "s3cret/t0ken"


@pytest.fixture
def service():
    with http_service() as running:
        yield running


@pytest.fixture
def other():
    with http_service() as running:
        yield running


@pytest.fixture
def run(member):
    set_secret(member, "KEY", TOKEN)

    def run(*steps, declared=(), outputs=None, **inputs):
        asked = declared or [{"name": name} for name in inputs]
        execution = start_execution(member, save(member, *steps, inputs=asked, outputs=outputs or {}), inputs)
        work_until_idle()
        return fresh(execution)

    return run


def step_of(execution):
    return steps_of(fresh(execution))["call"]


def keys_of(service):
    return [request.headers["Idempotency-Key"] for request in service.requests]


def test_values_stay_in_their_places(run, service):
    value = 'a/b?c#d&e="é" %41'
    query, headers = {"q": "${{ inputs.v }}", "no": "${{ null }}"}, {"X-Note": "${{ inputs.v }}", "X-No": "${{ null }}"}
    url = "${{ inputs.base }}/x/${{ inputs.v }}?p=${{ inputs.v }}"
    step = http(url, method="put", query=query, headers=headers, form={"f": "${{ inputs.v }}"})
    assert run(step, base=service.url, v=value).state == "Succeeded"
    [request], encoded = service.requests, "a%2Fb%3Fc%23d%26e%3D%22%C3%A9%22%20%2541"
    assert (request.method, request.path) == ("PUT", f"/x/{encoded}?p={encoded}&q={encoded}")
    assert (request.headers["X-Note"].encode("latin-1").decode(), request.headers["X-No"]) == (value, None)
    assert parse_qsl(request.body.decode()) == [("f", value)]


@pytest.mark.parametrize(
    ("fields", "value", "cause"),
    [
        ({"url": "${{ inputs.base }}${{ inputs.v }}"}, "1/", "cannot be part of the host"),
        ({"url": "${{ inputs.base }}/orders/${{ inputs.v }}/refund"}, "..", "would go to another path"),
        ({"url": "${{ inputs.base }}/orders/${{ inputs.v }}"}, "", "would go to another path"),
        ({"url": "${{ inputs.v }}/orders"}, "", "does not start with `https://`"),
        ({"headers": {"A": "${{ inputs.v }}"}}, "a\r\nB: c", "would hold a line end"),
        ({"save_to": "${{ inputs.v }}"}, "../a", "not a file under /flow"),
    ],
)
def test_a_value_that_would_leave_its_place_sends_nothing(run, service, fields, value, cause):
    step = step_of(run(http(service.url) | fields, base=service.url, v=value))
    assert (step.state, step.attempt, service.requests) == ("Failed", 1, [])
    assert cause in step.reason


BODY = {
    "total": "${{ steps.look.json.total }}",
    "code": "${{ steps.look.json.code }}",
    "more": ["${{ steps.look.json.tags }}", "${{ steps.look.json.gone }}", "${{ inputs.n }}", "7", 7, True, None],
    "note": 'No. ${{ steps.look.json.code }}: "${{ inputs.note }}"',
}


@pytest.mark.parametrize("body", [BODY, json.dumps(BODY)], ids=["map", "text"])
def test_json_keeps_types_and_digits(run, service, body):
    service.replies = [(200, b'{"total": 12345678901234567.10, "code": "42", "tags": ["a"]}'), (201, {"id": "r1"})]
    steps = http(service.url, id="look"), http(service.url, needs="look", method="POST", json=body)
    outputs = {"id": "${{ steps.call.json.id }}", "status": "${{ steps.call.outputs.status }}"}
    execution = run(
        *steps, declared=[{"name": "n", "type": "integer"}, {"name": "note"}], outputs=outputs, n="3", note='", "a": "'
    )
    assert execution.outputs == {"id": "r1", "status": "201"}
    assert service.requests[1].headers["Content-Type"] == "application/json"
    assert json.loads(service.requests[1].body, parse_float=lambda text: ("number", text)) == {
        "total": ("number", "12345678901234567.10"),
        "code": "42",
        "more": [["a"], None, 3, "7", 7, True, None],
        "note": 'No. 42: "", "a": ""',
    }


@pytest.mark.parametrize(
    ("status", "expect", "state", "attempts"),
    [
        (408, [], "Failed", 3),
        (429, [], "Failed", 3),
        (500, [], "Failed", 3),
        (404, [], "Failed", 1),
        (404, [404], "Succeeded", 1),
        (204, [404], "Succeeded", 1),
    ],
)
def test_which_statuses_are_tried_again(run, service, status, expect, state, attempts):
    service.replies = [(status, b"")]
    step = step_of(run(http(service.url, expect=expect)))
    assert (step.state, len(service.requests), step.outputs) == (state, attempts, {"status": str(status)})


def test_a_connection_fault_is_tried_again(run):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        step = step_of(run(http(f"http://127.0.0.1:{closed.getsockname()[1]}")))
    assert step.reason.endswith(": connection refused. Tried 3 times.")


@pytest.mark.parametrize("fields", [{}, {"for_each": "[1]", "query": {"n": "${{ item }}"}}], ids=["one", "items"])
@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(run, service, as_date, fields):
    later = timezone.now() + timedelta(seconds=600)
    service.replies = [(429, {}, {"Retry-After": format_datetime(later) if as_date else "600"}), (200, {})]
    execution = run(http(service.url, **fields))
    assert abs(step_of(execution).due_at - later) < timedelta(seconds=60)
    with time_machine.travel(later + timedelta(seconds=60)):
        with begin_transition(execution.pk):
            pass
        work_until_idle()
    assert (step_of(execution).state, len(service.requests)) == ("Succeeded", 2)


def test_a_round_has_one_key_even_across_a_persons_retry(member, run, service):
    service.replies = [(503, {}), (400, {}), (200, {"done": False}), (200, {"done": True})]
    execution = run(http(service.url, method="POST", repeat={"until": "steps.call.json.done", "max": 2}))
    retry_step(member, execution.name, "call")
    work_until_idle()
    run(http(service.url, method="POST"))
    keys = keys_of(service)
    assert [keys.index(key) for key in keys] == [0, 0, 0, 3, 4]


@pytest.mark.parametrize("failing", [0, 1])
def test_each_item_has_its_own_key(run, service, failing):
    service.replies = [(503 if n == failing else 200, {}) for n in range(3)]
    run(http(service.url + "/${{ item }}", method="POST", for_each="[1, 1]", max_parallel=1))
    keys = keys_of(service)
    assert [keys.index(key) for key in keys] == [0, 1, failing]


def test_secrets_are_sent_and_never_shown(run, service):
    service.replies = [lambda request: (401, {"error": f"{request.headers['X-Key']} at {request.path}"})]
    execution = run(http(service.url + "/${{ secrets.KEY }}", headers={"X-Key": "${{ secrets.KEY }}"}))
    attempt = execution.attempts.get()
    assert service.requests[0].headers["X-Key"] == TOKEN
    assert execution.reason.endswith('127.0.0.1 answered 401 Unauthorized: {"error": "*** at /***"}.')
    assert "s3cret" not in f"{attempt.command} {attempt.json} {execution.steps} {log_file(attempt).read_text()}"


def test_a_protected_secret_takes_its_approval_and_the_request_shows_the_call(member, run, service):
    set_secret(member, "KEY", TOKEN, requires_approval_by="role:admin")
    service.replies = [(200, {"total": 1.5})]
    headers, body = {"Authorization": "Bearer ${{ secrets.KEY }}"}, {"amount": "${{ steps.look.json.total }}"}
    pay = http(service.url + "/${{ inputs.id }}", method="POST", headers=headers, json=body)
    with pytest.raises(ActionError, match="takes an approval by `role:admin`"):
        run(http(service.url, id="look"), pay | {"needs": "look"}, id="a/b")
    steps = http(service.url, id="look"), approval(needs="look", approvers=["role:admin"]), pay | {"needs": "ask"}
    execution = run(*steps, id="a/b")
    [shown], _ = consequences(open_request())
    assert {detail.label: text_of(detail) for detail in shown.details} == {
        "Request": f"POST {service.url}/a%2Fb",
        "Header Authorization": "Bearer <secrets.KEY>",
        "JSON": '{"amount": 1.5}',
    }
    service.replies = [(503, {})]
    decide(member)
    work_until_idle()
    assert (step_of(execution).state, len(service.requests)) == ("Failed", 2)


def test_credentials_stay_with_their_origin(run, service, other):
    service.replies = [(307, b"", {"Location": "/moved"}), (307, b"", {"Location": other.url + "/there"})]
    headers = {"X-Key": "${{ secrets.KEY }}", "Cookie": "a=b", "Accept": "text/csv"}
    url = service.url.replace("//", "//me:password@")
    assert run(http(url, method="POST", headers=headers, json=[1])).state == "Succeeded"
    moved, [there] = service.requests[1], other.requests
    assert (moved.path, moved.headers["X-Key"], moved.headers["Authorization"]) == (
        "/moved",
        TOKEN,
        "Basic bWU6cGFzc3dvcmQ=",
    )
    assert (there.method, there.body, there.headers["Accept"]) == ("POST", b"[1]", "text/csv")
    assert not {"x-key", "cookie", "authorization", "idempotency-key"} & {name.lower() for name in there.headers}


@pytest.mark.parametrize(
    ("status", "path", "fields", "cause"),
    [
        (307, "", {"method": "POST", "form": {"key": "${{ secrets.KEY }}"}}, "the body holds a secret"),
        (302, "/?key=s3cret%2Ft0ken", {"query": {"key": "${{ secrets.KEY }}"}}, "its address holds a secret"),
        (301, "", {"method": "POST"}, "does not say to repeat a POST"),
    ],
)
def test_a_redirect_that_is_not_followed(run, service, other, status, path, fields, cause):
    service.replies = [(status, b"", {"Location": other.url + path})]
    assert cause in run(http(service.url, **fields)).reason
    assert other.requests == []


def test_see_other_is_fetched_and_a_loop_ends(run, service):
    service.replies = [(303, b"", {"Location": "/again"})]
    assert "more than 10 times" in run(http(service.url, method="POST", body="a")).reason
    assert [(each.method, each.body) for each in service.requests] == [("POST", b"a")] + [("GET", b"")] * 10


def test_on_a_shared_server_only_listed_ports_are_reached(run, service, other, settings):
    settings.SANDBOX = "auto"
    settings.LOCAL_PORTS = (range(service.server_port, service.server_port + 1),)
    service.replies = [(302, b"", {"Location": f"http://localhost:{other.server_port}/"})]
    for url in (other.url, service.url):
        assert f"SAYSO_LOCAL_PORTS does not list port {other.server_port}" in run(http(url)).reason
    assert (len(service.requests), other.requests) == (1, [])


def test_a_list_of_hosts_holds_after_a_redirect(run, service, settings):
    settings.LOCAL_PORTS = (range(service.server_port, service.server_port + 1),)
    service.replies = [(302, b"", {"Location": f"http://localhost:{service.server_port}/"})]
    assert (
        "localhost was refused, as `network` does not list it" in run(http(service.url, network=["127.0.0.1"])).reason
    )
    assert len(service.requests) == 1


def test_a_certificate_is_checked_against_the_name(run, tmp_path, monkeypatch, request):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    options = [
        "req",
        "-x509",
        "-newkey",
        "ed25519",
        "-nodes",
        "-subj",
        "/CN=localhost",
        "-addext",
        "subjectAltName=DNS:localhost",
    ]
    subprocess.run(["openssl", *options, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    sending._tls.cache_clear()
    request.addfinalizer(sending._tls.cache_clear)
    with http_service(tls) as service:
        assert run(http(f"https://localhost:{service.server_port}")).state == "Succeeded"
        assert "certificate is not trusted" in run(http(f"https://127.0.0.1:{service.server_port}", retry=ONCE)).reason
    assert [each.headers["Host"] for each in service.requests] == [f"localhost:{service.server_port}"]


@pytest.mark.parametrize(
    ("is_stopped", "reason"), [(False, "Timed out after 1 second."), (True, "Stopped on request.")]
)
def test_a_silent_server_is_left(run, service, is_stopped, reason):
    over = threading.Event()

    def keep_silent(_):
        for lease in leases.held() if is_stopped else ():
            lease.stop.request()
        over.wait()
        return 200, {}

    service.replies = [keep_silent]
    step = step_of(run(http(service.url, retry=ONCE, timeout_seconds=600 if is_stopped else 1)))
    over.set()
    assert step.reason == reason


@pytest.mark.parametrize(
    ("content", "headers", "expected"),
    [
        (b"plain words", {}, "plain words"),
        (b"caf\xe9", {"Content-Type": "text/plain; charset=iso-8859-1"}, "café"),
        (gzip.compress(b'{"a": 1}'), {"Content-Encoding": "gzip"}, '{"a":1}'),
        (b"\x89PNG\0", {}, ""),
    ],
    ids=["text", "latin", "gzip", "binary"],
)
def test_any_response_is_read(run, service, content, headers, expected):
    service.replies = [(200, content, headers)]
    assert run(http(service.url), outputs={"all": "${{ steps.call.json }}"}).outputs == {"all": expected}


def test_broken_json_is_not_read_as_null(run, service):
    service.replies = [(200, b'{"total": 1', {"Content-Type": "application/json"})]
    assert "The response cannot be used" in run(http(service.url), outputs={"n": "${{ steps.call.json.total }}"}).reason
    assert len(service.requests) == 1


def test_a_large_response_needs_a_file_which_is_whole_or_absent(run, service, monkeypatch):
    monkeypatch.setattr(responses, "MAX_JSON_BYTES", 100)
    service.replies = [(200, b"x" * 200_000)]
    assert "Give the step `save_to`" in run(http(service.url)).reason
    assert (flow_folder(run(http(service.url, save_to="/flow/in/a.bin"))) / "in/a.bin").stat().st_size == 200_000
    service.replies = [(200, b"x", {"Content-Length": 5})]
    execution = run(http(service.url, save_to="a.bin", retry=ONCE))
    assert "No whole answer came" in execution.reason
    assert list(flow_folder(execution).iterdir()) == []


def test_a_backtest_notices_another_request(member, run, service):
    step = http(service.url, method="POST", json={"n": 1})
    name = run(step).flow.name
    drafts = step, step | {"json": {"n": "1"}}, step | {"method": "PUT"}
    assert [backtest(member, name, compile_flow(each, name=name), 9).same for each in drafts] == [1, 0, 0]


def test_its_job_can_be_sent_as_json(member, service):
    body = {"n": "${{ fromJSON(inputs.v).n || 5 }}", "text": "of ${{ length(inputs.v) }}"}
    step = http(service.url + "/${{ inputs.v }}", method="POST", json=body, expect=[404], network=["127.0.0.1"])
    execution = start_execution(member, save(member, step, inputs=[{"name": "v"}]), {"v": "{}"})
    spec, adapter = job_for(execution.attempts.get(), "token"), TypeAdapter(JobSpec)
    sent = adapter.validate_json(adapter.dump_json(spec, warnings="error"))
    assert sent == spec
    assert fill_request(sent.program.request, sent.scope).content == b'{"n": 5, "text": "of 2"}'


@pytest.mark.parametrize("padding", [0, 5000])
def test_any_key_is_read_in_brackets(run, service, padding):
    odd = {"@type": 1, "a.b": [2], "a": {"b": 0}, "a%2Eb": 3, "it's }}": 4, "a:length": 5}
    service.replies = [(200, {"all": [odd], "more": "x" * padding})]
    paths = ["['@type']", "['a.b'][0]", '["a%2Eb"]', "['it''s }}']", "['a:length']"]
    holders = ["steps.call.json.all[0]", "item", "inputs.given", "fromJSON(steps.call.json.all).0"]
    body = "".join(f"${{{{ {holder}{path} }}}}" for holder in holders for path in paths)
    each = http(service.url, "each", needs=["call"], for_each="${{ steps.call.json.all }}", method="PUT", body=body)
    run(http(service.url), each, declared=[{"name": "given", "type": "json"}], given=json.dumps(odd))
    assert service.requests[1].body == b"12345" * 4
