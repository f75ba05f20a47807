"""Who belongs to a workspace, and in what role."""

from flows.spec.names import RESOURCE_NAME
from flows.workspaces.errors import ConflictError, ForbiddenError, InvalidError, NotFoundError
from flows.workspaces.models import Member, User, Workspace
from flows.workspaces.roles import Role
from flows.workspaces.signals import standing_changed
from flows.workspaces.write import write

DEFAULT_WORKSPACE = "default"


def access_member(user: User, workspace: str, role: Role = Role.VIEWER) -> Member:
    """The way into a workspace for every route and socket."""
    member = Member.objects.select_related("workspace").filter(user=user, workspace__name=workspace).first()
    if member is None:
        raise NotFoundError(f"There is no workspace '{workspace}' that you belong to.")
    if not member.has_role(role):
        raise ForbiddenError(f"This takes the {role} role, and yours is {member.role}.")
    member.user = user
    return member


def ensure_workspace(name: str) -> Workspace:
    if not RESOURCE_NAME.fullmatch(name):
        raise InvalidError(
            f"'{name}' cannot name a workspace. Use up to 63 lowercase letters, digits, '.', '_' and '-', "
            "starting with a letter or a digit."
        )
    with write():
        return Workspace.objects.get_or_create(name=name)[0]


def set_role(workspace: Workspace, user: User, role: Role) -> Member:
    with write():
        if role is not Role.ADMIN:
            _check_not_last_admin(workspace, user)
        member, is_new = Member.objects.update_or_create(workspace=workspace, user=user, defaults={"role": role})
        if not is_new:
            standing_changed.send(Member, user=user, workspace=workspace)
    return member


def remove_member(workspace: Workspace, username: str) -> None:
    with write():
        member = workspace.members.filter(user__username=username).first()
        if member is None:
            raise NotFoundError(f"'{username}' is not a member of this workspace.")
        _check_not_last_admin(workspace, member.user)
        member.delete()
        standing_changed.send(Member, user=member.user, workspace=workspace)


def _check_not_last_admin(workspace: Workspace, user: User) -> None:
    admins = workspace.members.select_for_update().filter(role=Role.ADMIN, user__is_active=True)
    if [admin.user_id for admin in admins] == [user.pk]:
        raise ConflictError(f"'{user.username}' is the only admin of '{workspace.name}'. Make another admin first.")
