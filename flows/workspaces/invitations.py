"""Links that each let one person into a workspace. `flows.definitions.joining` accepts them."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from flows.base.errors import ConflictError, NotFoundError
from flows.base.write import write
from flows.workspaces import audit, credentials
from flows.workspaces.accounts import check_username
from flows.workspaces.disabling import disabled_leaver, enable_user
from flows.workspaces.models import Invitation, Member, Workspace
from flows.workspaces.roles import Role

_GONE = "This invitation was already used, was withdrawn or has expired. Ask for a new one."


def invite(admin: Member, role: Role, username: str, days: int) -> tuple[Invitation, str]:
    """Returns the invitation and its text. It does the same whether or not `username` exists elsewhere."""
    if username:
        check_username(username)
    text, expires_at = credentials.new_text(), timezone.now() + timedelta(days=days)
    with write():
        if admin.workspace.members.filter(user__username=username).exists():
            raise ConflictError(f"'{username}' is already a member of this workspace.")
        # The account is enabled again, since it must sign in to accept.
        if leaver := disabled_leaver(admin.workspace, username):
            enable_user(leaver, by=admin.user)
        invitation = admin.invitations.create(
            digest=credentials.digest_of(text), expires_at=expires_at, role=role, username=username
        )
        record(invitation, admin, "invitation.create")
    return invitation, text


def invitations_to(workspace: Workspace) -> QuerySet[Invitation]:
    return _open().filter(inviter__workspace=workspace)


def access_invitation(text: str) -> Invitation:
    invitation = credentials.find(_open(), text)
    if invitation is None:
        raise NotFoundError(_GONE)
    return invitation


def use_up(invitation_id: int) -> Invitation:
    """Spend the invitation. Of two people with the same link, only one deletes its row."""
    with write():
        invitation = _open().filter(pk=invitation_id).first()
        if invitation is None or not Invitation.objects.filter(pk=invitation_id).delete()[0]:
            raise NotFoundError(_GONE)
    return invitation


def revoke_invitation(admin: Member, invitation_id: int) -> None:
    with write():
        if not invitations_to(admin.workspace).filter(pk=invitation_id).exists():
            raise NotFoundError("There is no such open invitation to this workspace.")
        record(use_up(invitation_id), admin, "invitation.revoke")


def record(invitation: Invitation, by: Member, action: str) -> None:
    detail = {"invitation": invitation.pk, "role": invitation.role, "inviter": invitation.inviter.user.username}
    audit.record(by.workspace, by.user, action, invitation.username or "anyone with the link", detail)


def _open() -> QuerySet[Invitation]:
    invitations = Invitation.objects.filter(inviter__role=Role.ADMIN, inviter__user__is_active=True)
    return credentials.unexpired(invitations).select_related("inviter__user", "inviter__workspace")
