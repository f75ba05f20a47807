"""A model agent's loop: ask the model, make its tool calls in order, send it the results, until it answers."""

import json
from dataclasses import dataclass

from pydantic_ai.messages import ModelResponse

from executions.agents.chat import Chat, arguments_of, text_of
from executions.agents.endings import RunFailedError, fail_if
from executions.agents.ledger import Ledger
from executions.agents.model_requests import Asker
from executions.agents.narration import Narration
from executions.agents.setup import ModelRun
from executions.agents.tools.files import OUTPUTS_PATHS
from executions.agents.tools.tool import texts_in
from executions.agents.tools.toolbox import Toolbox
from executions.engine.result import Failure
from executions.engine.states import ApprovalState
from executions.models import Approval, CallState, EntryKind, ToolCall
from executions.worker.contracts.briefing import RESULT_TOOL
from executions.worker.programs.attempt import Rule, breach
from flows.language.agents import SET_OUTPUT, ModelAgent

MOST_CALLS_A_REPLY = 64
_MOST_EMPTY_REPLIES = 3
_REMINDER = "Your reply was empty. Go on with the task, or give your final answer as text."


@dataclass(frozen=True)
class ToolCaller:
    agent: ModelAgent
    toolbox: Toolbox
    ledger: Ledger
    narration: Narration

    def carry_out(self, calls: list[ToolCall]) -> list[ToolCall]:
        """Make the calls in order. Stop at the first that needs an approval request, and return all such calls."""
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


@dataclass(frozen=True)
class Conversation:
    run: ModelRun
    chat: Chat
    ledger: Ledger
    asker: Asker
    tools: ToolCaller
    narration: Narration

    def begin(self) -> None:
        instructions = self.run.scrub(self.run.agent.instructions)
        if instructions:
            self.ledger.write(EntryKind.INSTRUCTIONS, instructions)
        self.ledger.write(EntryKind.PROMPT, self.run.prompt)
        self.chat.begin(instructions, self.run.prompt)

    def carry_on(self, calls: list[ToolCall]) -> str | list[ToolCall]:
        """Continue from the last reply's calls. Returns the answer or the result, or the calls that await people."""
        while True:
            if calls:
                if undecided := self.tools.carry_out(calls):
                    return undecided
                self._tell_results(calls)
                if self.run.job.shared and (results := [call for call in calls if call.tool == RESULT_TOOL]):
                    return results[-1].arguments
            text, calls = self._next_reply()
            if not calls:
                return text

    def add_user_message(self, text: str) -> None:
        """Add a message from Sayso itself to the conversation."""
        self.ledger.write(EntryKind.PROMPT, text)
        self.chat.add_prompt(text)

    def _tell_results(self, calls: list[ToolCall]) -> None:
        for call in calls:
            fail_if(self._breach("deny_input", f"the result of {call.tool}", [call.result]))
        self.chat.add_results(calls)

    def _next_reply(self) -> tuple[str, list[ToolCall]]:
        for tries in range(_MOST_EMPTY_REPLIES):
            if tries:
                self.add_user_message(_REMINDER)
            text, calls = self._reply()
            if calls or text.strip():
                return text, calls
        raise RunFailedError(Failure(f"The model gave an empty answer {_MOST_EMPTY_REPLIES} times in a row."))

    def _reply(self) -> tuple[str, list[ToolCall]]:
        answered = self.asker.ask()
        response = answered.response
        text = self.run.scrub(text_of(response))
        unusable = _flaw(response)
        asked = [] if unusable else response.tool_calls
        calls = [self.tools.toolbox.read(call.tool_name, arguments_of(call)) for call in asked]
        if refused := self._withhold(text, calls):
            self.ledger.settle(answered.estimate, answered.actual, EntryKind.NOTE, "A guardrail withheld this reply.")
            raise RunFailedError(refused)
        blocked = self._block(calls)
        self.ledger.settle(answered.estimate, answered.actual, EntryKind.REPLY, text, calls)
        self._narrate(text, calls)
        fail_if(unusable or blocked)
        if calls or text.strip():
            self.chat.add_reply(response)
        return text, calls

    def _withhold(self, text: str, calls: list[ToolCall]) -> Failure | None:
        said = [each for call in calls for each in said_in(call)]
        refused = self._breach("deny_output", "the model's reply", [text])
        return refused or self._breach("deny_output", "an output", said)

    def _block(self, calls: list[ToolCall]) -> Failure | None:
        """One forbidden call stops the whole reply, so none of its calls is made."""
        for call in calls:
            if failure := self._breach("deny_tool_args", f"the arguments of {call.tool}", texts_in(call.arguments)):
                call.state, call.result = CallState.BLOCKED, failure.reason
                return failure
        return None

    def _narrate(self, text: str, calls: list[ToolCall]) -> None:
        if self.run.agent.guardrails.deny_output:
            self.narration.stream(text)
        self.narration.end_line()
        for call in calls:
            if call.state == CallState.INVALID:
                self.narration.remark(f"{call.tool}: {call.result}")

    def _breach(self, rule: Rule, subject: str, texts: list[str]) -> Failure | None:
        return breach(self.run.agent.guardrails, rule, subject, texts)


def _flaw(response: ModelResponse) -> Failure | None:
    if response.finish_reason == "length":
        return Failure("The reply was cut off at the model's limit on output, or at the end of its context window.")
    if response.finish_reason == "content_filter":
        return Failure("The model or its provider declined to answer.", retryable=False)
    if len(response.tool_calls) > MOST_CALLS_A_REPLY:
        return Failure(f"The model asked for more than {MOST_CALLS_A_REPLY} tool calls in one reply.")
    return None


def _refusal(approval: Approval) -> tuple[CallState, str]:
    if approval.state != ApprovalState.DENIED:
        return CallState.EXPIRED, "Nobody decided on this call within a day, so it was not run."
    comment = approval.votes.get(decision="deny").comment
    return CallState.DENIED, "A person denied this call, so it was not run." + (comment and f" They said: {comment}")


def said_in(call: ToolCall) -> list[str]:
    """What a call would add to the step's outputs or result, which a guardrail must see before the call is kept."""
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
