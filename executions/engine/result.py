"""How an attempt ended."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Success:
    outputs: Mapping[str, str] = field(default_factory=dict)
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Failure:
    reason: str
    # False when another attempt cannot go differently.
    retryable: bool = True


Result = Success | Failure
