"""What an attempt said: its log, and an agent's answer."""

import io
from typing import Annotated

from django.http import HttpResponseBase
from ninja import Query, Router

from console.api.auth import VIEWERS, MemberRequest
from console.api.file_responses import TEXT, send_file
from executions.actions.access import access_attempt
from executions.paths import answer_file, log_file
from flows.workspaces.errors import NotFoundError

router = Router(tags=["Logs and files"])

AttemptNumber = Annotated[int | None, Query(ge=1, lt=2**31, description="The last attempt by default.")]
_GIVES_TEXT = {"responses": {200: {"content": {"text/plain": {"schema": {"type": "string"}}}}}}


@router.get("/flow-executions/{name}/steps/{path:step}/logs", auth=VIEWERS, openapi_extra=_GIVES_TEXT)
def get_logs(request: MemberRequest, name: str, step: str, attempt: AttemptNumber = None) -> HttpResponseBase:
    """Both streams of an attempt so far. The log only grows, so `Range` follows it."""
    found = access_attempt(request.auth, name, step, attempt)
    log = log_file(found).open("rb") if found and log_file(found).exists() else io.BytesIO()
    return send_file(request, log, TEXT)


@router.get("/flow-executions/{name}/steps/{path:step}/answer", auth=VIEWERS, openapi_extra=_GIVES_TEXT)
def get_answer(request: MemberRequest, name: str, step: str, attempt: AttemptNumber = None) -> HttpResponseBase:
    """An agent's answer as it gave it, whatever later steps did to the copy under /flow."""
    found = access_attempt(request.auth, name, step, attempt)
    if found is None or not answer_file(found).exists():
        raise NotFoundError(f"Step '{step}' has given no answer.")
    return send_file(request, answer_file(found).open("rb"), TEXT)
