"""The record of an agent's run."""

from executions.digests import digest_of
from executions.models import Attempt, Receipt
from executions.paths import answer_file
from executions.runners.attempt import Outcome
from flows.references import pinned
from flows.spec.plan import AgentStep


def open_receipt(attempt: Attempt, step: AgentStep) -> None:
    """Made with the claim, so that a run which is lost or cancelled has one too."""
    Receipt.objects.create(attempt=attempt, run=attempt.name, agent_version_id=pinned(attempt.execution.pins, step))


def close_receipt(attempt: Attempt, outcome: Outcome) -> None:
    if outcome.answer is not None:
        answer_file(attempt).write_bytes(outcome.answer.encode())
    Receipt.objects.filter(attempt=attempt).update(
        prompt_digest="" if outcome.prompt is None else digest_of(outcome.prompt),
        answer_digest="" if outcome.answer is None else digest_of(outcome.answer),
    )
