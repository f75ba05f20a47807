"""How an attempt ended."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from flows.spec.durations import in_words


@dataclass(frozen=True, slots=True)
class Success:
    outputs: Mapping[str, str] = field(default_factory=dict)
    reason: str = ""
    # What a reviewer has to say, word for word, for a gate to pass on. It is not held to the size of outputs.
    summary: str = ""
    feedback: str = ""
    # The keys of the outputs in which a secret was masked. They are for the record, and nothing may use them.
    masked: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Failure:
    reason: str
    # False when another attempt cannot go differently.
    retryable: bool = True
    # Only a `for_each` has any when it fails: its counts.
    outputs: Mapping[str, str] = field(default_factory=dict)
    # In its child, a step that runs only once has started. So it is tried again only if it states a `retry`.
    has_acted: bool = False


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


Result = Success | Failure | Restart | Blocked


def timed_out(seconds: int) -> Failure:
    return Failure(f"Timed out after {in_words(seconds)}.")


def lost(cause: str) -> str:
    """The reason of an attempt that Sayso could not follow to its end."""
    return f"Lost: {cause}. Its outcome is unknown: it may have done none, some or all of its work."
