"""Notification channels."""

from datetime import datetime

from pydantic import Field

from console.api.schemas.base import Answer, Body
from executions.notifications.outbox import Topic


class ChannelBody(Body):
    url: str | None = Field(
        None,
        max_length=4096,
        description="An apprise address, such as `mailtos://…`, `slack://…` or `jsons://…`. It is never shown again. "
        "Leave it out to keep the channel's own.",
    )
    topics: list[Topic] = Field(default=list(Topic))


class Channel(Answer):
    name: str
    service: str
    topics: list[Topic]
    last_sent_at: datetime | None
    last_error: str = Field(description="Why the latest message did not get through. Empty if it did.")
