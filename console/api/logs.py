"""An attempt's log, and an agent's answer."""

import io
from typing import IO, Annotated

from django.http import HttpResponseBase
from ninja import Query, Router

from console.api.auth import VIEWERS, MemberRequest
from console.api.file_responses import TEXT, send_file
from console.schemas.executions import LogMatches
from executions.actions.access import access_attempt
from executions.content.log_search import search_log
from executions.files.paths import answer_file, log_file
from executions.models import Attempt
from flows.base.errors import NotFoundError
from flows.base.write import release_connection

router = Router(tags=["Logs and files"])

AttemptNumber = Annotated[int | None, Query(ge=1, lt=2**31, description="The last attempt by default.")]
ItemNumber = Annotated[int | None, Query(ge=1, lt=2**31, description="For a step with `for_each`, which item.")]
_GIVES_TEXT = {"responses": {200: {"content": {"text/plain": {"schema": {"type": "string"}}}}}}


@router.get("/flow-executions/{name}/steps/{path:step}/logs", auth=VIEWERS, openapi_extra=_GIVES_TEXT)
def get_logs(
    request: MemberRequest, name: str, step: str, attempt: AttemptNumber = None, item: ItemNumber = None
) -> HttpResponseBase:
    """Both streams of an attempt so far. The log only grows, so `Range` follows it."""
    return send_file(request, _open_log(access_attempt(request.auth, name, step, attempt, item)), TEXT)


@router.get("/flow-executions/{name}/steps/{path:step}/log-matches", response=LogMatches, auth=VIEWERS)
def list_log_matches(
    request: MemberRequest,
    name: str,
    step: str,
    q: Annotated[str, Query(max_length=200, pattern=r"^[^\r\n]+$", description="Plain text, in any case.")],
    attempt: AttemptNumber = None,
    item: ItemNumber = None,
    skip: Annotated[int, Query(ge=0, description="How many matches to pass over.")] = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
) -> LogMatches:
    """The lines of the whole log that hold some text, in order. Colours and other escapes are left out."""
    with _open_log(access_attempt(request.auth, name, step, attempt, item)) as log:
        release_connection()
        total, matches = search_log(log, q, range(skip, skip + limit))
    return LogMatches(total=total, items=matches)


@router.get("/flow-executions/{name}/steps/{path:step}/answer", auth=VIEWERS, openapi_extra=_GIVES_TEXT)
def get_answer(
    request: MemberRequest, name: str, step: str, attempt: AttemptNumber = None, item: ItemNumber = None
) -> HttpResponseBase:
    """An agent's answer as it gave it, whatever later steps did to the copy under /flow."""
    found = access_attempt(request.auth, name, step, attempt, item)
    if found is None or not answer_file(found).exists():
        raise NotFoundError(f"Step '{step}' has given no answer.")
    return send_file(request, answer_file(found).open("rb"), TEXT)


def _open_log(attempt: Attempt | None) -> IO[bytes]:
    return log_file(attempt).open("rb") if attempt and log_file(attempt).exists() else io.BytesIO()
