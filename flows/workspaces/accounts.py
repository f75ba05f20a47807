"""Making and finding workspaces and accounts: people's, those of single sign-on, and service accounts."""

from dataclasses import dataclass

from django.contrib.auth.hashers import make_password
from django.db.models import QuerySet

from flows.base.errors import ConflictError, ForbiddenError, InvalidError, NotFoundError, check_resource_name
from flows.base.write import write
from flows.language.names import USERNAME
from flows.workspaces import audit
from flows.workspaces.members import DEFAULT_WORKSPACE, set_role
from flows.workspaces.models import Identity, Member, User, Workspace
from flows.workspaces.passwords import hash_password, store_password
from flows.workspaces.roles import Role

OWNER = "admin"


def find_user(username: str) -> User:
    user = User.objects.filter(username=username).first()
    if user is None:
        raise NotFoundError(f"There is no account '{username}'. Make it with `sayso admin add-user`.")
    return user


def check_username(username: str) -> None:
    if not USERNAME.fullmatch(username):
        raise InvalidError(
            f"'{username}' cannot name an account. Use lowercase letters, digits and . _ @ + -, "
            "starting with a letter or a digit."
        )


def add_user(username: str, workspace: str, role: Role, password: str | None = None) -> Member:
    """Make the account, the workspace and the membership, each as needed."""
    check_username(username)
    hashed = None if password is None else hash_password(password)
    with write():
        user, _ = User.objects.get_or_create(username=username, defaults={"password": make_password(None)})
        member = set_role(ensure_workspace(workspace, by=None), user, role, by=None)
        if hashed:
            store_password(member.user, hashed, by=None)
    return member


def set_owner(user: User, is_owner: bool) -> None:
    if user.is_service:
        raise InvalidError("A service account cannot own the server.")
    with write():
        user.is_owner = is_owner
        user.save(update_fields=["is_owner"])
        audit.record_for_account(user, None, "account.set_owner", {"owner": is_owner})


def ensure_owner() -> Member | None:
    """Give an empty database its first account. Returns its membership, unless others have since taken over."""
    with write():
        if not User.objects.exists():
            set_owner(add_user(OWNER, DEFAULT_WORKSPACE, Role.ADMIN).user, True)
    admins = Member.objects.filter(workspace__name=DEFAULT_WORKSPACE, role=Role.ADMIN, user__is_active=True)
    return admins.filter(user__username=OWNER).first()


def create_workspace(user: User, name: str) -> Member:
    """Make a workspace. Its admin can run programs on the server and bring people in, beyond other admins' reach."""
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


@dataclass(frozen=True)
class Claims:
    """What a single sign-on provider vouches for."""

    issuer: str
    subject: str
    # Empty unless the provider has verified it.
    email: str
    # Of the organisation that the person belongs to. Empty without an email, or if the provider shows none.
    domain: str
    # The person's groups there. None unless the server reads them.
    groups: frozenset[str] | None = None


def account_of(claims: Claims) -> User | None:
    """Find the account by the provider's issuer and subject, and never by name or email."""
    return User.objects.filter(identities__issuer=claims.issuer, identities__subject=claims.subject).first()


def connect_identity(user: User, claims: Claims) -> None:
    """Connect a single sign-on identity to the account, in place of any that it had."""
    with write():
        if account_of(claims) not in (None, user):
            raise ConflictError("That identity already signs in to another account.")
        user.identities.all().delete()
        Identity.objects.create(user=user, issuer=claims.issuer, subject=claims.subject)
        audit.record_for_account(user, user, "account.connect_sso", {"issuer": claims.issuer, "sub": claims.subject})


def service_accounts_of(workspace: Workspace) -> QuerySet[Member]:
    return workspace.members.filter(user__is_service=True).select_related("user")


def access_service_account(admin: Member, username: str) -> User:
    member = service_accounts_of(admin.workspace).filter(user__username=username).first()
    if member is None:
        raise NotFoundError(f"There is no service account '{username}' in this workspace.")
    return member.user


def create_service_account(admin: Member, name: str, role: Role) -> Member:
    """Make an account for a program. Its name is `WORKSPACE:NAME`, which no person and no approver can have."""
    check_resource_name("service account", name)
    fresh = {"is_service": True, "is_active": True, "password": make_password(None)}
    with write():
        # One that was removed still has its row, and none of its tokens.
        user, _ = User.objects.update_or_create(username=f"{admin.workspace.name}:{name}", defaults=fresh)
        if user.memberships.exists():
            raise ConflictError(f"There is already a service account '{user.username}'.")
        return set_role(admin.workspace, user, role, by=admin.user)
