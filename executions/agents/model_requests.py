"""Getting one reply from the model: counted before it is sent, and sent again after a transient fault."""

import random
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import count

from django.utils import timezone
from pydantic_ai.messages import ModelResponse

from executions.agents.budgets import RESERVED_OUTPUT_TOKENS
from executions.agents.chat import Chat, OverlongReplyError, ReplyProgress, reported_tokens
from executions.agents.endings import RunFailedError
from executions.agents.event_loop import Background
from executions.agents.ledger import Ledger
from executions.agents.model_errors import Fault, fault_of
from executions.agents.narration import Narration
from executions.agents.setup import ModelRun
from executions.engine.result import Failure
from executions.models import EntryKind
from executions.models.usage import Usage
from executions.runtime.tracing import trace_model_request
from flows.connections.providers import Tokens, cost_of
from flows.language.wording import in_words

MOST_TRIES = 4
FIRST_BACKOFF_SECONDS = 1.0
# Kept short, since waiting to send again holds a worker.
_LONGEST_WAIT_SECONDS = 120
_MOST_TOKENS = 10**8


@dataclass(frozen=True)
class Answered:
    """A reply whose request is still counted by its estimate, so that one commit can settle it and store the reply."""

    response: ModelResponse
    estimate: Usage
    actual: Usage


@dataclass(frozen=True)
class Asker:
    run: ModelRun
    chat: Chat
    ledger: Ledger
    background: Background
    narration: Narration

    def ask(self) -> Answered:
        tries = count(1)
        while isinstance(outcome := self._try_once(), Fault):
            self._wait_after(outcome, next(tries))
        return outcome

    def _try_once(self) -> Answered | Fault:
        guess, progress = Tokens(input=self.chat.estimated_input()), ReplyProgress()
        estimate = self._usage(guess, is_estimate=True)
        self._count(estimate)
        began = timezone.now()
        try:
            response = self.background.call(partial(self.chat.request, progress, self._show))
        except RunFailedError:
            self._trace(began, error="stopped")
            self._settle_unanswered(estimate, replace(guess, output=progress.tokens), "The request was stopped.")
            raise
        # Whatever a server sends can come up from the depths of the library, as an error of any kind.
        except Exception as error:
            self._trace(began, error=type(error).__name__)
            fault = self._fault_of(error, progress)
            billed = replace(guess, output=progress.tokens) if fault.may_be_billed else None
            self._settle_unanswered(estimate, billed, fault.reason)
            return fault
        actual = self._used(reported_tokens(response), replace(guess, output=progress.tokens))
        self._trace(began, actual)
        return Answered(response, estimate, actual)

    def _count(self, estimate: Usage) -> None:
        reserve = self._usage(Tokens(output=RESERVED_OUTPUT_TOKENS), is_estimate=True)
        for tries in count():
            if self.ledger.count_request(self.run.agent.budget, estimate, reserve):
                return
            if not tries:
                self.narration.remark(
                    "Waiting for replies to other agents, which may spend the budget that they share."
                )
            self.background.sleep(min(0.02 * (tries + 1), 1))

    def _trace(self, began: datetime, usage: Usage | None = None, error: str = "") -> None:
        trace_model_request(self.run.job.traceparent, self.run.agent, self.run.provider.kind, began, usage, error)

    def _show(self, text: str) -> None:
        # Text that a guardrail may yet refuse stays out of the log.
        if not self.run.agent.guardrails.deny_output:
            self.narration.stream(text)

    def _fault_of(self, error: Exception, progress: ReplyProgress) -> Fault:
        if isinstance(error, OverlongReplyError):
            return Fault(
                "The model's reply ran on past 1 MiB, and was cut off.", is_transient=False, may_be_billed=True
            )
        return fault_of(error, self.run.provider.name, self.run.scrub, has_begun=progress.has_begun)

    def _settle_unanswered(self, estimate: Usage, billed: Tokens | None, reason: str) -> None:
        actual = self._usage(billed or Tokens(), is_estimate=billed is not None)
        self.ledger.settle(estimate, actual, EntryKind.NOTE, reason)
        self.narration.remark(reason)

    def _wait_after(self, fault: Fault, tries: int) -> None:
        asked = fault.retry_after
        if not fault.is_transient:
            raise RunFailedError(Failure(fault.reason, retryable=False))
        if asked and asked > _LONGEST_WAIT_SECONDS:
            advice = f"It asks for a pause of {in_words(round(asked))}. Retry the step after that."
            raise RunFailedError(Failure(f"{fault.reason} {advice}", retryable=False))
        backoff = FIRST_BACKOFF_SECONDS * 2 ** (tries - 1) * random.uniform(1, 1.5) if tries < MOST_TRIES else 0
        # Also after the last try, since the step's next attempt may follow at once.
        self.background.sleep(backoff if asked is None else asked)
        if tries == MOST_TRIES:
            raise RunFailedError(Failure(f"{fault.reason} Asked {tries} times."))

    def _used(self, reported: Tokens, guess: Tokens) -> Usage:
        """A server that reports nothing, or nonsense, must not make requests free."""
        has_input = 0 < reported.input <= _MOST_TOKENS
        has_output = (1 if guess.output else 0) <= reported.output <= _MOST_TOKENS
        if has_input and has_output:
            return self._usage(reported, is_estimate=False)
        tokens = Tokens(reported.input if has_input else guess.input, reported.output if has_output else guess.output)
        return self._usage(tokens, is_estimate=True)

    def _usage(self, tokens: Tokens, *, is_estimate: bool) -> Usage:
        cost = cost_of(self.run.provider, self.run.agent.model, tokens)
        return Usage(
            requests=1,
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            nanodollars=cost or 0,
            estimated_requests=int(is_estimate),
            unpriced_requests=int(cost is None),
        )
