"""Events that are sent to a workspace with a key."""

from datetime import datetime

from pydantic import Field

from console.schemas.base import Answer
from console.schemas.paging import Paging


class KeyedEventFilter(Paging):
    unmatched: bool = Field(False, description="Only those that no step has taken.")
    name: str = Field("", max_length=63)
    key: str = Field("", max_length=256)


class Taking(Answer):
    execution: str
    step: str


class KeyedEvent(Answer):
    id: int
    name: str
    key: str
    body: str = Field(description="Its JSON, cut to 2,000 characters.")
    at: datetime
    expires_at: datetime | None = Field(description="Null while its webhook is paused and holds it.")
    sent_by: str | None = Field(description="Null if a webhook sent it.")
    webhook: str | None = Field(description="As `flow/name`, while that webhook exists.")
    taken_by: list[Taking] = Field(description="At most one step of each flow.")
