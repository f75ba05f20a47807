"""Secrets. No answer holds a value."""

from datetime import datetime
from typing import Annotated

from pydantic import Field, SecretStr

from console.schemas.base import Answer, Body
from flows.language.names import RESOURCE_NAME

RoleOrGroup = Annotated[str, Field(pattern=f"^(role:(admin|editor|viewer)|group:{RESOURCE_NAME.pattern})$")]
FlowName = Annotated[str, Field(pattern=f"^{RESOURCE_NAME.pattern}$")]


class ProtectionBody(Body):
    requires_approval_by: RoleOrGroup | None = Field(None, description="Whose approval a step must stand behind.")
    flows: list[FlowName] | None = Field(None, max_length=100, description="The only flows that get it.")


class SecretBody(ProtectionBody):
    """A field that is left out stays as it is. Null lifts a protection."""

    value: SecretStr | None = Field(None, description="Up to 64 KiB of text. A new secret needs one.")


class Secret(Answer):
    name: str
    requires_approval_by: RoleOrGroup | None
    flows: list[str] | None
    updated_by: str
    updated_at: datetime
