"""Which accounts a workspace's admin may disable or reset: those whose whole power lies in that workspace."""

from flows.workspaces.errors import ForbiddenError
from flows.workspaces.members import access_colleague
from flows.workspaces.models import Member, User


def is_in_custody(user: User, admin: Member) -> bool:
    return not user.is_owner and list(user.memberships.values_list("workspace", flat=True)) == [admin.workspace_id]


def access_member_in_custody(admin: Member, username: str) -> Member:
    member = access_colleague(admin, username)
    if not is_in_custody(member.user, admin):
        raise ForbiddenError(
            f"The account '{username}' reaches beyond this workspace, so only `sayso admin` on the server can "
            "disable, enable or reset it. You can remove it from this workspace."
        )
    return member
