"""Making and finding people's accounts."""

from django.contrib.auth.hashers import make_password

from flows.spec.names import USERNAME
from flows.workspaces import audit
from flows.workspaces.errors import InvalidError, NotFoundError
from flows.workspaces.founding import ensure_workspace
from flows.workspaces.members import DEFAULT_WORKSPACE, set_role
from flows.workspaces.models import Member, User
from flows.workspaces.passwords import hash_password, store_password
from flows.workspaces.roles import Role
from flows.workspaces.write import write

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
