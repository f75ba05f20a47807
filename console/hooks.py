"""The address at which webhooks are called. It lies outside the API, since its callers have no account."""

from collections.abc import Iterable
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from console.api.errors import respond
from console.json_text import as_text, parse_delivery
from executions.models import FiringOutcome
from executions.triggers.webhooks import MAX_BODY_BYTES, WebhookCall, receive
from flows.spec.expressions.evaluation import Scope
from flows.spec.json_values import value_within
from flows.workspaces.errors import ActionError, InvalidError
from flows.workspaces.write import UNAVAILABLE

_STATUS = {FiringOutcome.STARTED: 202, FiringOutcome.SKIPPED: 200, FiringOutcome.FAILED: 422}


@csrf_exempt
@require_POST
def call_webhook(request: HttpRequest, workspace: str, flow: str, name: str) -> HttpResponse:
    body, headers = request.read(MAX_BODY_BYTES + 1), request.headers
    call = WebhookCall(
        body=body,
        signature=headers.get("X-Hub-Signature-256", ""),
        authorization=headers.get("Authorization", ""),
        event=headers.get("X-GitHub-Event", ""),
        key=headers.get("X-GitHub-Delivery") or headers.get("Idempotency-Key", ""),
        read=partial(_values, request, body),
    )
    try:
        entry = receive(workspace, flow, name, call)
    except (ActionError, *UNAVAILABLE) as error:
        return respond(request, error)
    answer = {"outcome": entry.outcome, "detail": entry.reason, "execution": entry.execution or None}
    return JsonResponse(answer, status=_STATUS[FiringOutcome(entry.outcome)])


def _values(request: HttpRequest, body: bytes, names: Iterable[str]) -> Scope:
    paths = {name: name.split(".") for name in names}
    # A body that nothing reads may be in any format.
    data = _data_in(request, body) if any(root == "body" for root, *_ in paths.values()) else None
    values = {
        name: value_within(data, keys) if root == "body" else request.headers.get(keys[0])
        for name, (root, *keys) in paths.items()
    }
    return {name: as_text(value) for name, value in values.items() if value is not None}


def _data_in(request: HttpRequest, body: bytes) -> Any:
    if not body.strip():
        return None
    # `curl -d` calls whatever it sends a form.
    if request.content_type != "application/x-www-form-urlencoded" or body.lstrip().startswith((b"{", b"[")):
        return parse_delivery(body)
    try:
        form = dict(parse_qsl(body.decode(), keep_blank_values=True, errors="strict", max_num_fields=1000))
    except ValueError:
        raise InvalidError("A form is in UTF-8, and has at most 1,000 fields.") from None
    return parse_delivery(form["payload"]) if "payload" in form else form
