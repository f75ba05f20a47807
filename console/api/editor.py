"""What the editor asks about a text. The browser has no validator of its own, and nothing here is stored."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cache, partial, wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Router

from console.api.auth import VIEWERS, MemberRequest
from console.api.definitions import bundle_in, draft_in
from console.presenters.analyses import WorkspaceFacts, bundle_analysis, source_analysis
from console.schemas.editor import (
    Analysis,
    AnalyzeBody,
    Completions,
    Documents,
    EditBody,
    Edited,
    FieldBody,
    FieldOffers,
    Hover,
    Language,
    PositionBody,
    ProjectLayout,
    SavedDocument,
    SourceBody,
    Weakenings,
    WeakeningsBody,
)
from flows.base.errors import InvalidError
from flows.base.side_process import LARGE_BYTES, SideProcess
from flows.base.write import release_connection
from flows.definitions.drafts import check_size, documents_of, read_draft
from flows.definitions.versions import latest_numbers, weakened_by
from flows.language.assistance import completion
from flows.language.assistance.forms import describe_kinds
from flows.language.bundle import Bundle
from flows.language.documents import Document
from flows.language.editing.draft import Draft
from flows.language.editing.editor import edited
from flows.language.editing.effects import removal_of
from flows.language.editing.operations import EditError
from flows.language.names import RUNS_FOLDER, VIA_FOLDER
from flows.language.project import MAX_PROJECT_BYTES
from flows.language.yaml_format.json_schema import json_schema
from flows.language.yaml_format.language import DOCUMENT, STEP
from flows.workspaces.models import Member

router = Router(tags=["Editor"], auth=VIEWERS)
public_router = Router(tags=["Editor"], auth=None)

_PROJECT_LAYOUT = ProjectLayout(
    kept_folders=[VIA_FOLDER],
    skipped_folders=[".git", ".venv", "node_modules", RUNS_FOLDER],
    flow_pattern=r"^\s*(\[\s*)?nodes\s*[.=\]]",
    agent_pattern=r"""^kind:\s*["']?agent\b""",
    max_bytes=MAX_PROJECT_BYTES,
)

_side_process = SideProcess("import django; django.setup()")


def _aside_if_large(route: Callable[..., Any]) -> Callable[..., Any]:
    """Run the route in another process if its text is large, including the encoding of the answer."""

    @wraps(route)
    def routed(request: MemberRequest, body: Any) -> Any:
        if len(request.body) <= LARGE_BYTES:
            return route(request, body)
        release_connection()
        return HttpResponse(_side_process.call(_answer, routed, request.auth, body), content_type="application/json")

    return routed


def _answer(routed: Any, member: Member, body: Any) -> bytes:
    request: Any = HttpRequest()
    request.auth = member
    try:
        answer: str = routed.__wrapped__(request, body).model_dump_json()
    finally:
        release_connection()
    return answer.encode()


@router.post("/editor/analyze", response=Analysis)
@_aside_if_large
def analyze(request: MemberRequest, body: AnalyzeBody) -> Analysis:
    """The problems, the graph and the data of a source. For TOML, a diagnostic has a `file` and no `step`."""
    draft = draft_in(body)
    files = draft if isinstance(draft, Bundle) else None
    if files and files.entry:
        return bundle_analysis(request.auth, files)
    return source_analysis(request.auth, _draft(SourceBody(source=body.source, kind=body.kind)), files)


@router.post("/editor/weakenings", response=Weakenings)
@_aside_if_large
def list_weakenings(request: MemberRequest, body: WeakeningsBody) -> Weakenings:
    """What saving the source would ask people less than the current version does. Nothing, while it has errors."""
    documents = read_draft(draft_in(body), body.kind).reading.documents
    document = next((each for each in documents if each.kind == body.kind), None)
    return Weakenings(weakenings=weakened_by(request.auth.workspace, document, name=body.against) if document else [])


@router.post("/editor/documents", response=Documents)
@_aside_if_large
def list_documents(request: MemberRequest, body: AnalyzeBody) -> Documents:
    """What there is to save: each document of a source, or a TOML flow and the agents that its project defines."""
    numbers = cache(partial(latest_numbers, request.auth.workspace))

    def present(document: Document) -> SavedDocument:
        kind, name = document.kind, document.metadata["name"]
        return SavedDocument(kind=kind, name=name, source=document.source, version=numbers(kind).get(name, 0))

    own, *others = map(present, documents_of(draft_in(body), body.kind))
    return Documents(own=own, others=others)


@router.post("/editor/edit", response=Edited)
@_aside_if_large
def edit(request: MemberRequest, body: EditBody) -> Edited:
    """The source with only the text changed that the edits are about, and its analysis.

    Nothing is stored, so a removal is its own dry run: show `removal`, then take `source` or drop it.
    An edit is refused with 422 and a reason if the text has a syntax error, or if it would make a cycle or change
    something else through an alias. It may leave the flow with other errors.
    """
    if (body.edit is None) == (body.edits is None):
        raise InvalidError("Send either `edit` or `edits`.")
    draft = _draft(body)
    edits = [one.operation() for one in ([body.edit] if body.edit else body.edits or [])]
    try:
        result, removal = edited(draft, edits), removal_of(draft.data, edits)
    except EditError as error:
        raise InvalidError(str(error)) from None
    analysis = source_analysis(request.auth, result, bundle_in(body, body.source))
    return Edited(**dict(analysis), source=result.source, removal=removal)


@router.get("/editor/language", response=Language)
def get_language(request: MemberRequest) -> Language:
    """Every field of documents and of steps, to make forms from. It changes only with Sayso's version."""
    return Language(documents=describe_kinds(DOCUMENT), steps=describe_kinds(STEP), project=_PROJECT_LAYOUT)


@router.post("/editor/complete", response=Completions)
@_aside_if_large
def complete(request: MemberRequest, body: PositionBody) -> Completions:
    """What can be written at a position. The text may be half typed."""
    check_size(body.source)
    found = completion.complete(
        body.source, body.kind, body.line, body.column, WorkspaceFacts(request.auth, body.paths)
    )
    return Completions(span=found.span, items=[asdict(item.offer) | {"text": item.text} for item in found.items])


@router.post("/editor/hover", response=Hover)
@_aside_if_large
def hover(request: MemberRequest, body: PositionBody) -> Hover:
    """Help on the field, value or name at a position."""
    check_size(body.source)
    found = completion.hover(body.source, body.kind, body.line, body.column, WorkspaceFacts(request.auth))
    return Hover(hover=asdict(found.offer) | {"span": found.span} if found else None)


@router.post("/editor/offers", response=FieldOffers)
@_aside_if_large
def list_offers(request: MemberRequest, body: FieldBody) -> FieldOffers:
    """What a form can offer for a field, which need not be set: completion by step and path."""
    try:
        offers = completion.offers_for_field(_draft(body), body.id, tuple(body.path), WorkspaceFacts(request.auth))
    except EditError as error:
        raise InvalidError(str(error)) from None
    return FieldOffers.model_validate(offers)


@public_router.get("/schema.json", response=dict[str, Any])
def get_json_schema(request: HttpRequest) -> dict[str, Any]:
    """The JSON Schema of flow and agent files, as `sayso schema` prints it."""
    return json_schema()


def _draft(body: SourceBody) -> Draft:
    check_size(body.source)
    return Draft(body.source, body.kind)
