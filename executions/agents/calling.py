"""Carrying out the tool calls of one reply, in their order."""

from dataclasses import dataclass

from executions.agents.ledger import Ledger
from executions.agents.narration import Narration
from executions.agents.tools.toolbox import Toolbox
from executions.engine.states import ApprovalState
from executions.models import Approval, CallState, ToolCall
from flows.spec.agents import ModelAgent


@dataclass(frozen=True)
class Caller:
    agent: ModelAgent
    toolbox: Toolbox
    ledger: Ledger
    narration: Narration

    def carry_out(self, calls: list[ToolCall]) -> list[ToolCall]:
        """Stops at the first call that people have not been asked about yet, and then returns all such calls."""
        pending = [call for call in calls if call.state == CallState.PENDING]
        gated = [call for call in pending if self.agent.needs_approval(call.tool)]
        unasked = [call for call in gated if not hasattr(call, "approval")]
        for call in pending:
            if call in unasked:
                return unasked
            if call not in gated or call.approval.state == ApprovalState.APPROVED:
                self._make(call)
            else:
                self._finish(call, *_refusal(call.approval))
        return []

    def _make(self, call: ToolCall) -> None:
        self.ledger.start_call(call)
        self.narration.remark(f"{call.tool} {call.arguments}")
        self._finish(call, *self.toolbox.run(call))

    def _finish(self, call: ToolCall, state: CallState, result: str) -> None:
        self.ledger.finish_call(call, state, result)
        if state is not CallState.SUCCEEDED:
            self.narration.remark(f"{call.tool}: {result.splitlines()[0]}")


def _refusal(approval: Approval) -> tuple[CallState, str]:
    if approval.state != ApprovalState.DENIED:
        return CallState.EXPIRED, "Nobody decided on this call within a day, so it was not run."
    comment = approval.votes.get(decision="deny").comment
    return CallState.DENIED, "A person denied this call, so it was not run." + (comment and f" They said: {comment}")
