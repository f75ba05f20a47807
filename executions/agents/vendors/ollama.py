"""Noticing that Ollama answered without reading the whole conversation.

Past its context length it drops the oldest messages, the task first, and says nothing. Chat Completions can neither
forbid that nor set the length, so Ollama's own API is asked afterwards.
"""

import json
from contextlib import suppress
from typing import Any

from openai import APIStatusError, AsyncOpenAI, BadRequestError
from pydantic_ai.usage import RequestUsage

from executions.agents.faults import DroppedMessagesError

FINGERPRINT = "fp_ollama"


async def check_nothing_was_dropped(client: AsyncOpenAI, request: dict[str, Any], usage: RequestUsage) -> None:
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
    """Known only while the model is loaded."""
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
