"""The inbox: approval requests and decisions."""

from functools import partial

from ninja import Query, Router

from console.api.auth import VIEWERS, MemberRequest
from console.api.schemas.approvals import Approval, ApprovalFilter, DecisionBody, Inbox
from console.api.schemas.base import Page
from console.presenters import approvals as present
from executions.actions.approvals import access_approval, approvals_of, decide_approval, waiting_for

router = Router(tags=["Approvals"])


@router.get("/inbox", response=Inbox, auth=VIEWERS)
def get_inbox(request: MemberRequest) -> Inbox:
    return Inbox(waiting=waiting_for(request.auth).count())


@router.get("/approvals", response=Page[Approval], auth=VIEWERS)
def list_approvals(request: MemberRequest, query: Query[ApprovalFilter]) -> Page[Approval]:
    rows = present.for_requests(waiting_for(request.auth) if query.mine else approvals_of(request.auth))
    if query.state:
        rows = rows.filter(state=query.state)
    if query.closed:
        rows = rows.exclude(closed_at=None)
    if query.execution:
        rows = rows.filter(
            attempt__execution__workspace=request.auth.workspace, attempt__execution__name=query.execution
        )
    show = partial(present.request, request.auth)
    return query.rising("expires_at", rows, show) if query.mine else query.newest_first(rows, show)


@router.get("/approvals/{name}", response=Approval, auth=VIEWERS)
def get_approval(request: MemberRequest, name: str) -> Approval:
    return present.request(request.auth, access_approval(request.auth, name))


# Open to viewers, since a request can name one. The action checks who may decide.
@router.post("/approvals/{name}/decision", response=Approval, auth=VIEWERS)
def decide(request: MemberRequest, name: str, body: DecisionBody) -> Approval:
    decide_approval(request.auth, name, body.decision, body.comment or "", body.digest)
    return get_approval(request, name)
