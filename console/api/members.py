"""The members of a workspace."""

from ninja import Query, Router

from console.api.auth import ADMINS, VIEWERS, MemberRequest
from console.api.paging import Paging
from console.api.schemas.base import Page
from console.api.schemas.people import Member, RoleBody
from flows.workspaces import members, models
from flows.workspaces.accounts import find_user

router = Router(tags=["Members"])


@router.get("/members", response=Page[Member], auth=VIEWERS)
def list_members(request: MemberRequest, paging: Query[Paging]) -> Page[Member]:
    return paging.newest_first(request.auth.workspace.members.select_related("user"), _present)


@router.put("/members/{username}", response=Member, auth=ADMINS)
def set_member(request: MemberRequest, username: str, body: RoleBody) -> Member:
    """Add an existing account to the workspace, or change its role."""
    return _present(members.set_role(request.auth.workspace, find_user(username), body.role))


@router.delete("/members/{username}", response={204: None}, auth=ADMINS)
def remove_member(request: MemberRequest, username: str) -> None:
    members.remove_member(request.auth.workspace, username)


def _present(member: models.Member) -> Member:
    return Member(username=member.user.username, role=member.role)
