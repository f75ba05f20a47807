"""The shell tool. Each call runs as a run step does, in a sandbox of its own."""

from dataclasses import dataclass, replace

from executions.agents.endings import RunFailedError
from executions.agents.narration import Narration
from executions.agents.setup import ModelRun, shell_job
from executions.agents.tools.outputs import Outputs
from executions.agents.tools.tool import CALL_SECONDS, Arguments, Excerpt, Tool, ToolError, own_tool
from executions.engine.result import Failure
from executions.worker.programs.attempt import run_into
from executions.worker.programs.job import RefusalError, Stop
from executions.worker.programs.launch import prepare
from executions.worker.programs.supervision import STOPPED
from flows.language.agents import SHELL


class RunCommand(Arguments):
    """Run shell commands in /flow, with `set -eu`, and get what they print. Only files under /flow, and outputs that
    the task lists, outlast the call. Appending key=value lines to the file "$ASTRAEUS_OUTPUTS"
    sets this step's outputs."""

    command: str


@dataclass(frozen=True)
class Shell:
    run: ModelRun
    outputs: Outputs
    narration: Narration
    stop: Stop

    def tool(self) -> Tool:
        return own_tool(SHELL, RunCommand, self._run)

    def _run(self, given: RunCommand) -> str:
        job = replace(shell_job(self.run.job, given.command), timeout_seconds=CALL_SECONDS)
        printed = Excerpt(self.narration.write)
        try:
            result = run_into(printed, prepare(job, self.run.host), self.stop)
        except RefusalError as refusal:
            raise ToolError(str(refusal)) from None
        if result is STOPPED:
            raise RunFailedError(STOPPED)
        if isinstance(result, Failure):
            raise ToolError(f"{result.reason}\n{printed.text()}")
        self.outputs.add(result.outputs)
        return printed.text() or "It printed nothing."
