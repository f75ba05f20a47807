"""What a call would make part of the step's outputs or result, which a guardrail must see before the call is kept."""

import json

from executions.agents.tools.files import OUTPUTS_PATHS
from executions.contracts.briefing import RESULT_TOOL
from executions.models import CallState, ToolCall
from flows.spec.agents import SET_OUTPUT


def said_in(call: ToolCall) -> list[str]:
    if call.state == CallState.INVALID:
        return [call.arguments] if call.tool in (SET_OUTPUT, RESULT_TOOL) else []
    given = json.loads(call.arguments)
    if call.tool == SET_OUTPUT:
        return [f"{given['key']}={given['value']}", str(given["value"])]
    if call.tool == RESULT_TOOL:
        return [str(given[name]) for name in ("outcome", "summary", "feedback") if given.get(name)]
    is_for_outputs = call.tool == "write_file" and given["path"] in OUTPUTS_PATHS
    lines = str(given["content"]).splitlines() if is_for_outputs else []
    return [*lines, *(line.partition("=")[2] for line in lines)]
