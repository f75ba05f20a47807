"""Groups of people, which approvals and protections name as `group:NAME`."""

from django.conf import settings
from django.db.models import Prefetch, prefetch_related_objects
from ninja import Query, Router

from console.api.auth import ADMINS, VIEWERS, MemberRequest
from console.schemas.base import Page
from console.schemas.paging import Paging
from console.schemas.people import Group, GroupBody, GroupDetail
from flows.base.errors import InvalidError
from flows.definitions.joining import naming
from flows.language.names import Approver
from flows.workspaces import groups, models

router = Router(tags=["Members"])


@router.get("/groups", response=Page[Group], auth=VIEWERS)
def list_groups(request: MemberRequest, paging: Query[Paging]) -> Page[Group]:
    return paging.newest_first(request.auth.workspace.groups.prefetch_related(_members()), _present)


@router.get("/groups/{name}", response=GroupDetail, auth=VIEWERS)
def get_group(request: MemberRequest, name: str) -> GroupDetail:
    group = groups.access_group(request.auth, name)
    prefetch_related_objects([group], _members())
    workspace, approver = request.auth.workspace, Approver.for_group(name)
    flows, agents = naming(workspace, "Flow", approver), naming(workspace, "Agent", approver)
    return GroupDetail(**dict(_present(group)), flows=flows, agents=agents)


@router.put("/groups/{name}", response=Group, auth=ADMINS)
def set_group(request: MemberRequest, name: str, body: GroupBody) -> Group:
    """Make a group, or change it. The open votes of those who leave it lapse, where they rested on it."""
    if body.sso_group and not (settings.OIDC and settings.OIDC.groups_claim):
        raise InvalidError("To follow a provider's group, set up single sign-on with SAYSO_OIDC_GROUPS_CLAIM.")
    groups.set_group(request.auth, name, body.members, body.sso_group)
    return get_group(request, name)


@router.delete("/groups/{name}", response={204: None}, auth=ADMINS)
def delete_group(request: MemberRequest, name: str) -> None:
    """It is refused while a secret or an environment takes the group's approval."""
    groups.delete_group(request.auth, name)


def _members() -> "Prefetch[str]":
    places = models.GroupMember.objects.select_related("member__user").only("group", "member__user__username")
    return Prefetch("places", places)


def _present(group: models.Group) -> Group:
    members = sorted(place.member.user.username for place in group.places.all())
    return Group(name=group.name, members=members, sso_group=group.sso_group)
