"""The JSON that an attempt gave: whole, or one value at a time for a tree."""

import io
from collections.abc import Mapping
from itertools import islice
from typing import Annotated, Any

from django.http import HttpResponseBase
from ninja import Query, Router

from console.api.auth import VIEWERS, MemberRequest
from console.api.file_responses import send_file
from console.api.logs import AttemptNumber, ItemNumber
from console.schemas.step_json import JsonMember, JsonType, JsonValue
from executions.actions.access import access_attempt
from executions.engine.step_json import JSON_FORM
from flows.base.errors import InvalidError, NotFoundError
from flows.base.write import release_connection
from flows.language.raw_json import Picker, members_of
from flows.language.wording import clipped

router = Router(tags=["Logs and files"], auth=VIEWERS)

_GIVES_JSON: dict[str, Any] = {"responses": {200: {"content": {"application/json": {"schema": {}}}}}}
_TYPES: dict[bytes, JsonType] = {
    b"{": "object",
    b"[": "list",
    b'"': "string",
    b"t": "boolean",
    b"f": "boolean",
    b"n": "null",
}
_SHOWN_CHARACTERS = 500


@router.get("/flow-executions/{name}/steps/{path:step}/json", openapi_extra=_GIVES_JSON)
def get_json(
    request: MemberRequest, name: str, step: str, attempt: AttemptNumber = None, item: ItemNumber = None
) -> HttpResponseBase:
    """An attempt's whole JSON, with no blanks and with secrets masked."""
    return send_file(request, io.BytesIO(_content(request, name, step, attempt, item)), "application/json")


@router.get("/flow-executions/{name}/steps/{path:step}/json-value", response=JsonValue)
def get_json_value(
    request: MemberRequest,
    name: str,
    step: str,
    key: Annotated[list[str] | None, Query(max_length=100, description="The path, one key or index each.")] = None,
    attempt: AttemptNumber = None,
    item: ItemNumber = None,
    skip: Annotated[int, Query(ge=0, lt=2**31, description="How many members to pass over.")] = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
) -> JsonValue:
    """One value of an attempt's JSON, with some of its members."""
    try:
        value = Picker(_content(request, name, step, attempt, item)).at(key or ())
        members = members_of(value)
        named = members.items() if isinstance(members, Mapping) else enumerate(members or ())
        shown = [JsonMember(key=str(at), **_facts(bytes(each))) for at, each in islice(named, skip, skip + limit)]
        return JsonValue(**_facts(value, members), members=shown)
    except ValueError as error:
        raise InvalidError(f"This JSON cannot be shown. {error}") from None


def _content(request: MemberRequest, name: str, step: str, attempt: int | None, item: int | None) -> bytes:
    found = access_attempt(request.auth, name, step, attempt, item)
    if found is None or not found.json:
        raise NotFoundError(f"Step '{step}' has given no JSON.")
    load = found.execution.load
    release_connection()
    try:
        return JSON_FORM.decode(found.json).content(load)
    except FileNotFoundError:
        raise NotFoundError(f"The JSON of step '{step}' is no longer in the data folder.") from None


def _facts(value: bytes, members: Any = None) -> dict[str, Any]:
    members = members_of(value) if members is None else members
    start = value[: 4 * _SHOWN_CHARACTERS + 4].decode(errors="ignore")
    return {
        "type": _TYPES.get(value[:1], "number"),
        "text": clipped(start, _SHOWN_CHARACTERS),
        "length": None if members is None else len(members),
    }
