"""The conversation as the model's library holds it, and one request at a time."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from pydantic_ai import messages as parts
from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import ModelMessage, ModelMessagesTypeAdapter, ModelRequest, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from executions.agents.scrubbing import Scrubber
from executions.models import CallState, ToolCall
from executions.worker.programs.attempt import MAX_ANSWER_BYTES
from flows.connections.providers import Tokens

# For estimates. English takes about four bytes a token, so this errs toward the budget's side.
_BYTES_A_TOKEN = 3


class OverlongReplyError(Exception):
    pass


@dataclass
class ReplyProgress:
    """How far a reply got, which is all that is known of one that never ends."""

    has_begun: bool = False
    size: int = 0

    @property
    def tokens(self) -> int:
        return -(-self.size // _BYTES_A_TOKEN)


class Chat:
    def __init__(self, model: Model, tools: Sequence[ToolDefinition], scrub: Scrubber) -> None:
        self._model = model
        self._parameters = ModelRequestParameters(function_tools=list(tools))
        self._tools_size = sum(_size_of([tool.description, tool.parameters_json_schema]) for tool in tools)
        self._scrub = scrub
        self._messages: list[ModelMessage] = []

    def begin(self, instructions: str, prompt: str) -> None:
        system = [parts.SystemPromptPart(instructions)] if instructions else []
        self._messages = [ModelRequest([*system, parts.UserPromptPart(prompt)])]

    def add_prompt(self, text: str) -> None:
        self._messages.append(ModelRequest([parts.UserPromptPart(text)]))

    def add_reply(self, response: ModelResponse) -> None:
        self._messages.append(replace(response, parts=[self._scrubbed(part) for part in response.parts]))

    def add_results(self, calls: Iterable[ToolCall]) -> None:
        """Add the results of the last reply's tool calls, in the order of the calls."""
        last = self._messages[-1]
        assert isinstance(last, ModelResponse)
        returns = [
            parts.ToolReturnPart(
                asked.tool_name,
                call.result,
                asked.tool_call_id,
                outcome="success" if call.state == CallState.SUCCEEDED else "failed",
            )
            for asked, call in zip(last.tool_calls, calls, strict=True)
        ]
        self._messages.append(ModelRequest(returns))

    def dump(self) -> str:
        return ModelMessagesTypeAdapter.dump_json(self._messages).decode()

    def load(self, dumped: str) -> None:
        self._messages = ModelMessagesTypeAdapter.validate_json(dumped)

    def estimated_input(self) -> int:
        said = (_content_of(part) for message in self._messages for part in message.parts)
        return (self._tools_size + sum(map(_size_of, said))) // _BYTES_A_TOKEN + 1

    async def request(self, progress: ReplyProgress, on_text: Callable[[str], None]) -> ModelResponse:
        asking = model_request_stream(self._model, self._messages, model_request_parameters=self._parameters)
        async with asking as stream:
            progress.has_begun = True
            async for event in stream:
                piece, is_text = _piece_of(event)
                progress.size += _size_of(piece)
                if progress.size > MAX_ANSWER_BYTES:
                    raise OverlongReplyError
                if is_text:
                    on_text(str(piece))
        response = stream.get()
        # The library gives no reason for an ending that it does not know, such as vLLM's `abort`.
        if response.state != "complete" or response.finish_reason in (None, "error"):
            ending = (response.provider_details or {}).get("finish_reason")
            raise EOFError(f"it ended with '{ending}'" if ending else "the stream ended before the reply did")
        return response

    def _scrubbed(self, part: parts.ModelResponsePart) -> parts.ModelResponsePart:
        match part:
            case parts.TextPart():
                return replace(part, content=self._scrub(part.content))
            case parts.ToolCallPart():
                return replace(part, args=self._scrub(arguments_of(part)))
        return part


def text_of(response: ModelResponse) -> str:
    return response.text or ""


def arguments_of(call: parts.ToolCallPart) -> str:
    return call.args if isinstance(call.args, str) and call.args else json.dumps(call.args or {})


def reported_tokens(response: ModelResponse) -> Tokens:
    usage = response.usage
    return Tokens(usage.input_tokens, usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens)


def _piece_of(event: parts.ModelResponseStreamEvent) -> tuple[object, bool]:
    """What the event adds to the reply, and whether that is text."""
    match event:
        case parts.PartStartEvent(part=part):
            return _content_of(part), isinstance(part, parts.TextPart)
        case parts.PartDeltaEvent(delta=parts.TextPartDelta(content_delta=text)):
            return text, True
        case parts.PartDeltaEvent(delta=parts.ThinkingPartDelta(content_delta=thought)):
            return thought or "", False
        case parts.PartDeltaEvent(delta=parts.ToolCallPartDelta(args_delta=arguments)):
            return arguments or "", False
    return "", False


def _content_of(part: object) -> object:
    return (part.args or "") if isinstance(part, parts.ToolCallPart) else getattr(part, "content", "")


def _size_of(content: object) -> int:
    return len(str(content).encode(errors="replace"))
