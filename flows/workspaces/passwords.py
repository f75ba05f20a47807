"""Passwords, and the one-time links that set them."""

from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.utils import timezone

from flows.base.errors import ConflictError, InvalidError
from flows.base.write import write
from flows.workspaces import audit, credentials
from flows.workspaces.contacts import remove_contact
from flows.workspaces.lifetimes import PASSWORD_LINK_DAYS
from flows.workspaces.members import access_managed_member, is_managed_by
from flows.workspaces.models import Member, PasswordLink, User
from flows.workspaces.topics import Medium


def hash_password(password: str) -> str:
    """Hashing is slow on purpose, so call this before `write()`."""
    try:
        validate_password(password)
    except ValidationError as error:
        raise InvalidError(" ".join(error.messages)) from None
    return make_password(password)


def store_password(user: User, hashed: str, *, by: User | None) -> None:
    """Store the password, which ends the account's sign-ins."""
    with write():
        user.password = hashed
        user.save(update_fields=["password"])
        user.password_links.all().delete()
        audit.record_for_account(user, by, "password.set")


def can_sign_in(user: User) -> bool:
    return user.has_usable_password() or user.identities.exists()


def password_link(user: User, base_url: str, issuer: Member | None = None) -> str:
    if user.is_service:
        raise ConflictError("A service account has no password. Give it a token.")
    if not user.is_active:
        raise ConflictError(f"'{user.username}' is disabled. Enable the account first.")
    # The page shows the name to password managers.
    text, expires_at = f"{user.username}:{credentials.new_text()}", timezone.now() + timedelta(days=PASSWORD_LINK_DAYS)
    with write():
        user.password_links.all().delete()
        user.password_links.create(digest=credentials.digest_of(text), expires_at=expires_at, issuer=issuer)
        audit.record_for_account(user, issuer.user if issuer else None, "password.create_link")
    # After the `#`, it reaches no access log.
    return f"{base_url}/set-password#{text}"


def password_link_for_member(admin: Member, username: str, base_url: str) -> str:
    with write():
        user = access_managed_member(admin, username).user
        # A password would get round whatever the provider demands, and outlast the person's account there.
        if user.identities.exists():
            raise ConflictError(f"'{username}' uses single sign-on, so only `sayso admin` can give them a password.")
        return password_link(user, base_url, admin)


def redeem_password_link(text: str, password: str) -> User:
    access_password_link(text)
    hashed = hash_password(password)
    with write():
        user = access_password_link(text).user
        # Whoever knew the old password may have left themselves another way in.
        if can_sign_in(user):
            user.tokens.all().delete()
            user.identities.all().delete()
            remove_contact(user, Medium.SLACK, by=user)
        store_password(user, hashed, by=user)
    return user


def access_password_link(text: str) -> PasswordLink:
    link = credentials.find(PasswordLink.objects.all(), text)
    # The account may have joined another workspace since an admin made the link.
    if link is None or (link.issuer and not is_managed_by(link.user, link.issuer)):
        raise InvalidError(
            "This link was already used, was replaced by a newer one or has expired. Ask an admin for a new one, "
            "or run `sayso admin reset-password`."
        )
    return link
