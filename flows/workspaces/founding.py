"""Making workspaces."""

from flows.workspaces import audit
from flows.workspaces.errors import ConflictError, ForbiddenError
from flows.workspaces.members import set_role
from flows.workspaces.models import Member, User, Workspace
from flows.workspaces.resource_names import check_resource_name
from flows.workspaces.roles import Role
from flows.workspaces.write import write


def create_workspace(user: User, name: str) -> Member:
    """Its admin can run programs on the server and bring people in, out of every other admin's reach."""
    if not user.is_owner:
        raise ForbiddenError("Only an owner of this server may create a workspace.")
    with write():
        if Workspace.objects.filter(name=name).exists():
            raise ConflictError(f"There is already a workspace '{name}'.")
        return set_role(ensure_workspace(name, by=user), user, Role.ADMIN, by=user)


def ensure_workspace(name: str, *, by: User | None) -> Workspace:
    check_resource_name("workspace", name)
    with write():
        workspace, is_new = Workspace.objects.get_or_create(name=name)
        if is_new:
            audit.record(workspace, by, "workspace.create", name)
    return workspace
