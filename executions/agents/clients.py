"""Reaching a provider, with nothing but what an admin set for it."""

import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache

import httpx2
from anthropic import AsyncAnthropic
from openai import AsyncOpenAI
from pydantic_ai.models import Model
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIResponsesModelSettings
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.settings import ModelSettings

from flows.models import Provider

VENDORS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}

# A model may think in silence for minutes.
TIMEOUT = httpx2.Timeout(600, connect=15)
# The SDKs add an organisation, a project and any other header that they find in the server's environment.
_ALLOWED_HEADERS = frozenset(
    {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
    | {"anthropic-version", "anthropic-beta"}
)
# Given to the SDKs so that they look for no key of their own. It is never sent.
_PLACEHOLDER = "unused"


@dataclass(frozen=True)
class Connection:
    provider: Provider
    client: AsyncOpenAI | AsyncAnthropic

    def model(self, name: str) -> Model:
        is_vendor = not self.provider.base_url
        if isinstance(self.client, AsyncAnthropic):
            anthropic = AnthropicProvider(anthropic_client=self.client)
            return AnthropicModel(name, provider=anthropic, settings=ModelSettings(cache=is_vendor))
        if is_vendor:
            settings = OpenAIResponsesModelSettings(openai_store=False)
            return OpenAIResponsesModel(name, provider=OpenAIProvider(openai_client=self.client), settings=settings)
        # Otherwise a stream that is cut short would pass for a whole answer.
        profile = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=True)
        compatible = OpenAICompatibleProvider("chat-completions", openai_client=self.client, profile=profile)
        return OpenAIChatModel(name, provider=compatible)


@asynccontextmanager
async def connect(provider: Provider, key: str) -> AsyncIterator[Connection]:
    """Nothing is retried here, since each request must be counted first. No redirect is followed with the key."""
    is_anthropic = provider.kind == "anthropic"
    credentials = {"x-api-key": key} if is_anthropic else {"authorization": f"Bearer {key}"}

    async def sign(request: httpx2.Request) -> None:
        _replace_headers(request, credentials if key else {})

    async with httpx2.AsyncClient(verify=trusted_roots(), event_hooks={"request": [sign]}) as http:
        client = (AsyncAnthropic if is_anthropic else AsyncOpenAI)(
            api_key=_PLACEHOLDER,
            base_url=provider.base_url or VENDORS[provider.kind],
            http_client=http,
            timeout=TIMEOUT,
            max_retries=0,
        )
        yield Connection(provider, client)


@cache
def trusted_roots() -> ssl.SSLContext:
    """Loading them takes longer than a whole turn."""
    return ssl.create_default_context()


def _replace_headers(request: httpx2.Request, credentials: Mapping[str, str]) -> None:
    for name in set(request.headers) - _ALLOWED_HEADERS:
        del request.headers[name]
    request.headers.update(credentials)
