"""API tokens."""

from datetime import datetime

from pydantic import Field

from console.api.schemas.base import Answer, Body
from flows.workspaces.lifetimes import LONGEST_TOKEN_DAYS, TOKEN_DAYS


class TokenBody(Body):
    name: str = Field(description="What it is for, in up to 100 characters.")
    days: int = Field(TOKEN_DAYS, ge=1, le=LONGEST_TOKEN_DAYS, description="Until it expires.")


class Token(Answer):
    id: int
    name: str
    created_at: datetime
    expires_at: datetime
    last_used_at: datetime | None = Field(description="To within five minutes.")


class NewToken(Token):
    token: str = Field(description="It cannot be shown again.")
