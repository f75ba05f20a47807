"""What must hold for any value that a person, a step or another service gives. A NUL divides the bytes into parts."""

import json
import time
from contextlib import suppress
from decimal import Decimal
from urllib.parse import parse_qsl, unquote, urlsplit

from django.test import RequestFactory

from console.cli.asking.tool_calls import request_of_claude_code
from console.http.webhooks import _values
from executions.triggers.signatures import SENDERS
from executions.worker.http.filling import fill_request
from executions.worker.programs.job import RefusalError
from executions.worker.programs.json_file import given_json
from flows.base.errors import ActionError
from flows.language.approvers import excluded_in, one_name
from flows.language.expressions.evaluation import EvaluationError
from flows.language.expressions.functions import length
from flows.language.expressions.parser import parse_template
from flows.language.input_types import UnfitError, canonical, checked
from flows.language.json_values import JsonError, read_items, read_request, value_within
from flows.language.plan import Input
from flows.language.python import DependencyError, Python, requirements_in
from flows.language.raw_json import Picker, compacted, value_of
from flows.language.yaml_format.reader import read
from tests.support.flow_builders import flow_source

VALUE = "${{ inputs.a }}"
CALL = {"kind": "http", "method": "POST", "url": f"https://shop.test/a/{VALUE}/b?q={VALUE}", "query": {"r": VALUE}}
STEPS = (
    CALL | {"id": "json", "headers": {"X-A": VALUE}, "json": {"whole": VALUE, "part": f"<{VALUE}>"}},
    CALL | {"id": "form", "form": {"a": VALUE}},
)
PLAN = read(flow_source(*STEPS, inputs=[{"name": "a"}])).documents[0].compiled
HEADER = b"# /// script\n# requires-python = '>=3.11'\n# dependencies = ['a[b]>=1; os_name == \"x\"']\n# ///\n"
SECRET = "top/secret"
SIGNED = "X-Hub-Signature-256 Stripe-Signature X-Slack-Signature X-Slack-Request-Timestamp X-Gitlab-Token"
SIGNED += " webhook-id webhook-timestamp webhook-signature"


def requests(data):
    """Each value arrives as it is, and changes nothing around it."""
    value = data.decode(errors="replace")
    with suppress(RefusalError):
        with_json, with_form = (fill_request(step.program.request, {"inputs.a": value}) for step in PLAN.steps)
        url = urlsplit(with_json.url)
        assert (url.netloc, list(map(unquote, url.path.split("/")))) == ("shop.test", ["", "a", value, "b"])
        assert parse_qsl(url.query) == [("q", value), ("r", value)]
        assert not set(with_json.headers["X-A"]) & set("\r\n\0")
        assert json.loads(with_json.content) == {"whole": value, "part": f"<{value}>"}
        assert parse_qsl(with_form.content.decode()) == [("a", value)]


def raw_json(data):
    """A path gives what it gives in parsed JSON, and masking leaves JSON."""
    document, _, path = data.partition(b"\0")
    with suppress(JsonError):
        read_items(document)
    try:
        compact = compacted(document)
        keys = path.decode().split(".")
        whole = _parsed(compact)
    except (ValueError, RecursionError):
        return
    picked = Picker(compact).at(keys)
    assert _parsed(picked) == value_within(whole, keys)
    length(value_of(picked))
    try:
        masked = given_json(document, [SECRET]).compact
    except ValueError:
        return
    assert SECRET not in json.dumps(_parsed(masked))


def _parsed(compact):
    return json.loads(compact, parse_float=str, parse_int=str)


def inputs(data):
    text = data.decode(errors="replace")
    for type in ("number", "integer", "boolean", "date", "json"):
        limit = {"number": "-1.5", "integer": "0", "date": "2000-01-01"}.get(type)
        with suppress(UnfitError):
            value = checked(Input(name="a", type=type, min=limit), text, time.monotonic() + 1)
            assert canonical(type, value) == value
            assert type not in ("number", "integer") or Decimal(value) == Decimal(text.strip())


def approvers(data):
    """Whomever a value names as an approver, the same value bars."""
    value, (entry, _) = data.decode(errors="replace"), parse_template(f"user:{VALUE}")
    name, barred = one_name(f"user:{value}"), []
    with suppress(EvaluationError):
        barred = [each.username for each in excluded_in(entry, {entry.source: f"user:{value}"})]
    assert all(barred)
    assert not name or name.startswith("@") or barred == [name]


def headers(data):
    """What reaches uv is one package on each line, and never an option or an address."""
    script, _, listed = data.decode(errors="replace").partition("\0")
    with suppress(DependencyError):
        python = Python().with_header_of(script).requiring(requirements_in(listed))
        assert all(each[0].isalnum() and not set(each) & set("\r\n$@/") for each in python.requirements)
        assert not set(python.versions) & set("\r\n")


def deliveries(data):
    content_type, signature, body = (data + b"\0\0").split(b"\0")[:3]
    given = dict.fromkeys(SIGNED.split(), signature.decode("latin-1"))
    assert all(sender.problem("whsec_c2VjcmV0", given, body) for sender in SENDERS.values()) or b"c2Vj" in signature
    request = RequestFactory().post("/", b"", "text/plain")
    request.META["CONTENT_TYPE"] = content_type.decode("latin-1")
    request.content_type = request.META["CONTENT_TYPE"].partition(";")[0]
    with suppress(ActionError):
        json.dumps(_values(request, body, ["body", "body.a", "body.a.0"]), ensure_ascii=False).encode()


def tool_calls(data):
    """An approver is shown each argument of a call that the hook reads, or the diff that stands for it."""
    with suppress(JsonError):
        if isinstance(event := read_request(data), dict) and isinstance(arguments := event.get("tool_input"), dict):
            # No file of this machine is read.
            arguments = arguments | {"file_path": "/absent/a"}
            _, terms = request_of_claude_code(str(event.get("tool_name")), arguments, "", {})
            hidden = arguments.keys() - terms["details"].keys()
            assert not hidden or (hidden <= {"old_string", "new_string", "content"} and terms["details"]["diff"])


TARGETS = {
    "requests": (requests, ['a/../b?c=d&e#f "é" %2F\\'.encode(), b"\r\nX: y"]),
    "json": (
        raw_json,
        [b'{"a": [1.50, {"b": "top\\/secret \\u00e9\\ud83d\\ude00"}], "": null}\0a.1.b', b"[[-0]]\x000"],
    ),
    "inputs": (inputs, [b" +1.50e3", b"1.000", b"Yes", b"2026-02-28", b'{"a": [1.10, "\\u00e9"]}']),
    "approvers": (approvers, [b"Ann", b"@ann, Bo <bo@shop.test>", b'["a", "group:b"]']),
    "headers": (headers, [HEADER + b"\0c==2 # d"]),
    "deliveries": (
        deliveries,
        [
            b'application/json\0t=1,v1=00\0{"a": [1, "\\u00e9"]}',
            b"application/x-www-form-urlencoded\0v1,AA== v0=00\0a=1&a=%C3%A9&payload=%7B%7D",
            b'multipart/form-data; boundary=B\0\0--B\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n--B--\r\n',
        ],
    ),
    "tool_calls": (
        tool_calls,
        [
            b'{"tool_name": "Edit", "tool_input": {"old_string": "a\\n", "new_string": "b", "replace_all": true}}',
            b'{"tool_name": "Write", "tool_input": {"content": "a"}}',
            b'{"tool_name": "Bash", "tool_input": {"command": "ls", "timeout": 1.50}}',
        ],
    ),
}
