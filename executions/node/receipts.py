"""A worker's part in the record of an agent's run."""

from executions.costs import charge_upward
from executions.digests import digest_of
from executions.models import Attempt, Receipt
from executions.paths import answer_file
from flows.compiled import agent_of
from flows.pins import pinned
from flows.spec.agents import ModelAgent
from flows.spec.plan import AgentStep


def open_receipt(attempt: Attempt, step: AgentStep, prompt: str | None) -> None:
    """Made with the first claim, so that a run which is lost or cancelled has one too."""
    version_id = pinned(attempt.execution.pins, step)
    facts = {
        "run": attempt.name,
        "agent_version_id": version_id,
        "prompt_digest": "" if prompt is None else digest_of(prompt),
    }
    receipt, is_new = Receipt.objects.get_or_create(attempt=attempt, defaults=facts)
    if is_new and isinstance(agent_of(version_id), ModelAgent):
        charge_upward(receipt)


def keep_answer(attempt: Attempt, token: str, answer: str) -> None:
    """Before the lease is given back, which seals the receipt."""
    if Receipt.objects.filter(attempt=attempt, attempt__lease_token=token).update(answer_digest=digest_of(answer)):
        answer_file(attempt).write_bytes(answer.encode())
