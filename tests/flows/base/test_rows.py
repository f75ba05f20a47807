"""A prepared query answers as the ORM does."""

from datetime import timedelta, timezone

from flows.base.rows import prepared
from flows.workspaces.models import Member, Token
from flows.workspaces.tokens import issue_token


@prepared
def members_of(workspace, role):
    return Member.objects.select_related("user").filter(role=role, user__is_active=True, workspace__name=workspace)


def test_each_call_takes_its_own_values_and_reads_afresh(member):
    name = member.workspace.name
    [found] = members_of(name, member.role)
    assert (found, found.user.username, found.user.is_active is True) == (member, "owner", True)
    assert members_of("' OR 1=1 --", member.role) == []
    Member.objects.update(role="viewer")
    assert (members_of(name, member.role), members_of(name, "viewer")) == ([], [member])


@prepared
def tokens_lasting_until(moment):
    return Token.objects.filter(expires_at__gte=moment)


def test_a_time_compares_exactly_in_any_zone(member):
    token, _ = issue_token(member.user, "laptop")
    end = token.expires_at.astimezone(timezone(timedelta(hours=9)))
    assert tokens_lasting_until.first(end) == token
    assert tokens_lasting_until.first(end + timedelta(microseconds=1)) is None
