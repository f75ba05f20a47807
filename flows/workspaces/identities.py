"""Accounts as a single sign-on provider knows them: by issuer and subject, and never by name or email."""

from dataclasses import dataclass

from flows.workspaces import audit
from flows.workspaces.errors import ConflictError
from flows.workspaces.models import Identity, User
from flows.workspaces.write import write


@dataclass(frozen=True)
class Claims:
    """What the provider vouches for."""

    issuer: str
    subject: str
    # Empty unless the provider has verified it.
    email: str
    # Of the organisation that the person belongs to. Empty without an email, or if the provider shows none.
    domain: str


def account_of(claims: Claims) -> User | None:
    return User.objects.filter(identities__issuer=claims.issuer, identities__subject=claims.subject).first()


def connect_identity(user: User, claims: Claims) -> None:
    """It takes the place of any that the account had."""
    with write():
        if account_of(claims) not in (None, user):
            raise ConflictError("That identity already signs in to another account.")
        user.identities.all().delete()
        Identity.objects.create(user=user, issuer=claims.issuer, subject=claims.subject)
        audit.record_for_account(user, user, "account.connect_sso", {"issuer": claims.issuer, "sub": claims.subject})
