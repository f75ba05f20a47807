"""What a check comes back with."""

from dataclasses import dataclass
from typing import Literal

from console.cli.errors import NoConnectionError


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warning", "problem"]
    text: str
    fix: str = ""


def fine(text: str) -> Finding:
    return Finding("ok", text)


def warning(text: str, fix: str) -> Finding:
    """Sayso works, but less safely or less fully than it could."""
    return Finding("warning", text, fix)


def problem(text: str, fix: str) -> Finding:
    return Finding("problem", text, fix)


def refused(error: Exception) -> Finding:
    """Sayso's refusals give the cause in their first sentence, and then the fix."""
    cause, _, fix = str(error).partition(". ")
    if isinstance(error, NoConnectionError):
        cause, fix = str(error), "Start that service, and check the host, the port and the password in its address."
    return problem(f"{cause.removesuffix('.')}.", fix or "Change it where the server gets its settings.")
