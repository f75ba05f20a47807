"""What a model hands back: the outputs that it has set so far, by whichever tool, and its result."""

from collections.abc import Mapping
from typing import get_args

from executions.agents.tools.tool import Arguments, Tool, ToolError, own_tool
from executions.engine.result import Failure, outputs_problem
from executions.worker.contracts.briefing import RESULT_TOOL
from executions.worker.contracts.reports import Status
from executions.worker.programs.outputs_file import parse_outputs
from flows.language.agents import SET_OUTPUT

_TEXT = {"type": "string"}

# Only under a contract. The contract, not the tool, checks the result.
RESULT = Tool(
    name=RESULT_TOOL,
    description="End your work, and return its result. Write every output first.",
    schema={
        "type": "object",
        "properties": {
            "status": {"type": "string", "enum": list(get_args(Status))},
            "outcome": _TEXT,
            "summary": _TEXT,
            "feedback": _TEXT,
            "artifacts": {"type": "array", "items": _TEXT},
        },
        "required": ["status"],
        "additionalProperties": False,
    },
    run=lambda _: "Received.",
)


class SetOutput(Arguments):
    """Set one of this step's outputs, which later steps read. A key has only lowercase letters, digits and _.
    All outputs together may take 4 KiB."""

    key: str
    value: str


class Outputs:
    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = dict(values)

    def tool(self) -> Tool:
        return own_tool(SET_OUTPUT, SetOutput, lambda given: self.add({given.key: given.value}))

    def add(self, more: Mapping[str, str]) -> str:
        if problem := outputs_problem({**self.values, **more}):
            raise ToolError(f"No output was set. {problem}")
        self.values |= more
        return f"Set: {', '.join(more) or 'nothing'}."

    def add_lines(self, lines: str) -> str:
        parsed = parse_outputs(lines.encode())
        if isinstance(parsed, Failure):
            raise ToolError(f"No output was set. {parsed.reason}")
        return self.add(parsed.outputs)

    def as_lines(self) -> str:
        return "".join(f"{key}={value}\n" for key, value in self.values.items())
