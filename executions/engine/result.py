"""The results that an attempt can end with, the rules for its outputs, and the result of a person's decision."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from executions.engine.step_json import StepJson
from flows.language.text import is_storable
from flows.language.wording import in_words

MAX_OUTPUT_BYTES = 4096
KEY = re.compile(r"[a-z0-9_]+")


@dataclass(frozen=True, slots=True)
class Success:
    outputs: Mapping[str, str] = field(default_factory=dict)
    reason: str = ""
    # What a reviewer has to say, word for word, for a gate to pass on. It is not held to the size of outputs.
    summary: str = ""
    feedback: str = ""
    # The keys of the outputs in which a secret was masked. They are for the record, and nothing may use them.
    masked: frozenset[str] = frozenset()
    json: StepJson | None = None


@dataclass(frozen=True, slots=True)
class Failure:
    reason: str
    # False when another attempt cannot go differently.
    retryable: bool = True
    # What is known although it failed, such as the counts of a `for_each` or the status of a response.
    outputs: Mapping[str, str] = field(default_factory=dict)
    # In its child, a step that runs only once has started. So it is tried again only if it states a `retry`.
    has_acted: bool = False
    json: StepJson | None = None
    # The seconds that a server asked to be left alone for.
    retry_after: int = 0


@dataclass(frozen=True, slots=True)
class Restart:
    """The attempt did its job, which was to find that earlier work must be done again."""

    feedback: str
    reason: str
    outputs: Mapping[str, str] = field(default_factory=dict)
    # A person's request gives every step that it touches at least one more attempt.
    grants_attempts: bool = False


@dataclass(frozen=True, slots=True)
class Blocked:
    """The step cannot go on until a person retries it. The attempt does not count against its limit."""

    reason: str


# `Blocked` is first, since its JSON would also pass for a shorter form of the others.
Result = Blocked | Success | Failure | Restart


def timed_out(seconds: int) -> Failure:
    return Failure(f"Timed out after {in_words(seconds)}.")


def lost(cause: str) -> str:
    """The reason of an attempt that Sayso could not follow to its end."""
    return f"Lost: {cause}. Its outcome is unknown: it may have done none, some or all of its work."


def outputs_problem(outputs: Mapping[str, str]) -> str | None:
    for key, value in outputs.items():
        if not KEY.fullmatch(key):
            return f"The key {key[:64]!r} may hold only lowercase letters, digits and _."
        if not is_storable(value):
            return f"The value of {key[:64]!r} holds a NUL or invalid Unicode."
    size = sum(len(key) + len(value.encode()) for key, value in outputs.items())
    if size > MAX_OUTPUT_BYTES:
        return f"The outputs take {size:,} bytes, over the limit of 4 KiB. Put larger data in a file under /flow."
    return None


def decision_outputs(voters: Sequence[str], comment: str, fields: Mapping[str, str]) -> dict[str, str]:
    return {**fields, "decided_by": ",".join(voters), "comment": comment}


def decision_result(
    verdict: str, voters: Sequence[str], comment: str, fields: Mapping[str, str], who: str = ""
) -> Result:
    """`voters` are all who approved, or the one who denied or asked for changes. `who` says that in other words."""
    outputs, who = decision_outputs(voters, comment, fields), who or ", ".join(voters)
    if verdict == "approve":
        return Success(outputs, f"Approved by {who}.")
    if verdict == "deny":
        return Failure(f"Denied by {who}" + (f": {comment}" if comment else "."), retryable=False)
    return Restart(comment, f"{who} asked for changes: {comment}", outputs, grants_attempts=True)
