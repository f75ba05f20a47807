"""OpenAI's protocols: Responses for OpenAI itself, and Chat Completions, with its variations, for other servers."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import httpx2
from openai import APIStatusError, AsyncOpenAI, BadRequestError
from openai.types.chat import ChatCompletionChunk, ChatCompletionMessageParam
from openai.types.chat.chat_completion_chunk import ChoiceDelta
from openai.types.completion_usage import CompletionUsage
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model, StreamedResponse
from pydantic_ai.models.openai import (
    OpenAIChatModel,
    OpenAIResponsesModel,
    OpenAIResponsesModelSettings,
    OpenAIStreamedResponse,
)
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.usage import RequestUsage

from executions.agents.model_errors import DroppedMessagesError
from executions.agents.vendors.connection import PLACEHOLDER_KEY, TIMEOUT, Connection

# What Together, TGI, Mistral and gateways to Anthropic's models say for OpenAI's words.
_ENDINGS = {
    **dict.fromkeys(("eos", "eos_token", "end", "end_turn", "stop_sequence"), "stop"),
    **dict.fromkeys(("model_length", "max_tokens"), "length"),
    "tool_use": "tool_calls",
}
# OpenRouter's field for a model's signed reasoning. Some models refuse a tool's result unless it comes back.
_REASONING = "reasoning_details"

FINGERPRINT = "fp_ollama"


def connection(http: httpx2.AsyncClient, url: str, *, is_vendor: bool) -> Connection:
    client = AsyncOpenAI(api_key=PLACEHOLDER_KEY, base_url=url, http_client=http, timeout=TIMEOUT, max_retries=0)
    return Connection(partial(_responses if is_vendor else chat_completions, client), client.models.list)


def _responses(client: AsyncOpenAI, name: str) -> Model:
    settings = OpenAIResponsesModelSettings(openai_store=False)
    return OpenAIResponsesModel(name, provider=OpenAIProvider(openai_client=client), settings=settings)


def chat_completions(client: AsyncOpenAI, name: str) -> Model:
    profile = OpenAIModelProfile(
        # Otherwise a stream that is cut short would pass for a whole answer.
        openai_chat_streaming_requires_finish_reason=True,
        # Gemini gives the totals so far with every chunk. Where they come once, the last is all there is.
        openai_chat_streaming_repeats_usage_totals=True,
    )
    return _Model(name, provider=OpenAICompatibleProvider("chat-completions", openai_client=client, profile=profile))


class _Stream(OpenAIStreamedResponse):
    is_from_ollama = False

    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        reasoning: list[dict[str, Any]] = []
        async for chunk in super().validate_chunks():
            self.is_from_ollama |= chunk.system_fingerprint == FINGERPRINT
            if chunk.usage:
                _count_thinking(chunk.usage)
            for choice in chunk.choices or ():
                # The library would not read the ending of a chunk that has no delta.
                choice.delta = choice.delta or ChoiceDelta()
                if ending := (choice.finish_reason or "").lower():
                    choice.finish_reason = _ENDINGS.get(ending, ending)  # type: ignore[assignment]
                for piece in getattr(choice.delta, _REASONING, None) or ():
                    _add_reasoning(reasoning, piece)
            yield chunk
        if reasoning:
            self.provider_details = (self.provider_details or {}) | {_REASONING: reasoning}

    def request_body(self) -> dict[str, Any]:
        return dict(json.loads(self._response.source.response.request.content))


class _Model(OpenAIChatModel):
    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _Stream

    @asynccontextmanager
    async def request_stream(self, *arguments: Any, **options: Any) -> AsyncIterator[StreamedResponse]:
        async with super().request_stream(*arguments, **options) as stream:
            yield stream
        if isinstance(stream, _Stream) and stream.is_from_ollama:
            await check_nothing_was_dropped(self.client, stream.request_body(), stream.usage)

    def _map_model_response(self, message: ModelResponse) -> ChatCompletionMessageParam | None:
        mapped = super()._map_model_response(message)
        if mapped and (reasoning := (message.provider_details or {}).get(_REASONING)):
            mapped[_REASONING] = reasoning  # type: ignore[literal-required]
        return mapped


def _count_thinking(usage: CompletionUsage) -> None:
    """Gemini and xAI charge for thinking as output, but have it only in the total."""
    match usage:
        case CompletionUsage(prompt_tokens=int(prompt), total_tokens=int(total)):
            usage.completion_tokens = max(usage.completion_tokens or 0, total - prompt)


def _add_reasoning(blocks: list[dict[str, Any]], piece: dict[str, Any]) -> None:
    """A block of text comes in pieces, and its signature, which comes last, holds only for the whole."""
    field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece.get("type", ""))
    last = blocks[-1] if blocks else {}
    if field and all(last.get(key) == piece.get(key) for key in ("type", "index")) and not last.get("signature"):
        text = (last.get(field) or "") + (piece.get(field) or "")
        last |= {key: value for key, value in piece.items() if value} | {field: text}
    else:
        blocks.append(dict(piece))


async def check_nothing_was_dropped(client: AsyncOpenAI, request: dict[str, Any], usage: RequestUsage) -> None:
    """Past its context length, Ollama silently drops the oldest messages, the task first.

    Chat Completions can neither forbid that nor set the length, so Ollama's own API is asked afterwards.
    """
    # Such a model is passed on to a hosted service, which charges for every request.
    if request["model"].endswith((":cloud", "-cloud")):
        return
    length = await _context_length(client, request["model"])
    # It drops a message only if that does not fit beside those that it keeps, and a token is at least a byte.
    longest = max(len(json.dumps(message)) for message in request["messages"])
    if length and usage.total_tokens + longest <= length:
        return
    # While it writes, it makes room by dropping the start of the prompt.
    if (length and usage.total_tokens > length) or await _is_too_long(client, request):
        size = f" of {length:,} tokens" if length else ""
        raise DroppedMessagesError(
            f"Ollama's context{size} is too small. Start Ollama with a larger OLLAMA_CONTEXT_LENGTH, "
            "or raise the model's num_ctx"
        )


async def _context_length(client: AsyncOpenAI, model: str) -> int | None:
    """The model's context length, which Ollama knows only while the model is loaded."""
    with suppress(APIStatusError):
        match await client.get(str(client.base_url.join("../api/ps")), cast_to=object):
            case {"models": list(loaded)}:
                lengths = {each["name"].lower(): each.get("context_length") for each in loaded}
                return lengths.get(model.lower()) or lengths.get(f"{model.lower()}:latest")
    return None


async def _is_too_long(client: AsyncOpenAI, request: dict[str, Any]) -> bool:
    """Asks for one token of the same conversation, which Ollama still has in its cache, and lets it drop nothing."""
    body = {
        "model": request["model"],
        "messages": [_native(message) for message in request["messages"]],
        "tools": request.get("tools"),
        "truncate": False,
        "stream": False,
        "options": {"num_predict": 1},
    }
    try:
        await client.post(str(client.base_url.join("../api/chat")), body=body, cast_to=object)
    except APIStatusError as error:
        # A gateway may pass on Chat Completions alone.
        return isinstance(error, BadRequestError) and "context" in error.response.text
    return False


def _native(message: dict[str, Any]) -> dict[str, Any]:
    functions = (call["function"] for call in message.get("tool_calls", ()))
    calls = [{"function": each | {"arguments": json.loads(each["arguments"])}} for each in functions]
    return message | {"tool_calls": calls, "thinking": message.get("reasoning")}
