"""The tools of one run, under the names by which the model knows them."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from pydantic import ValidationError
from pydantic_ai.tools import ToolDefinition

from executions.agents.event_loop import Background
from executions.agents.narration import Narration
from executions.agents.scrubbing import Scrubber
from executions.agents.setup import ModelRun, server_key
from executions.agents.tools.files import Files
from executions.agents.tools.outputs import RESULT, Outputs
from executions.agents.tools.shell import Shell
from executions.agents.tools.tool import Tool, ToolError, canonical, excerpt_of
from executions.models import CallState, ToolCall
from executions.worker.programs.job import RefusalError, Stop
from flows.language.agents import SET_OUTPUT, ModelAgent

# All that every provider accepts in a tool's name.
_LONGEST_NAME = 64
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")


class Toolbox:
    def __init__(self, tools: Iterable[Tool], scrub: Scrubber) -> None:
        self._by_name = {tool.name: tool for tool in tools}
        self._by_alias = {_alias(name): tool for name, tool in self._by_name.items()}
        self._scrub = scrub

    def definitions(self) -> list[ToolDefinition]:
        return [
            ToolDefinition(name=alias, description=tool.description, parameters_json_schema=tool.schema, strict=False)
            for alias, tool in self._by_alias.items()
        ]

    def read(self, alias: str, sent: str) -> ToolCall:
        """Make the row for a call that the model asked for. An invalid one is finished at once, and nobody is asked."""
        tool = self._by_alias.get(alias)
        if tool is None:
            return self._invalid(alias, sent, f"There is no such tool. There are: {', '.join(self._by_alias)}.")
        try:
            arguments = canonical(sent, self._scrub)
            if tool.arguments:
                tool.arguments.model_validate(json.loads(arguments))
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            return self._invalid(tool.name, sent, f"The arguments are wrong. {'; '.join(problems)}.")
        except ValueError as error:
            return self._invalid(tool.name, sent, f"The arguments must be a valid JSON object: {error}.")
        # An output stays masked on record. Any other tool would act on text that the model did not write.
        if tool.name not in (SET_OUTPUT, RESULT.name) and arguments != canonical(sent, Scrubber(())):
            return self._invalid(tool.name, sent, "The call was not made, as its arguments hold the value of a secret.")
        return ToolCall(tool=tool.name, arguments=arguments)

    def run(self, call: ToolCall) -> tuple[CallState, str]:
        if call.tool not in self._by_name:
            return CallState.FAILED, "The server no longer has this tool."
        try:
            return CallState.SUCCEEDED, self._fit(self._by_name[call.tool].run(json.loads(call.arguments)))
        except ToolError as error:
            return CallState.FAILED, self._fit(str(error))

    def _invalid(self, name: str, sent: str, problem: str) -> ToolCall:
        tool = self._scrub.quote(name)
        return ToolCall(tool=tool, arguments=self._fit(sent), state=CallState.INVALID, result=self._fit(problem))

    def _fit(self, text: str) -> str:
        return excerpt_of(self._scrub(text))


@contextmanager
def open_toolbox(
    run: ModelRun, outputs: Outputs, narration: Narration, background: Background, stop: Stop
) -> Iterator[Toolbox]:
    own = [outputs.tool(), *Files(run.job, outputs).tools(), Shell(run, outputs, narration, stop).tool()]
    tools = [tool for tool in own if tool.name in run.agent.tools] + ([RESULT] if run.job.shared else [])
    with ExitStack() as stack:
        for place, server in enumerate(run.servers):
            # Here, so that an agent with no server does not wait for the MCP library.
            from executions.agents.tools.mcp import Servers

            servers = Servers(run.host, background, run.scrub)
            tools += stack.enter_context(servers.tools_of(server, server_key(run.job.key, place)))
        _check_gated_tools_exist(run.agent, {tool.name for tool in tools})
        yield Toolbox(tools, run.scrub)


def _check_gated_tools_exist(agent: ModelAgent, names: set[str]) -> None:
    """A misspelt or renamed tool would otherwise run without being asked about."""
    if missing := [name for name in agent.approve_tools if "/" in name and name not in names]:
        raise RefusalError(f"`approve_tools` names {missing[0]}, but that server has no such tool.")


def _alias(name: str) -> str:
    """Where a name has to be changed by more than its slash, a digest keeps it apart from others."""
    alias = name.replace("/", "__", 1)
    if "__" not in name and len(alias) <= _LONGEST_NAME and not _NOT_IN_A_NAME.search(alias):
        return alias
    return f"{_NOT_IN_A_NAME.sub('_', alias)[: _LONGEST_NAME - 9]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"
