"""The address at which webhooks are called. It lies outside the API, since its callers have no account."""

from collections import defaultdict
from collections.abc import Iterable
from email.parser import BytesParser
from email.policy import HTTP
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

import webencodings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from console.api.errors import respond
from console.api.json_text import parse_delivery, scope_of
from executions.models import FiringOutcome
from executions.triggers.webhooks import MAX_BODY_BYTES, WebhookCall, receive
from flows.base.errors import ActionError, InvalidError
from flows.base.write import UNAVAILABLE
from flows.language.expressions.evaluation import Scope
from flows.language.expressions.tree import as_keys
from flows.language.json_values import value_within
from flows.language.triggers import HIDDEN_HEADERS

_STATUS = {FiringOutcome.SKIPPED: 200, FiringOutcome.FAILED: 422}
_MOST_FIELDS = 1000
_NOT_MULTIPART = "This is not a valid multipart form. It needs its boundary, and a name for each part."


@csrf_exempt
@require_POST
def call_webhook(request: HttpRequest, workspace: str, flow: str, name: str) -> HttpResponse:
    body = request.read(MAX_BODY_BYTES + 1)
    call = WebhookCall(body=body, headers=request.headers, read=partial(_values, request, body))
    try:
        entry, challenge, must_be_ok = receive(workspace, flow, name, call)
    except (ActionError, *UNAVAILABLE) as error:
        return respond(request, error)
    if challenge is not None:
        return JsonResponse({"challenge": challenge})
    answer = {"outcome": entry.outcome, "detail": entry.reason, "execution": entry.execution or None}
    status = _STATUS.get(FiringOutcome(entry.outcome), 200 if must_be_ok else 202)
    return JsonResponse(answer, status=status)


def _values(request: HttpRequest, body: bytes, names: Iterable[str]) -> Scope:
    paths = {name: as_keys(name.split(".")) for name in names}
    within_body = [keys for root, *keys in paths.values() if root == "body"]
    try:
        # A body that nothing reads may be in any format.
        data = _data_in(request, body, within_body) if within_body else None
    except UnicodeError:
        raise InvalidError("The body holds invalid Unicode. Send it as UTF-8.") from None
    values = {
        name: value_within(data, keys) if root == "body" else _header(request, keys[0])
        for name, (root, *keys) in paths.items()
    }
    return scope_of(values)


def _header(request: HttpRequest, name: str) -> str | None:
    """Django takes `_` for `-`. Stored flows may name a hidden header that way, so the reader cannot refuse it."""
    return None if name.lower().replace("_", "-") in HIDDEN_HEADERS else request.headers.get(name)


def _data_in(request: HttpRequest, body: bytes, paths: list[list[str]]) -> Any:
    if request.content_type == "multipart/form-data":
        # Only what is read must be text, since a file may come along.
        read = {"payload", *(keys[0] for keys in paths if keys)}
        parts = _multipart_fields(request.headers["Content-Type"], body)
        return _form([(name, _decoded(value)) for name, value in parts if name in read or [] in paths], paths)
    text = _decoded(body)
    if not text.strip():
        return None
    # `curl -d` calls whatever it sends a form.
    is_form = request.content_type == "application/x-www-form-urlencoded" and "=" in text
    if not is_form or text.lstrip().startswith(("{", "[")):
        return parse_delivery(text)
    _check_field_count(text.count("&") + 1)
    # A value's own line ends are encoded, so a bare one is the end of the file that the form was sent from.
    text = text.rstrip("\r\n")
    return _form(parse_qsl(text, keep_blank_values=True, encoding="utf-8-sig", errors="strict"), paths)


def _decoded(data: bytes) -> str:
    text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
    return text


def _multipart_fields(content_type: str, body: bytes) -> list[tuple[str, bytes]]:
    """Parse a multipart form. Django would replace bytes that are not UTF-8, and set aside fields sent as files."""
    parser, head = BytesParser(policy=HTTP), f"Content-Type: {content_type}\r\n\r\n".encode()
    try:
        _check_field_count(body.count(f"--{parser.parsebytes(head).get_boundary()}".encode()) - 1)
        message = parser.parsebytes(head + body)
        parts = [
            (each.get_param("name", header="content-disposition"), each.get_payload(decode=True))
            for each in message.iter_parts()
        ]
    # The parser notes most faults as defects, but raises these for a header that ends too soon or nests too deeply.
    except (IndexError, RecursionError):
        raise InvalidError(_NOT_MULTIPART) from None
    fields = [(name, value) for name, value in parts if isinstance(name, str) and isinstance(value, bytes)]
    if message.defects or len(fields) < len(parts):
        raise InvalidError(_NOT_MULTIPART)
    return fields


def _check_field_count(count: int) -> None:
    if count > _MOST_FIELDS:
        raise InvalidError(f"A form has at most {_MOST_FIELDS:,} fields.")


def _form(fields: list[tuple[str, str]], paths: list[list[str]]) -> Any:
    """A field is a list if it is repeated, or if it is read as one: `body.host.0` also finds a single host."""
    values = defaultdict(list)
    for name, value in fields:
        values[name].append(value)
    if len(values.get("payload", ())) == 1:
        return parse_delivery(values["payload"][0])
    lists = {keys[0] for keys in paths if len(keys) > 1}
    return {name: each if len(each) > 1 or name in lists else each[0] for name, each in values.items()}
