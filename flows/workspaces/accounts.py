"""Accounts and their passwords. An account starts with none, and gets one through a one-time link."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError

from flows.spec.names import USERNAME
from flows.workspaces.errors import InvalidError, NotFoundError
from flows.workspaces.members import DEFAULT_WORKSPACE, ensure_workspace, set_role
from flows.workspaces.models import Member, User
from flows.workspaces.roles import Role
from flows.workspaces.write import write

OWNER = "admin"


def find_user(username: str) -> User:
    user = User.objects.filter(username=username).first()
    if user is None:
        raise NotFoundError(f"There is no account '{username}'. Make it with `sayso admin add-user`.")
    return user


def add_user(username: str, workspace: str, role: Role, password: str | None = None) -> Member:
    """Make the account, the workspace and the membership, each as needed."""
    if not USERNAME.fullmatch(username):
        raise InvalidError(
            f"'{username}' cannot name an account. Use lowercase letters, digits and . _ @ + -, "
            "starting with a letter or a digit."
        )
    with write():
        user, _ = User.objects.get_or_create(username=username, defaults={"password": make_password(None)})
        if password is not None:
            set_password(user, password)
        return set_role(ensure_workspace(workspace), user, role)


def ensure_owner() -> Member | None:
    """Give an empty database its first account. Returns its membership, unless others have since taken over."""
    with write():
        if not User.objects.exists():
            return add_user(OWNER, DEFAULT_WORKSPACE, Role.ADMIN)
    return Member.objects.filter(user__username=OWNER, workspace__name=DEFAULT_WORKSPACE, role=Role.ADMIN).first()


def set_password(user: User, password: str) -> None:
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise InvalidError(" ".join(error.messages)) from None
    user.set_password(password)
    user.save(update_fields=["password"])


def password_link(user: User, base_url: str) -> str:
    """The token covers the current password, so it works once. After the `#`, it reaches no access log."""
    return f"{base_url}/set-password#{user.username}:{default_token_generator.make_token(user)}"


def redeem_password_link(token: str, password: str) -> User:
    username, _, proof = token.partition(":")
    with write():
        user = User.objects.select_for_update().filter(username=username, is_active=True).first()
        if user is None or not default_token_generator.check_token(user, proof):
            raise InvalidError(
                "This link was already used or has expired. `sayso admin reset-password` makes a new one."
            )
        set_password(user, password)
    return user
