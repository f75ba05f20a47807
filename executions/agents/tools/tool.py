"""What a tool is, with its arguments in one canonical form and its result cut to a size that a model can read."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict

from executions.agents.scrubbing import Scrubber
from executions.worker.programs.supervision import Sink

# The time limit for one call of the shell or of an MCP server.
CALL_SECONDS = 30 * 60

MAX_RESULT_BYTES = 32 * 1024
# What a tool takes of a longer text. It leaves room for the tool's own words, so that nothing is cut twice.
KEPT_BYTES = MAX_RESULT_BYTES - 512
_HALF = KEPT_BYTES // 2


class ToolError(Exception):
    """A tool call failed. The model is sent the message, and the run goes on."""


class Arguments(BaseModel):
    """What one of Sayso's own tools takes. A subclass's docstring describes the tool to the model."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


Given = TypeVar("Given", bound=Arguments)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    run: Callable[[dict[str, Any]], str]
    # An MCP server checks its arguments itself.
    arguments: type[Arguments] | None = None


def own_tool(name: str, arguments: type[Given], run: Callable[[Given], str]) -> Tool:
    schema = arguments.model_json_schema()
    description = " ".join(schema.pop("description").split())
    return Tool(name, description, schema, lambda given: run(arguments.model_validate(given)), arguments)


def canonical(sent: str, scrub: Scrubber) -> str:
    """The arguments in the one form that is stored, shown, matched and run. Raises ValueError unless a JSON object.

    A character that an approver could not see is escaped.
    """
    try:
        given = json.loads(sent)
        text = json.dumps(_scrubbed(given, scrub), indent=2, ensure_ascii=False, allow_nan=False)
    except RecursionError:
        raise ValueError("they are nested too deeply") from None
    if not isinstance(given, dict):
        raise ValueError("they are not an object")
    return "\n".join(line if line.isprintable() else "".join(map(_visible, line)) for line in text.split("\n"))


def texts_in(arguments: str) -> list[str]:
    """The arguments as JSON, and each string as the tool gets it, so that no escape hides a match."""
    with suppress(ValueError, RecursionError):
        return [arguments, *_strings(json.loads(arguments))]
    return [arguments]


def _visible(character: str) -> str:
    return character if character.isprintable() else json.dumps(character)[1:-1]


def _scrubbed(value: Any, scrub: Scrubber) -> Any:
    match value:
        case str():
            return scrub(value)
        case list():
            return [_scrubbed(item, scrub) for item in value]
        case dict():
            return {scrub(key): _scrubbed(item, scrub) for key, item in value.items()}
    return value


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


class Excerpt:
    """The start and the end of a stream, which it can also pass on whole."""

    def __init__(self, copy_to: Sink | None = None) -> None:
        self._copy_to = copy_to
        self._head = self._tail = b""
        self._size = 0

    def write(self, chunk: bytes) -> None:
        room = _HALF - len(self._head)
        self._head += chunk[:room]
        self._tail = (self._tail + chunk[room:])[-_HALF:]
        self._size += len(chunk)
        if self._copy_to:
            self._copy_to(chunk)

    def last_words(self) -> str:
        return self.text().strip()

    def text(self) -> str:
        left_out = self._size - KEPT_BYTES
        gap = f"\n[{left_out:,} bytes are left out here.]\n" if left_out > 0 else ""
        return (self._head + gap.encode() + self._tail).decode(errors="replace")


def excerpt_of(text: str) -> str:
    if len(data := text.encode()) <= MAX_RESULT_BYTES:
        return text
    excerpt = Excerpt()
    excerpt.write(data)
    return excerpt.text()
