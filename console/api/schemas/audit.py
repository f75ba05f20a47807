"""The audit log."""

from datetime import datetime
from typing import Any

from django.db.models import Q
from ninja import Schema
from pydantic import Field

from console.api.schemas.base import Answer, Moment
from flows.workspaces.audit import about_flow

_NO_NUL = r"^[^\x00]*$"


class AuditFilter(Schema):
    actor: str = Field("", max_length=150, pattern=_NO_NUL, description="A username, also of a leaver.")
    flow: str = Field("", max_length=63, pattern=_NO_NUL, description="Exactly this flow, with all that it ran.")
    action: str = Field("", max_length=64, pattern=_NO_NUL, description="One, as `flow.save`, or a family, as `flow`.")
    subject: str = Field("", max_length=200, pattern=_NO_NUL, description="Text to find in the subject, in any case.")
    since: Moment | None = Field(None, description="At or after this time.")
    until: Moment | None = Field(None, description="Before this time.")

    def condition(self) -> Q:
        lookups = {"actor": self.actor, "subject__icontains": self.subject, "at__gte": self.since, "at__lt": self.until}
        action = Q(action=self.action) | Q(action__startswith=f"{self.action}.") if self.action else Q()
        return (
            action
            & (about_flow(self.flow) if self.flow else Q())
            & Q(**{lookup: value for lookup, value in lookups.items() if value})
        )


class AuditEntry(Answer):
    number: int = Field(description="Its place in the server's chain, as `sayso audit verify` names it.")
    at: datetime
    actor: str | None = Field(description="Null for Sayso itself, the server's command line and failed sign-ins.")
    action: str
    subject: str
    detail: dict[str, Any]


class AuditActors(Answer):
    usernames: list[str]
