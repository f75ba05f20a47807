"""OpenAI's protocols: Responses for OpenAI itself, and Chat Completions for every other server."""

from functools import partial

import httpx2
from openai import AsyncOpenAI
from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings
from pydantic_ai.providers.openai import OpenAIProvider

from executions.agents.vendors.chat_completions import chat_completions
from executions.agents.vendors.connection import PLACEHOLDER_KEY, TIMEOUT, Connection


def connection(http: httpx2.AsyncClient, url: str, *, is_vendor: bool) -> Connection:
    client = AsyncOpenAI(api_key=PLACEHOLDER_KEY, base_url=url, http_client=http, timeout=TIMEOUT, max_retries=0)
    return Connection(partial(_responses if is_vendor else chat_completions, client), client.models.list)


def _responses(client: AsyncOpenAI, name: str) -> Model:
    settings = OpenAIResponsesModelSettings(openai_store=False)
    return OpenAIResponsesModel(name, provider=OpenAIProvider(openai_client=client), settings=settings)
