"""The random texts behind API tokens, invitations and password links."""

import hashlib
import secrets
from datetime import datetime
from typing import TypeVar

from django.db.models import QuerySet
from django.utils import timezone

from flows.workspaces.models import Credential

Row = TypeVar("Row", bound=Credential)


def new_text() -> str:
    return secrets.token_urlsafe(32)


def digest_of(text: str) -> str:
    # 256 random bits cannot be guessed, so a slow hash would add nothing.
    return hashlib.sha256(text.encode()).hexdigest()


def bearer_token(authorization: str) -> str | None:
    """The token in an `Authorization` header, or None if that has another scheme."""
    scheme, _, token = authorization.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def unexpired(rows: QuerySet[Row], now: datetime | None = None) -> QuerySet[Row]:
    return rows.filter(expires_at__gt=now or timezone.now())


def find(rows: QuerySet[Row], text: str) -> Row | None:
    return unexpired(rows).filter(digest=digest_of(text)).first()
