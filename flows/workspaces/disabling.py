"""Shutting an account out of everything, and letting it back in."""

from django.db.models import F

from flows.base.write import write
from flows.workspaces import audit
from flows.workspaces.contacts import remove_contact
from flows.workspaces.members import access_managed_member, check_not_last_admin, end_standing
from flows.workspaces.models import Member, User, Workspace
from flows.workspaces.topics import Medium


def disable_member(admin: Member, username: str) -> None:
    with write():
        member = access_managed_member(admin, username)
        check_not_last_admin(member)
        disable_user(member.user, by=admin.user)


def enable_member(admin: Member, username: str) -> None:
    with write():
        enable_user(access_managed_member(admin, username).user, by=admin.user)


def disable_user(user: User, *, by: User | None) -> None:
    """Disable an account. It keeps its roles and its password. Its sign-ins, tokens and links end for good."""
    with write():
        active = User.objects.filter(pk=user.pk, is_active=True)
        if not active.update(is_active=False, times_disabled=F("times_disabled") + 1):
            return
        user.refresh_from_db()
        user.tokens.all().delete()
        user.password_links.all().delete()
        remove_contact(user, Medium.SLACK, by=by)
        for member in user.memberships.select_related("workspace"):
            end_standing(member)
        audit.record_for_account(user, by, "account.disable")


def enable_user(user: User, *, by: User | None) -> None:
    with write():
        if User.objects.filter(pk=user.pk, is_active=False).update(is_active=True):
            audit.record_for_account(user, by, "account.enable")


def disabled_leaver(workspace: Workspace, username: str) -> User | None:
    """The account, if it was disabled and then removed from this workspace, its last. These admins may enable it."""
    user = User.objects.filter(username=username, is_active=False, is_owner=False, memberships=None).first()
    last = audit.last_entry(username, "member.remove", "account.disable") if user else None
    return user if last and (last.action, last.workspace) == ("member.remove", workspace.name) else None
