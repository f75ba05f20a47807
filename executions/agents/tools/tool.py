"""What a tool is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict

# For one call of the shell or of an MCP server.
CALL_SECONDS = 30 * 60


class ToolError(Exception):
    """The model is told this, and the run goes on."""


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
