"""A model agent's run, from a worker's claim to an answer, a failure or a pause.

Importing this module loads the agent libraries, which takes seconds.
"""

import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Self

from executions.agents.chat import Chat
from executions.agents.clients import connect
from executions.agents.conversation import Conversation, ToolCaller
from executions.agents.endings import Pause, RunFailedError, fail_if
from executions.agents.event_loop import background
from executions.agents.ledger import Ledger
from executions.agents.model_requests import Asker
from executions.agents.narration import Narration
from executions.agents.scrubbing import Scrubber
from executions.agents.setup import ModelRun
from executions.agents.tools.outputs import Outputs
from executions.agents.tools.toolbox import open_toolbox
from executions.engine.result import Failure, Success, timed_out
from executions.models import Bookmark
from executions.worker.contracts.acceptance import Fulfilled, accept, unmended
from executions.worker.contracts.briefing import RESULT_TOOL, repair_request
from executions.worker.contracts.handover import Handover
from executions.worker.contracts.reports import BreachError, parse_report
from executions.worker.programs.attempt import (
    RunResult,
    answered,
    breach,
    refused_prompt,
    system_failure,
    unusable_answer,
)
from executions.worker.programs.job import Job, RefusalError, Stop
from executions.worker.programs.log import Log
from executions.worker.programs.outputs_file import keys_with_mask
from flows.base.errors import ActionError
from flows.base.fault_points import fault_point
from flows.workspaces.encryption import decrypt, encrypt

MOST_JSON_REPAIRS = 2


def run_model(run: ModelRun, ledger: Ledger, stop: Stop, handover: Handover | None = None) -> RunResult | Pause:
    seconds_run = ledger.bookmark.seconds_run if ledger.bookmark else 0
    with Clock(run.job.timeout_seconds, seconds_run, stop) as clock:
        try:
            fail_if(refused_prompt(run.job, run.prompt))
            return _converse(run, ledger, stop, clock, handover)
        except RunFailedError as error:
            return RunResult(clock.failure or error.failure)
        except (RefusalError, ActionError) as refusal:
            return RunResult(Failure(str(refusal), retryable=False))
        except OSError as error:
            return RunResult(system_failure(error, ()))


class Clock:
    """An attempt's time limit, which counts only while the run holds a worker."""

    def __init__(self, limit: int | None, seconds_run: float, stop: Stop) -> None:
        self._began = time.monotonic() - seconds_run
        self._timer = threading.Timer(limit - seconds_run, self._ring, [limit, stop]) if limit else None
        # Set if it was the limit that asked for the stop.
        self.failure: Failure | None = None

    def __enter__(self) -> Self:
        if self._timer:
            self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._timer:
            self._timer.cancel()

    @property
    def seconds_run(self) -> float:
        return time.monotonic() - self._began

    def _ring(self, limit: int, stop: Stop) -> None:
        fault_point("agent: before timeout")
        self.failure = timed_out(limit)
        stop.request()


def _converse(run: ModelRun, ledger: Ledger, stop: Stop, clock: Clock, handover: Handover | None) -> RunResult | Pause:
    outputs = Outputs(ledger.bookmark.outputs if ledger.bookmark else {})
    judge = Judge(run.job, handover, ledger.bookmark.repairs if ledger.bookmark else 0)
    with ExitStack() as stack:
        conversation = _open(stack, run, ledger, stop, outputs)
        if ledger.bookmark:
            conversation.chat.load(decrypt(ledger.bookmark.messages))
        else:
            conversation.begin()
        reached = conversation.carry_on(ledger.latest_calls())
        while isinstance(reached, str):
            judged = judge.judge(reached, outputs.values)
            if isinstance(judged, RunResult):
                return judged
            conversation.add_user_message(judged)
            reached = conversation.carry_on([])
    bookmark = Bookmark(
        receipt_id=ledger.receipt_id,
        seconds_run=clock.seconds_run,
        outputs=outputs.values,
        repairs=judge.repairs,
        messages=encrypt(conversation.chat.dump()),
    )
    return Pause(run.agent, reached, bookmark)


def _open(stack: ExitStack, run: ModelRun, ledger: Ledger, stop: Stop, outputs: Outputs) -> Conversation:
    narration = Narration(stack.enter_context(Log(run.job.log)), run.job)
    network = stack.enter_context(background(stop))
    toolbox = stack.enter_context(open_toolbox(run, outputs, narration, network, stop))
    connection = stack.enter_context(network.entered(connect(run.provider, run.key)))
    chat = Chat(connection.model(run.agent.model), toolbox.definitions(), run.scrub)
    asker = Asker(run, chat, ledger, network, narration)
    return Conversation(run, chat, ledger, asker, ToolCaller(run.agent, toolbox, ledger, narration), narration)


@dataclass
class Judge:
    """Checks a model's result against its contract or its schema. An invalid one goes back in the same conversation."""

    job: Job
    handover: Handover | None
    repairs: int

    def judge(self, given: str, outputs: Mapping[str, str]) -> RunResult | str:
        """How the attempt ends, or else the message to send the model."""
        if self.handover is None:
            return self._judge_answer(given, outputs)
        try:
            return self._accept(self.handover, given, outputs)
        except BreachError as error:
            problem = Scrubber(self.job.secrets)(str(error))
        if self.repairs == self.handover.contract.repair_attempts:
            return RunResult(unmended(problem, self.repairs))
        self.repairs += 1
        return repair_request(problem)

    def _judge_answer(self, answer: str, outputs: Mapping[str, str]) -> RunResult | str:
        try:
            return answered(self.job, Success(outputs, masked=keys_with_mask(outputs)), answer.encode())
        except ValueError as misfit:
            if self.repairs == MOST_JSON_REPAIRS:
                return RunResult(unusable_answer(misfit))
            self.repairs += 1
            return f"Your answer cannot be used. {misfit} Answer again, with only the JSON."

    def _accept(self, handover: Handover, given: str, outputs: Mapping[str, str]) -> RunResult:
        # Some small models write the object as their reply, and that will do.
        if not given.lstrip().startswith("{"):
            raise BreachError(f"No result was returned. End by calling `{RESULT_TOOL}`.")
        report = parse_report(given.encode(), self.job.secrets)
        said = [report.outcome, report.summary, report.feedback]
        if refused := breach(self.job.guardrails, "deny_output", "the result", said):
            return RunResult(refused)
        run_result = answered(self.job, Success(outputs), report.summary.encode())
        if isinstance(run_result.result, Failure):
            return run_result
        accepted = accept(handover, self.job.folder, report)
        return Fulfilled(accepted.result(outputs), run_result.answer or None, accepted=accepted)
