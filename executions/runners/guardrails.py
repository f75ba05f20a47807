"""Holding text to an agent's guardrails."""

from typing import Literal

from executions.engine.result import Failure
from flows.spec.agents import Guardrails
from flows.spec.patterns import first_match
from flows.spec.wording import quoted

Rule = Literal["deny_input", "deny_output", "deny_tool_args"]


def breach(guardrails: Guardrails, rule: Rule, subject: str, texts: list[str]) -> Failure | None:
    """The reason names the pattern, and never repeats what it found."""
    try:
        pattern = first_match(getattr(guardrails, rule), texts)
        finding = pattern and f"{quoted(pattern)} matches {subject}"
    except TimeoutError as error:
        finding = f"{quoted(str(error))} took too long over {subject}, which counts as a match. Simplify the pattern"
    return Failure(f"Stopped by the guardrail {rule}: {finding}.", retryable=False) if finding else None
