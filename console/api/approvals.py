"""The inbox: approval requests and decisions."""

from collections.abc import Iterator
from functools import partial

from django.db.models import QuerySet
from django.http import HttpResponseBase
from ninja import Query, Router

from console.api.auth import ADMINS, ASKERS, VIEWERS, MemberRequest
from console.api.executions import IdempotencyKey, Wait
from console.api.file_responses import as_download, as_inert
from console.api.json_text import as_text, input_texts, json_names
from console.api.query_strings import pairs_in
from console.live.hub import HAS_WAITED, Held
from console.presenters import approvals as present
from console.schemas.approvals import (
    Approval,
    ApprovalFilter,
    AskBody,
    Briefing,
    DecisionBody,
    DecisionResult,
    Decisions,
    DecisionsBody,
    Inbox,
    ReassignBody,
)
from console.schemas.base import Page
from executions import models
from executions.actions import asks
from executions.actions.access import (
    access_approval,
    approvals_in,
    approvals_of,
    executions_of,
    waiting_for,
    why_files_are_closed,
)
from executions.actions.asks import Ask
from executions.actions.decisions import Decision, decide_approval, decide_together, reassign_approval, withdraw_vote
from executions.approvals.masking import mask_of
from executions.approvals.requests import terms_of
from executions.approvals.search import Search, named_values
from executions.approvals.voters import Voter, voter_of
from flows.base.errors import ForbiddenError, InvalidError, NotFoundError
from flows.language.bundle import Bundle
from flows.language.project import ProjectError
from flows.workspaces.models import Member

router = Router(tags=["Approvals"])

MOST_COUNTED = 100
_TERMS = ("exclude", "quorum", "fields", "wait_seconds")


@router.get("/inbox", response=Inbox, auth=VIEWERS)
def get_inbox(request: MemberRequest) -> Inbox:
    return Inbox(waiting=len(waiting_for(request.auth, MOST_COUNTED)))


@router.get("/approvals", response=Page[Approval], auth=VIEWERS)
def list_approvals(request: MemberRequest, query: Query[ApprovalFilter]) -> Page[Approval]:
    member, voter = request.auth, voter_of(request.auth)
    show = partial(present.request, member, voter=voter)
    values = named_values(pairs_in("input", query.input), pairs_in("label", query.label))
    search = Search(tuple(dict.fromkeys(query.q.casefold().split())), values)
    everything = approvals_of(member)
    rows = search.narrow(_filtered(member, query, everything), member.workspace_id)
    if query.mine:
        waiting = _waiting(member, voter, query, None if rows is everything else rows)
        return query.page(filter(search.holds_for, waiting), show, "expires_at")
    if query.closed:
        closed = present.for_requests(rows.filter(closed_at__isnull=False))
        return query.latest_first("closed_at", closed, show, search.holds_for)
    return query.newest_first(present.for_requests(rows), show, search.holds_for)


def _filtered(member: Member, query: ApprovalFilter, rows: QuerySet[models.Approval]) -> QuerySet[models.Approval]:
    if query.execution:
        execution_id = executions_of(member).filter(name=query.execution).values_list("pk", flat=True).first()
        rows = approvals_in(execution_id) if execution_id else rows.none()
    if query.state:
        rows = rows.filter(state=query.state)
    if query.flow:
        rows = rows.filter(attempt__execution__flow__kind="Flow", attempt__execution__flow__name=query.flow)
    for voter in filter(None, (query.voted and member.user.username, query.decided_by)):
        rows = rows.filter(votes__user__username=voter, votes__lapsed=False)
    return rows


def _waiting(
    member: Member, voter: Voter, query: ApprovalFilter, among: QuerySet[models.Approval] | None
) -> Iterator[models.Approval]:
    after = query.place()
    while True:
        ids = waiting_for(member, query.limit + 1, after, among, voter)
        batch = list(present.for_requests(models.Approval.objects.filter(pk__in=ids)).order_by("expires_at", "pk"))
        yield from batch
        if len(ids) <= query.limit or not batch:
            return
        after = batch[-1].expires_at, batch[-1].pk


