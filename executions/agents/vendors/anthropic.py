"""Anthropic's Messages protocol."""

import httpx2
from anthropic import AsyncAnthropic
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.settings import ModelSettings

from executions.agents.vendors.connection import PLACEHOLDER_KEY, TIMEOUT, Connection


def connection(http: httpx2.AsyncClient, url: str, *, is_vendor: bool) -> Connection:
    client = AsyncAnthropic(api_key=PLACEHOLDER_KEY, base_url=url, http_client=http, timeout=TIMEOUT, max_retries=0)
    provider, settings = AnthropicProvider(anthropic_client=client), ModelSettings(cache=is_vendor)
    return Connection(lambda name: AnthropicModel(name, provider=provider, settings=settings), client.models.list)
