"""The members of a workspace: people, and service accounts."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone
from ninja import Query, Router

from console.api.auth import ADMINS, SIGNED_IN_ADMINS, VIEWERS, MemberRequest
from console.schemas.base import Page
from console.schemas.paging import Paging
from console.schemas.people import (
    Cover,
    CoverBody,
    Link,
    Member,
    MemberDependents,
    MemberDetail,
    MemberToken,
    MemberTrigger,
    RoleBody,
    ServiceAccountBody,
)
from console.sign_in.addresses import base_url
from executions.actions.cover import name_delegate
from executions.actions.dependents import dependents_of_member
from executions.approvals.voters import Voter, voter_of
from executions.triggers.pausing import started_as, take_over_all
from flows.base.write import write
from flows.workspaces import accounts, disabling, members, models, people
from flows.workspaces.members import is_managed_by
from flows.workspaces.passwords import password_link_for_member

router = Router(tags=["Members"])


@router.get("/members", response=Page[Member], auth=VIEWERS)
def list_members(request: MemberRequest, paging: Query[Paging]) -> Page[Member]:
    """People and service accounts."""
    return paging.newest_first(request.auth.workspace.members.select_related("user", "delegate__user"), _present)


@router.get("/members/{username}", response=MemberDetail, auth=ADMINS)
def get_member(request: MemberRequest, username: str) -> MemberDetail:
    """What to know before removing or disabling someone."""
    member = members.access_colleague(request.auth, username)
    return MemberDetail(
        **dict(_present(member)),
        **dict(_dependents(member)),
        manageable=is_managed_by(member.user, request.auth),
    )


@router.put("/members/{username}", response=Member, auth=ADMINS)
def set_member(request: MemberRequest, username: str, body: RoleBody) -> Member:
    """Change a member's role. An owner of the server can also add an existing account this way."""
    return _present(members.assign_role(request.auth, username, body.role))


@router.delete("/members/{username}", response=MemberDependents, auth=ADMINS)
def remove_member(request: MemberRequest, username: str, take_over_triggers: bool = False) -> MemberDependents:
    """Their sockets close, and their open votes and invitations lapse. Their tokens never work here again.

    Their triggers are paused, unless the caller takes them over.
    """
    with _leaving(request.auth, username, take_over_triggers) as leaver:
        voter = voter_of(leaver)
        members.remove_member(request.auth, username)
    return _dependents(leaver, voter)


@router.put("/members/{username}/delegate", response=Member, auth=VIEWERS)
def set_delegate(request: MemberRequest, username: str, body: CoverBody) -> Member:
    """Say who covers for someone who is away. It takes that person or an admin."""
    return _present(name_delegate(request.auth, username, body.to, body.until))


@router.delete("/members/{username}/delegate", response={204: None}, auth=VIEWERS)
def delete_delegate(request: MemberRequest, username: str) -> None:
    """End the cover early. The votes that the delegate gave for them on open requests lapse."""
    people.end_cover(request.auth, username)


@router.post("/members/{username}/disable", response=MemberDetail, auth=ADMINS)
def disable_member(request: MemberRequest, username: str, take_over_triggers: bool = False) -> MemberDetail:
    """Shut a `manageable` account out. It keeps its role, and loses its sign-ins, tokens and open votes.

    Its triggers are paused, unless the caller takes them over.
    """
    with _leaving(request.auth, username, take_over_triggers):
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
    return paging.newest_first(accounts.service_accounts_of(request.auth.workspace), _present)


@router.post("/service-accounts", response=Member, auth=ADMINS)
def create_service_account(request: MemberRequest, body: ServiceAccountBody) -> Member:
    """An account for CI, with tokens and no password, which cannot approve. Change or remove it as a member."""
    return _present(accounts.create_service_account(request.auth, body.name, body.role))


@contextmanager
def _leaving(admin: models.Member, username: str, take_over_triggers: bool) -> Iterator[models.Member]:
    """Hand over a member's triggers in the transaction that removes or disables them, so both happen or neither."""
    with write():
        leaver = members.access_colleague(admin, username)
        if take_over_triggers:
            take_over_all(admin, leaver.user)
        yield leaver


def _dependents(member: models.Member, voter: Voter | None = None) -> MemberDependents:
    found, triggers = dependents_of_member(member, voter), started_as(member.user, member.workspace)
    return MemberDependents(
        flows=found.flows,
        agents=found.agents,
        requests=found.requests,
        request_count=found.request_count,
        triggers=[MemberTrigger(flow=each.flow.name, kind=each.kind, name=each.name) for each in triggers],
        tokens=[MemberToken(account=each.user.username, name=each.name) for each in found.tokens],
        webhooks=found.webhooks,
    )


def _present(member: models.Member) -> Member:
    user, delegate, until = member.user, member.delegate, member.away_until
    cover = Cover(to=delegate.user.username, until=until) if delegate and until and until > timezone.now() else None
    return Member(
        username=user.username,
        role=member.role,
        is_service=user.is_service,
        disabled=not user.is_active,
        delegate=cover,
    )
