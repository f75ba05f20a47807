"""What a check comes back with."""

from dataclasses import dataclass
from typing import Literal

from flows.base.errors import NoConnectionError


@dataclass(frozen=True)
class CheckResult:
    level: Literal["ok", "warning", "problem"]
    text: str
    fix: str = ""


def fine(text: str) -> CheckResult:
    return CheckResult("ok", text)


def warning(text: str, fix: str) -> CheckResult:
    """Report that Sayso works, but less safely or less fully than it could."""
    return CheckResult("warning", text, fix)


def problem(text: str, fix: str) -> CheckResult:
    return CheckResult("problem", text, fix)


def refused(error: Exception) -> CheckResult:
    """Report an error as a problem. Its first sentence gives the cause, and the rest the fix."""
    cause, _, fix = str(error).partition(". ")
    if isinstance(error, NoConnectionError):
        cause, fix = str(error), "Start that service, and check the host, the port and the password in its address."
    return problem(f"{cause.removesuffix('.')}.", fix or "Change it where the server gets its settings.")
