"""Accounts for programs. Each is named `WORKSPACE:NAME`, which no person and no approver can be."""

from django.contrib.auth.hashers import make_password
from django.db.models import QuerySet

from flows.workspaces.errors import ConflictError, NotFoundError
from flows.workspaces.members import set_role
from flows.workspaces.models import Member, User, Workspace
from flows.workspaces.resource_names import check_resource_name
from flows.workspaces.roles import Role
from flows.workspaces.write import write


def service_accounts_of(workspace: Workspace) -> QuerySet[Member]:
    return workspace.members.filter(user__is_service=True).select_related("user")


def access_service_account(admin: Member, username: str) -> User:
    member = service_accounts_of(admin.workspace).filter(user__username=username).first()
    if member is None:
        raise NotFoundError(f"There is no service account '{username}' in this workspace.")
    return member.user


def create_service_account(admin: Member, name: str, role: Role) -> Member:
    check_resource_name("service account", name)
    fresh = {"is_service": True, "is_active": True, "password": make_password(None)}
    with write():
        # One that was removed still has its row, and none of its tokens.
        user, _ = User.objects.update_or_create(username=f"{admin.workspace.name}:{name}", defaults=fresh)
        if user.memberships.exists():
            raise ConflictError(f"There is already a service account '{user.username}'.")
        return set_role(admin.workspace, user, role, by=admin.user)
