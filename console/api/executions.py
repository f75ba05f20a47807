"""Starting, watching and steering executions."""

from typing import Annotated, Any

from ninja import Header, Query, Router
from pydantic import TypeAdapter, ValidationError

from console.api.auth import ADMINS, EDITORS, VIEWERS, MemberRequest
from console.api.json_text import event_data, input_texts, json_names
from console.api.logs import AttemptNumber, ItemNumber
from console.api.query_strings import pairs_in
from console.live.hub import HAS_WAITED, Held
from console.presenters import executions as present
from console.presenters.items import item_page
from console.schemas.artifacts import Reference, UploadReference
from console.schemas.base import Page
from console.schemas.executions import (
    Event,
    Execution,
    ExecutionFilter,
    ExecutionSummary,
    Item,
    ItemFilter,
    ItemRun,
    JournalEntry,
    RetryBody,
    StartBody,
    StartedExecution,
    Wanted,
)
from console.schemas.paging import Paging
from executions import models
from executions.actions import control, deletion
from executions.actions.access import (
    access_artifact,
    access_attempt,
    access_execution,
)
from executions.actions.finding import Filter, matching
from executions.actions.start import start_execution
from executions.files.uploads import InputFile, access_upload, from_artifact, from_upload
from executions.runtime.tracing import accepted
from executions.store.creation import AlreadyStartedError
from flows.base.errors import InvalidError, NotFoundError
from flows.compiled import plan_of
from flows.definitions.versions import access_version
from flows.workspaces.models import Member

router = Router(tags=["Executions"])

MAX_WAIT_SECONDS = 60
Wait = Annotated[float, Query(ge=0, le=MAX_WAIT_SECONDS)]
IdempotencyKey = Annotated[str, Header(alias="Idempotency-Key", max_length=255)]
_NO_FEEDBACK = RetryBody(feedback=None)
ANY_OBJECT = {"requestBody": {"content": {"application/json": {"schema": {"type": "object"}}}}}

_REFERENCE = TypeAdapter[Reference](Reference)


@router.get("/flow-executions", response=Page[ExecutionSummary], auth=VIEWERS)
def list_executions(request: MemberRequest, query: Query[ExecutionFilter]) -> Page[ExecutionSummary]:
    ids = matching(request.auth, filter_of(query), query.limit + 1, query.place())
    rows = present.for_summaries(models.Execution.objects.filter(pk__in=ids)).order_by("-created_at", "-pk")
    page = query.page(iter(rows), present.summary, "created_at")
    return present.with_usage(page, request.auth.workspace)


@router.post("/flow-executions", response=StartedExecution, auth=EDITORS)
def start(request: MemberRequest, body: StartBody, key: IdempotencyKey = "") -> StartedExecution:
    """Start a flow. With an `Idempotency-Key`, the request is safe to repeat."""
    inputs = inputs_of(request.auth, body)
    worktree = input_file_of(request.auth, body.worktree) if body.worktree else None
    traceparent = accepted(request.headers.get("traceparent", ""))
    try:
        execution = start_execution(
            request.auth, body.flow, inputs, body.version, key, worktree=worktree, traceparent=traceparent
        )
        is_earlier = False
    except AlreadyStartedError as error:
        execution, is_earlier = error.first, True
    return StartedExecution.model_construct(**vars(present.whole(execution.pk)), already_started=is_earlier)


@router.get("/flow-executions/{name}", response=Execution, auth=VIEWERS)
def get_execution(request: MemberRequest, name: str, wait: Wait = 0) -> Execution | Held:
    """With `wait`, the answer is held for up to that many seconds, until the execution ends."""
    execution = access_execution(request.auth, name)
    if wait and not execution.finished_at and HAS_WAITED not in request.META:
        return Held(execution.pk, wait)
    return present.whole(execution.pk)


@router.delete("/flow-executions/{name}", response={204: None}, auth=ADMINS)
def delete_execution(request: MemberRequest, name: str) -> None:
    """Delete an ended execution, with its children, its logs, its artifacts and its own drive."""
    deletion.delete_execution(request.auth, name)


@router.post("/flow-executions/{name}/cancel", response=Execution, auth=EDITORS)
def cancel(request: MemberRequest, name: str) -> Execution:
    return present.whole(control.cancel_execution(request.auth, name).pk)


