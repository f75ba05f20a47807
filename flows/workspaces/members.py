"""Who belongs to a workspace, in what role, and which accounts its admins manage."""

from django.db.models import QuerySet
from django.dispatch import Signal

from flows.base.errors import ConflictError, ForbiddenError, InvalidError, NotFoundError
from flows.base.rows import prepared
from flows.base.write import write
from flows.workspaces import audit
from flows.workspaces.models import Member, Token, User, Workspace
from flows.workspaces.roles import Role

DEFAULT_WORKSPACE = "default"

# Sent with `user` and `workspace`, inside the transaction, after a member is removed, changes role or is disabled.
standing_changed = Signal()
# Sent with `user_ids` and `workspace`, inside the transaction, after their groups or their cover have changed.
approvers_changed = Signal()


def access_member(user: User, workspace: str, role: Role = Role.VIEWER, token: Token | None = None) -> Member:
    """The way into a workspace for every route and socket."""
    member = _membership.first(user.pk, workspace)
    if member is None:
        raise NotFoundError(f"There is no workspace '{workspace}' that you belong to.")
    if token and member.removed_at and token.created_at < member.removed_at:
        raise ForbiddenError(f"This token was made before you were removed from '{workspace}'. Make a new one.")
    check_role(member, role)
    member.user, member.token = user, token
    return member


def check_role(member: Member, role: Role) -> None:
    if not member.has_role(role):
        raise ForbiddenError(f"This takes the {role} role, and yours is {member.role}.")


@prepared
def _membership(user_id: int, workspace: str) -> QuerySet[Member]:
    return Member.objects.select_related("workspace").filter(user=user_id, workspace__name=workspace)


def access_colleague(member: Member, username: str) -> Member:
    """An account of another workspace looks the same as one that does not exist."""
    colleague = member.workspace.members.select_related("user").filter(user__username=username).first()
    if colleague is None:
        raise NotFoundError(f"'{username}' is not a member of this workspace. People join by invitation.")
    return colleague


def assign_role(admin: Member, username: str, role: Role) -> Member:
    """Change a member's role. Only an owner of the server can bring an account in without its consent."""
    with write():
        outsider = User.objects.filter(username=username).first() if admin.user.is_owner else None
        return set_role(admin.workspace, outsider or access_colleague(admin, username).user, role, by=admin.user)


def set_role(workspace: Workspace, user: User, role: Role, *, by: User | None) -> Member:
    if user.is_service:
        _check_service_role(workspace, user, role)
    with write():
        member = workspace.members.filter(user=user).first()
        if member is None:
            removal = audit.last_entry(user.username, "member.remove", workspace=workspace.name)
            member = workspace.members.create(user=user, role=role, removed_at=removal.at if removal else None)
            audit.record(workspace, by, "member.add", user.username, {"role": role})
        elif member.role != role:
            _change_role(member, role, by)
    return member


def remove_member(admin: Member, username: str) -> None:
    with write():
        member = access_colleague(admin, username)
        check_not_last_admin(member)
        member.delete()
        if member.user.is_service:
            member.user.tokens.all().delete()
        standing_changed.send(Member, user=member.user, workspace=admin.workspace)
        audit.record(admin.workspace, admin.user, "member.remove", username)


def check_not_last_admin(member: Member) -> None:
    admins = member.workspace.members.select_for_update().filter(role=Role.ADMIN, user__is_active=True)
    if list(admins) == [member]:
        raise ConflictError(
            f"'{member.user.username}' is the only admin of '{member.workspace.name}'. Make another admin first."
        )


def end_standing(member: Member) -> None:
    """End a member's invitations, password links and open votes, after a change of role or a disabling."""
    member.invitations.all().delete()
    member.issued_links.all().delete()
    standing_changed.send(Member, user=member.user, workspace=member.workspace)


def _change_role(member: Member, role: Role, by: User | None) -> None:
    check_not_last_admin(member)
    change = {"from": member.role, "to": role}
    member.role = role
    member.save(update_fields=["role"])
    end_standing(member)
    audit.record(member.workspace, by, "member.change_role", member.user.username, change)


def _check_service_role(workspace: Workspace, user: User, role: Role) -> None:
    if not user.username.startswith(f"{workspace.name}:"):
        raise InvalidError("A service account belongs only to the workspace that made it.")
    # An admin decides who may approve, which would be approving at one remove.
    if role is Role.ADMIN:
        raise InvalidError("A service account can be a viewer or an editor, but not an admin.")


def is_managed_by(user: User, admin: Member) -> bool:
    """A workspace's admin may disable or reset only an account whose whole power lies in that workspace."""
    return not user.is_owner and list(user.memberships.values_list("workspace", flat=True)) == [admin.workspace_id]


def access_managed_member(admin: Member, username: str) -> Member:
    member = access_colleague(admin, username)
    if not is_managed_by(member.user, admin):
        raise ForbiddenError(
            f"The account '{username}' reaches beyond this workspace, so only `sayso admin` on the server can "
            "disable, enable or reset it. You can remove it from this workspace."
        )
    return member
