"""How a person is reached, and what they choose to hear."""

from datetime import datetime

from pydantic import Field

from console.schemas.base import Answer, Body
from console.schemas.session import Password
from flows.workspaces.topics import Medium, PersonalTopic


class Contact(Answer):
    medium: Medium
    available: bool = Field(description="Whether this server is set up to send that way.")
    address: str | None = Field(description="The verified email, or the ID in Slack. Null while there is none.")
    awaits_code: str | None = Field(description="An address to which a code was mailed, while that code works.")
    topics: list[PersonalTopic]
    last_sent_at: datetime | None
    last_error: str = Field(description="Why the latest message did not get through. Empty if it did.")


class Contacts(Answer):
    items: list[Contact]


class TopicsBody(Body):
    topics: list[PersonalTopic] = Field(max_length=20)


class EmailBody(Body):
    address: str = Field(max_length=254)


class CodeBody(Body):
    code: str = Field(max_length=64)


class LinkSlackBody(Body):
    password: Password = Field("", description="Your current password, if you have one.")


class SlackCode(Answer):
    command: str = Field(description="Send this in Slack within 15 minutes. It works once.")
