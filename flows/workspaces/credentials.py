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


def unexpired(rows: QuerySet[Row], now: datetime | None = None) -> QuerySet[Row]:
    return rows.filter(expires_at__gt=now or timezone.now())


def find(rows: QuerySet[Row], text: str) -> Row | None:
    return unexpired(rows).filter(digest=digest_of(text)).first()
