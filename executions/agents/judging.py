"""Holding a model's result to its step's contract. An invalid one goes back in the same conversation."""

from collections.abc import Mapping
from dataclasses import dataclass

from executions.agents.scrubbing import Scrubber
from executions.contracts.acceptance import Fulfilled, accept, unmended
from executions.contracts.briefing import RESULT_TOOL, repair_request
from executions.contracts.handover import Handover
from executions.contracts.reports import BreachError, parse_report
from executions.engine.result import Failure, Success
from executions.runners.attempt import Outcome, answered
from executions.runners.guardrails import breach
from executions.runners.job import Job


@dataclass
class Judge:
    job: Job
    handover: Handover
    repairs: int

    def judge(self, given: str, outputs: Mapping[str, str]) -> Outcome | str:
        """How the attempt ends, or else what to tell the model."""
        try:
            return self._accept(given, outputs)
        except BreachError as error:
            problem = Scrubber(self.job.secrets)(str(error))
        if self.repairs == self.handover.contract.repair_attempts:
            return Outcome(unmended(problem, self.repairs))
        self.repairs += 1
        return repair_request(problem)

    def _accept(self, given: str, outputs: Mapping[str, str]) -> Outcome:
        # Some small models write the object as their reply, and that will do.
        if not given.lstrip().startswith("{"):
            raise BreachError(f"No result was returned. End by calling `{RESULT_TOOL}`.")
        report = parse_report(given.encode(), self.job.secrets)
        said = [report.outcome, report.summary, report.feedback]
        if refused := breach(self.job.guardrails, "deny_output", "the result", said):
            return Outcome(refused)
        outcome = answered(self.job, Success(outputs), report.summary.encode())
        if isinstance(outcome.result, Failure):
            return outcome
        accepted = accept(self.handover, self.job.folder, report)
        return Fulfilled(accepted.result(outputs), outcome.answer or None, accepted=accepted)
