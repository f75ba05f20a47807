"""Secrets. No answer holds a value."""

from datetime import datetime

from pydantic import Field, SecretStr

from console.api.schemas.base import Answer, Body


class SecretBody(Body):
    value: SecretStr = Field(description="Up to 64 KiB of text.")


class Secret(Answer):
    name: str
    updated_by: str
    updated_at: datetime
