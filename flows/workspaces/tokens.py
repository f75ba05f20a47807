"""API tokens."""

import hashlib
import secrets

from flows.workspaces.models import Token, User
from flows.workspaces.write import write


def issue_token(user: User) -> str:
    secret = f"sayso_{secrets.token_urlsafe(32)}"
    with write():
        user.tokens.create(digest=_digest(secret))
    return secret


def find_token(secret: str) -> Token | None:
    return Token.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()


def _digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