@router.post("/flow-executions/{name}/pause", response=Execution, auth=EDITORS)
def pause_execution(request: MemberRequest, name: str) -> Execution:
    """Programs that are running finish, and no other starts, in its children either. Time limits run on."""
    return present.whole(control.pause_execution(request.auth, name).pk)


@router.post("/flow-executions/{name}/resume", response=Execution, auth=EDITORS)
def resume_execution(request: MemberRequest, name: str) -> Execution:
    return present.whole(control.resume_execution(request.auth, name).pk)


@router.post("/flow-executions/{name}/steps/{path:step}/retry", response=Execution, auth=EDITORS)
def retry(request: MemberRequest, name: str, step: str, body: RetryBody = _NO_FEEDBACK) -> Execution:
    """Reopen a failed execution. What succeeded is kept, and every failed or cancelled step runs again.

    For a blocked step, grant one more attempt.
    """
    return present.whole(control.retry_step(request.auth, name, step, body.feedback or "").pk)


@router.get("/flow-executions/{name}/steps/{path:step}/items", response=Page[Item], auth=VIEWERS)
def list_items(request: MemberRequest, name: str, step: str, query: Query[ItemFilter]) -> Page[Item]:
    """The items of a step with `for_each`, in the list's order."""
    return item_page(access_attempt(request.auth, name, step, query.attempt), query)


@router.get("/flow-executions/{name}/steps/{path:step}/item-run", response=ItemRun, auth=VIEWERS)
def get_item_run(
    request: MemberRequest, name: str, step: str, item: ItemNumber, attempt: AttemptNumber = None
) -> ItemRun:
    """How the step's program ran for one item. Its log and its answer take `item` too."""
    run = access_attempt(request.auth, name, step, attempt, item)
    if not (run and run.item):
        raise NotFoundError(f"Step '{step}' has run no program for that item.")
    return present.item_run(run)


@router.post("/flow-executions/{name}/events/{event}", response=Event, auth=EDITORS, openapi_extra=ANY_OBJECT)
def send_event(request: MemberRequest, name: str, event: str, key: IdempotencyKey = "") -> Event:
    """The body, a JSON object or nothing, becomes the outputs and the JSON of the step that waits for the event."""
    return present.event(control.send_event(request.auth, name, event, event_data(request.body), key))


@router.get("/flow-executions/{name}/history", response=Page[JournalEntry], auth=VIEWERS)
def list_history(request: MemberRequest, name: str, paging: Query[Paging]) -> Page[JournalEntry]:
    journal = access_execution(request.auth, name).journal.all()
    return paging.newest_first(journal, lambda entry: present.journal_entry(name, entry))


def filter_of(wanted: Wanted) -> Filter:
    plain = {name: getattr(wanted, name) for name in Wanted.model_fields.keys() - {"input", "label"}}
    return Filter(**plain, inputs=pairs_in("input", wanted.input), labels=pairs_in("label", wanted.label))


def inputs_of(member: Member, start: StartBody) -> dict[str, str | InputFile]:
    """An object is the value of an input whose type is `json`. For any other, it names a file."""
    given, as_json = start.inputs or {}, set[str]()
    if any(isinstance(value, list | dict) for value in given.values()):
        as_json = json_names(plan_of(access_version(member.workspace, "Flow", start.flow, start.version).pk).inputs)
    references = {key: value for key, value in given.items() if isinstance(value, dict) and key not in as_json}
    files = {key: input_file_of(member, _reference(key, value)) for key, value in references.items()}
    return {**input_texts({key: value for key, value in given.items() if key not in files}, as_json), **files}


def input_file_of(member: Member, reference: Reference) -> InputFile:
    if isinstance(reference, UploadReference):
        return from_upload(access_upload(member.workspace, reference.upload))
    return from_artifact(access_artifact(member, reference.artifact))


def _reference(key: str, value: dict[str, Any]) -> Reference:
    try:
        return _REFERENCE.validate_python(value)
    except ValidationError:
        raise InvalidError(
            f"The input {key[:64]!r} must be text, a number, a boolean, or an object with only `upload` or `artifact`. "
            "Send other JSON as a string."
        ) from None
