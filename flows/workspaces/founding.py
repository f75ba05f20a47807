"""Making workspaces."""

from flows.spec.names import RESOURCE_NAME
from flows.workspaces import audit
from flows.workspaces.errors import ConflictError, ForbiddenError, InvalidError
from flows.workspaces.members import set_role
from flows.workspaces.models import Member, User, Workspace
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
    if not RESOURCE_NAME.fullmatch(name):
        raise InvalidError(
            f"'{name}' cannot name a workspace. Use up to 63 lowercase letters, digits, '.', '_' and '-', "
            "starting with a letter or a digit."
        )
    with write():
        workspace, is_new = Workspace.objects.get_or_create(name=name)
        if is_new:
            audit.record(workspace, by, "workspace.create", name)
    return workspace
