"""Variables and environments. No answer holds a secret's value."""

from datetime import datetime

from pydantic import Field, SecretStr

from console.schemas.base import Answer, Body
from console.schemas.secrets import ProtectionBody, RoleOrGroup


class VariableBody(Body):
    value: str = Field(description="Up to 4 KiB of text, which every member can read.")


class Variable(Answer):
    name: str
    value: str
    updated_by: str
    updated_at: datetime


class EnvironmentBody(ProtectionBody):
    """A field, a variable or a secret that is left out stays as it is. Null removes it."""

    vars: dict[str, str | None] | None = Field(None, max_length=200)
    secrets: dict[str, SecretStr | None] | None = Field(None, max_length=200)
    runner: str | None = Field(None, description="The label of the runners on which its steps run.")


class Environment(Answer):
    name: str
    vars: dict[str, str]
    secrets: list[str] = Field(description="Their names.")
    runner: str | None
    requires_approval_by: RoleOrGroup | None
    flows: list[str] | None
    updated_by: str
    updated_at: datetime
