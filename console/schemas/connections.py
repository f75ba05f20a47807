"""Providers, MCP servers and notification channels."""

from datetime import datetime
from typing import Annotated

from pydantic import Field, SecretStr

from console.schemas.base import Answer, Body
from executions.notifications.outbox import Topic
from flows.connections.providers import ProviderKind

Dollars = Annotated[float, Field(ge=0, le=10_000, description="For a million tokens.")]
ModelName = Annotated[str, Field(pattern=r"^[!-~]{1,200}$")]
Secrets = Annotated[dict[str, Annotated[SecretStr, Field(max_length=16_384)]], Field(max_length=64)]


class Price(Body):
    input: Dollars
    output: Dollars


class ProviderBody(Body):
    kind: ProviderKind
    base_url: str | None = Field(
        None,
        max_length=2048,
        description="Left out for the vendor's own API. With one, `openai` speaks Chat Completions: for Ollama it is "
        "`http://localhost:11434/v1`.",
    )
    api_key: SecretStr | None = Field(
        None,
        description="Never shown again. Leave it out to keep the stored key, which is refused if `kind` or `base_url` "
        "changes. Empty for no key.",
    )
    prices: dict[ModelName, Price] | None = Field(
        None, max_length=500, description="By model. Without a `base_url`, other models have their public prices."
    )


class Provider(Answer):
    name: str
    kind: ProviderKind
    base_url: str | None
    has_key: bool
    prices: dict[str, Price]
    updated_at: datetime


class ProviderTestBody(Body):
    model: ModelName | None = Field(
        None, description="Ask this model one short question, which is billed. Without it, models are only listed."
    )


class ProviderTest(Answer):
    models: list[str] = Field(description="What the provider offers, if no model was named.")
    answer: str | None = Field(description="What the model said, if one was.")


class McpServerBody(Body):
    """Either `url` with optional `headers`; or `command`, `image` or both, with optional `env`.

    The values of `headers` and `env` are never shown again. Leave the map out to keep the stored one, which is refused
    if `url`, `command` or `image` changes.
    """

    description: str = Field("", max_length=1000, pattern=r"^[^\x00]*$")
    url: str | None = Field(None, max_length=2048, description="Of a server that speaks streamable HTTP.")
    headers: Secrets | None = None
    command: list[Annotated[str, Field(max_length=16_384)]] | None = Field(
        None, max_length=64, description="A program that speaks MCP on its standard streams, then its arguments."
    )
    image: str | None = Field(None, description="A container to run in, in place of the sandbox.")
    env: Secrets | None = None


class McpServer(Answer):
    name: str
    description: str
    url: str | None
    header_names: list[str]
    command: list[str]
    image: str | None
    env_names: list[str]
    updated_at: datetime


class McpTool(Answer):
    name: str = Field(description="`server/tool`, as `approve_tools` names it.")
    description: str


class McpServerTest(Answer):
    tools: list[McpTool]


class BrokenFlow(Answer):
    name: str
    reason: str | None = Field(description="Null if it simply uses what would be deleted.")


class Dependents(Answer):
    """What works today and would not after a change."""

    agents: list[str]
    flows: list[BrokenFlow] = Field(description="Also those that depend on it through an agent or a child flow.")
    executions: int = Field(description="How many of those that are under way may fail.")


class ChannelBody(Body):
    url: str | None = Field(
        None,
        max_length=4096,
        description="An apprise address, such as `mailtos://…`, `slack://…` or `jsons://…`. It is never shown again. "
        "Leave it out to keep the channel's own.",
    )
    topics: list[Topic] = Field(default=list(Topic))
    flows: list[Annotated[str, Field(max_length=63)]] | None = Field(
        None,
        max_length=200,
        description="It hears only of these flows, and of those with one of `labels`. With both empty, of all. "
        "Leave either out to keep the channel's own.",
    )
    labels: list[Annotated[str, Field(max_length=512)]] | None = Field(None, max_length=50, description="`NAME=VALUE`")


class Channel(Answer):
    name: str
    service: str
    topics: list[Topic]
    flows: list[str]
    labels: list[str]
    last_sent_at: datetime | None
    last_error: str = Field(description="Why the latest message did not get through. Empty if it did.")