@router.post("/approvals", response=Approval, auth=ASKERS)
def ask(request: MemberRequest, body: AskBody, key: IdempotencyKey = "") -> Approval:
    """Ask a person, with no flow. With an `Idempotency-Key`, the request is safe to repeat."""
    details = {"details": body.details} if isinstance(body.details, str) else body.details
    try:
        files = {path: file.content for path, file in Bundle.from_data("", body.files, body.binaries).files.items()}
    except ProjectError as error:
        raise InvalidError(str(error)) from None
    terms = {name: value for name in _TERMS if (value := getattr(body, name)) not in (None, [])}
    terms |= {} if body.approvers is None else {"approvers": body.approvers}
    terms |= {"escalate": [each.model_dump() for each in body.escalate]} if body.escalate else {}
    asked = Ask(body.target, {name: as_text(value) for name, value in details.items()}, body.labels, files, terms)
    return present.request(request.auth, asks.ask(request.auth, asked, key))


@router.get("/approvals/{name}", response=Approval, auth=ASKERS)
def get_approval(request: MemberRequest, name: str, wait: Wait = 0) -> Approval | Held:
    """With `wait`, the answer is held for up to that many seconds, until the request closes."""
    approval = access_approval(request.auth, name)
    if wait and not approval.closed_at and HAS_WAITED not in request.META:
        return Held(approval.attempt.execution_id, wait)
    return present.request(request.auth, approval)


@router.post("/approvals/{name}/cancel", response=Approval, auth=ASKERS)
def cancel_ask(request: MemberRequest, name: str) -> Approval:
    """Withdraw a request that came from outside."""
    asks.cancel_ask(request.auth, name)
    return _current(request, name)


@router.get("/approvals/{name}/briefing", response=Briefing, auth=VIEWERS)
def get_briefing(request: MemberRequest, name: str) -> Briefing:
    """The evidence, what runs if it is approved, who still can, and what changed since the last round."""
    return present.briefing(request.auth, access_approval(request.auth, name))


@router.get("/approvals/{name}/files/{path:path}", auth=VIEWERS)
def get_shown_file(request: MemberRequest, name: str, path: str) -> HttpResponseBase:
    """One of the request's files, as it was when the request was made, with secrets masked."""
    approval = access_approval(request.auth, name)
    mask = mask_of(approval.attempt.execution)
    if reason := why_files_are_closed(request.auth, approval, mask):
        raise ForbiddenError(reason)
    shown = approval.attachments.filter(path=path).first()
    if shown is None:
        raise NotFoundError(f"The request shows no file '{path}'.")
    copy = mask.open(shown)
    if shown.kind == "binary":
        return as_download(request, copy, path)
    return as_inert(request, copy, path)


# Open to viewers, since a request can name one. The action checks who may decide.
@router.post("/approvals/{name}/decision", response=Approval, auth=VIEWERS)
def decide(request: MemberRequest, name: str, body: DecisionBody) -> Approval:
    form = terms_of(access_approval(request.auth, name)).fields if body.fields else ()
    decision = Decision(
        body.decision, body.comment or "", input_texts(body.fields or {}, json_names(form)), body.digest
    )
    decide_approval(request.auth, name, decision)
    return _current(request, name)


@router.post("/decisions", response=Decisions, auth=VIEWERS)
def decide_several(request: MemberRequest, body: DecisionsBody) -> Decisions:
    """Decide up to 100 requests, each against its own digest. One that is refused does not stop the others."""
    digests = [(each.name, each.digest) for each in body.requests]
    refusals = zip(body.requests, decide_together(request.auth, body.decision, body.comment, digests), strict=True)
    return Decisions(items=[DecisionResult(name=each.name, refusal=refusal) for each, refusal in refusals])


@router.delete("/approvals/{name}/vote", response=Approval, auth=VIEWERS)
def withdraw(request: MemberRequest, name: str) -> Approval:
    """Take back your approval, while the request still waits for the rest of its quorum."""
    withdraw_vote(request.auth, name)
    return _current(request, name)


@router.post("/approvals/{name}/reassign", response=Approval, auth=ADMINS)
def reassign(request: MemberRequest, name: str, body: ReassignBody) -> Approval:
    """Add approvers to a request that too few people can approve. Its bans and protections hold for them too."""
    reassign_approval(request.auth, name, body.to)
    return _current(request, name)


def _current(request: MemberRequest, name: str) -> Approval:
    return present.request(request.auth, access_approval(request.auth, name))
