"""Chat Completions as servers other than OpenAI's speak it, each with its own departures."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from openai import AsyncOpenAI
from openai.types.chat import ChatCompletionChunk, ChatCompletionMessageParam
from openai.types.chat.chat_completion_chunk import ChoiceDelta
from openai.types.completion_usage import CompletionUsage
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model, StreamedResponse
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

from executions.agents.vendors import ollama

# What Together, TGI, Mistral and gateways to Anthropic's models say for OpenAI's words.
_ENDINGS = {
    **dict.fromkeys(("eos", "eos_token", "end", "end_turn", "stop_sequence"), "stop"),
    **dict.fromkeys(("model_length", "max_tokens"), "length"),
    "tool_use": "tool_calls",
}
# OpenRouter's field for a model's signed reasoning. Some models refuse a tool's result unless it comes back.
_REASONING = "reasoning_details"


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
            self.is_from_ollama |= chunk.system_fingerprint == ollama.FINGERPRINT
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
            await ollama.check_nothing_was_dropped(self.client, stream.request_body(), stream.usage)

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
