"""Members as approvers: every name that each answers to, and who covers for whom."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from flows.base.errors import ForbiddenError, InvalidError
from flows.base.rows import prepared
from flows.base.write import write
from flows.language.names import Approver
from flows.language.yaml_format.language import APPROVER
from flows.workspaces import audit
from flows.workspaces.members import access_colleague, approvers_changed
from flows.workspaces.models import GroupMember, Member
from flows.workspaces.roles import Role

LONGEST_COVER = timedelta(days=366)


@dataclass(frozen=True, slots=True)
class Person:
    """A member who could decide a request: not disabled, and no service account."""

    user_id: int
    username: str
    email: str
    # Their own name, their roles and their groups.
    names: frozenset[Approver]
    # The user id of their last delegate, and whether that cover holds now.
    delegate_id: int | None = None
    is_away: bool = False


def check_approvers(approvers: Iterable[str]) -> None:
    """For names that come from outside a flow, and so can hold no expression."""
    if wrong := [each for each in approvers if not APPROVER.pattern.fullmatch(each)]:
        raise InvalidError(f"{wrong[0][:160]!r} is not an approver. {APPROVER.rule}")


def able_members(workspace_id: int) -> QuerySet[Member]:
    return Member.objects.filter(workspace_id=workspace_id, user__is_active=True, user__is_service=False)


def named_by(approvers: Iterable[str]) -> Q:
    """The condition for a member whom one of these names."""
    wanted = list(map(Approver, approvers))
    roles = [role for role in Role if any(each.includes(Approver.for_role(role)) for each in wanted)]
    places = GroupMember.objects.filter(group__name__in=[each.group for each in wanted if each.group])
    usernames = [each.username for each in wanted if each.username]
    return Q(role__in=roles) | Q(user__username__in=usernames) | Q(pk__in=places.values("member"))


def people_in(workspace_id: int, *conditions: Q) -> dict[int, Person]:
    """Those who meet the conditions, by user id, as things stand now."""
    return _people(_columns_of(able_members(workspace_id).filter(*conditions)))


def with_those_they_cover(member: Member) -> dict[int, Person]:
    """The member, and those whose delegate they are."""
    return _people(_covered_by(member.workspace_id, member.pk))


@prepared
def _covered_by(workspace_id: int, member_id: int) -> QuerySet[Member, Any]:
    return _columns_of(able_members(workspace_id).filter(Q(pk=member_id) | Q(delegate=member_id)))


def _columns_of(members: QuerySet[Member]) -> QuerySet[Member, Any]:
    own = ("user_id", "user__username", "user__email", "role", "delegate__user_id", "away_until")
    return members.values_list(*own, "places__group__name")


def _people(rows: Iterable[Any]) -> dict[int, Person]:
    groups: dict[tuple[int, str, str, str, int | None, datetime | None], list[Approver]] = defaultdict(list)
    for row in rows:
        groups[row[:6]] += [Approver.for_group(row[6])] if row[6] else []
    now, people = timezone.now(), {}
    for (user_id, username, email, role, delegate_id, until), own in groups.items():
        names = frozenset((Approver.for_user(username), *_role_names(role), *own))
        people[user_id] = Person(user_id, username, email, names, delegate_id, until is not None and until > now)
    return people


@cache
def _role_names(role: str) -> tuple[Approver, ...]:
    return tuple(map(Approver.for_role, Role(role).included()))


def set_cover(member: Member, username: str, to: str, until: datetime) -> Member:
    """Let `to` decide the requests that name this person, until that time."""
    if not timedelta() < until - timezone.now() <= LONGEST_COVER:
        raise InvalidError("`until` must lie in the future, and within a year.")
    with write():
        absent, delegate = _access_absent(member, username), access_colleague(member, to)
        if absent == delegate:
            raise InvalidError("Nobody covers for themselves. Name another member.")
        for user in (absent.user, delegate.user):
            if user.is_service or not user.is_active:
                raise InvalidError(f"'{user.username}' is disabled or a service account, and so decides nothing.")
        _store_cover(absent, delegate, until)
        audit.record(member.workspace, member.user, "member.set_cover", username, {"to": to, "until": until})
    return absent


def end_cover(member: Member, username: str) -> None:
    with write():
        absent = _access_absent(member, username)
        if absent.delegate_id:
            _store_cover(absent, None, None)
            audit.record(member.workspace, member.user, "member.end_cover", username)


def _access_absent(member: Member, username: str) -> Member:
    absent = access_colleague(member, username)
    if absent != member and not member.has_role(Role.ADMIN):
        raise ForbiddenError(f"Only {username} or an admin can say who covers for them.")
    return absent


def _store_cover(absent: Member, delegate: Member | None, until: datetime | None) -> None:
    absent.delegate, absent.away_until = delegate, until
    absent.save(update_fields=["delegate", "away_until"])
    approvers_changed.send(Member, user_ids=[absent.user_id], workspace=absent.workspace)
