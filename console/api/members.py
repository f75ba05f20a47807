"""The members of a workspace: people, and service accounts."""

from ninja import Query, Router

from console.addresses import base_url
from console.api.auth import ADMINS, SIGNED_IN_ADMINS, VIEWERS, MemberRequest
from console.api.paging import Paging
from console.api.schemas.base import Page
from console.api.schemas.people import Link, Member, MemberDetail, NamedIn, RoleBody, ServiceAccountBody
from flows.approvers import flows_naming
from flows.workspaces import disabling, members, models, service_accounts
from flows.workspaces.custody import is_in_custody
from flows.workspaces.passwords import password_link_for_member

router = Router(tags=["Members"])


@router.get("/members", response=Page[Member], auth=VIEWERS)
def list_members(request: MemberRequest, paging: Query[Paging]) -> Page[Member]:
    """People and service accounts."""
    return paging.newest_first(request.auth.workspace.members.select_related("user"), _present)


@router.get("/members/{username}", response=MemberDetail, auth=ADMINS)
def get_member(request: MemberRequest, username: str) -> MemberDetail:
    """What to know before removing or disabling someone."""
    member = members.access_colleague(request.auth, username)
    return MemberDetail(
        **dict(_present(member)),
        flows=flows_naming(request.auth.workspace, username),
        manageable=is_in_custody(member.user, request.auth),
    )


@router.put("/members/{username}", response=Member, auth=ADMINS)
def set_member(request: MemberRequest, username: str, body: RoleBody) -> Member:
    """Change a member's role. An owner of the server can also add an existing account this way."""
    return _present(members.assign_role(request.auth, username, body.role))


@router.delete("/members/{username}", response=NamedIn, auth=ADMINS)
def remove_member(request: MemberRequest, username: str) -> NamedIn:
    """Their sockets close, and their open votes and invitations lapse. A service account loses its tokens."""
    members.remove_member(request.auth, username)
    return NamedIn(flows=flows_naming(request.auth.workspace, username))


@router.post("/members/{username}/disable", response=MemberDetail, auth=ADMINS)
def disable_member(request: MemberRequest, username: str) -> MemberDetail:
    """Shut a `manageable` account out. It keeps its role, and loses its sign-ins, tokens and open votes."""
    disabling.disable_member(request.auth, username)
    return get_member(request, username)


@router.post("/members/{username}/enable", response=MemberDetail, auth=ADMINS)
def enable_member(request: MemberRequest, username: str) -> MemberDetail:
    disabling.enable_member(request.auth, username)
    return get_member(request, username)


@router.post("/members/{username}/password-link", response=Link, auth=SIGNED_IN_ADMINS)
def create_password_link(request: MemberRequest, username: str) -> Link:
    """A link that sets a `manageable` person's password, for a day. Using it revokes their tokens. Needs a sign-in."""
    return Link(url=password_link_for_member(request.auth, username, base_url(request)))


@router.get("/service-accounts", response=Page[Member], auth=ADMINS)
def list_service_accounts(request: MemberRequest, paging: Query[Paging]) -> Page[Member]:
    return paging.newest_first(service_accounts.service_accounts_of(request.auth.workspace), _present)


@router.post("/service-accounts", response=Member, auth=ADMINS)
def create_service_account(request: MemberRequest, body: ServiceAccountBody) -> Member:
    """An account for CI, with tokens and no password, which cannot approve. Change or remove it as a member."""
    return _present(service_accounts.create_service_account(request.auth, body.name, body.role))


def _present(member: models.Member) -> Member:
    user = member.user
    return Member(username=user.username, role=member.role, is_service=user.is_service, disabled=not user.is_active)
