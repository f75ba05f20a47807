"""People letting themselves into a workspace. None may take an approver's name, unless invited to."""

from django.contrib.auth.hashers import make_password
from django.db.models import QuerySet

from flows.base.errors import ConflictError, ForbiddenError, NotFoundError
from flows.base.write import write
from flows.compiled import document_of
from flows.language.agents import ModelAgent
from flows.language.documents import Kind
from flows.language.names import Approver
from flows.language.plan import ApprovalStep, Plan
from flows.models import Version
from flows.workspaces import invitations
from flows.workspaces.accounts import check_username
from flows.workspaces.disabling import disabled_leaver
from flows.workspaces.members import set_role
from flows.workspaces.models import Member, User, Workspace
from flows.workspaces.roles import Role


def accept_invitation(invitation_id: int, user: User) -> Member:
    """A refusal leaves the invitation unused."""
    with write():
        invitation = invitations.use_up(invitation_id)
        workspace = invitation.inviter.workspace
        if user.memberships.filter(workspace=workspace).exists():
            raise ConflictError(f"You are already a member of '{workspace.name}'.")
        if not invitation.username:
            _check_not_an_approver(workspace, user)
        elif invitation.username != user.username:
            raise ForbiddenError(f"This invitation is only for the account '{invitation.username}'.")
        member = set_role(workspace, user, Role(invitation.role), by=user)
        invitations.record(invitation, member, "invitation.accept")
    return member


def accept_as_newcomer(invitation_id: int, username: str, hashed_password: str | None) -> Member:
    with write():
        workspace = Workspace.objects.filter(members__invitations=invitation_id).first()
        if workspace and disabled_leaver(workspace, username):
            raise ConflictError(
                f"The name '{username}' is taken. If it is yours, ask for an invitation made out to it."
            )
        return accept_invitation(invitation_id, _create_account(username, hashed_password))


def join_uninvited(workspace_name: str, username: str) -> Member:
    """Add a newcomer whom the server's settings let in."""
    with write():
        workspace = Workspace.objects.filter(name=workspace_name).first()
        if workspace is None:
            raise NotFoundError(f"Newcomers are meant to join the workspace '{workspace_name}', which does not exist.")
        user = _create_account(username, None)
        _check_not_an_approver(workspace, user)
        return set_role(workspace, user, Role.VIEWER, by=user)


def _create_account(username: str, hashed_password: str | None) -> User:
    check_username(username)
    password = hashed_password or make_password(None)
    user, is_new = User.objects.get_or_create(username=username, defaults={"password": password})
    if not is_new:
        raise ConflictError(f"The name '{username}' is taken. If the account is yours, sign in to it first.")
    return user


def _check_not_an_approver(workspace: Workspace, user: User) -> None:
    if is_ever_named(workspace, user.username):
        raise ConflictError(
            f"The name '{user.username}' is reserved in this workspace. "
            "If it is yours, ask an admin for an invitation made out to it."
        )


def naming(workspace: Workspace, kind: Kind, approver: Approver) -> list[str]:
    """The flows, or the agents, whose current version names this approver, or excludes this group."""
    current = _mentioning(workspace, approver).filter(definition__kind=kind, current_of__isnull=False)
    current = current.order_by("definition__name")
    return [name for pk, name in current.values_list("pk", "definition__name") if _names(pk, approver)]


def is_ever_named(workspace: Workspace, username: str) -> bool:
    """Whether any version names this approver. An old one can still be started, and its requests may still be open."""
    approver = Approver.for_user(username)
    return any(_names(pk, approver) for pk in _mentioning(workspace, approver).values_list("pk", flat=True))


def _mentioning(workspace: Workspace, approver: Approver) -> QuerySet[Version]:
    return Version.objects.filter(definition__workspace=workspace, source__contains=approver)


def _names(version_id: int, approver: Approver) -> bool:
    match document_of(version_id).compiled:
        case Plan() as plan:
            steps = plan.steps_of(ApprovalStep)
            return any(approver in step.widest or (approver.group and approver in step.exclude) for step in steps)
        case ModelAgent(approvers=approvers):
            return approver in approvers
    return False
