"""The tool through which a model under a contract returns its result. The contract, not the tool, checks it."""

from typing import get_args

from executions.agents.tools.tool import Tool
from executions.worker.contracts.briefing import RESULT_TOOL
from executions.worker.contracts.reports import Status

_TEXT = {"type": "string"}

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
