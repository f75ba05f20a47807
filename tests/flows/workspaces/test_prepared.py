"""A prepared query answers as the ORM does."""

from flows.workspaces.models import Member
from flows.workspaces.prepared import prepared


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
