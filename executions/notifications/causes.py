"""Why a message did not get through. Apprise tells only its log, in words that repeat addresses, passwords and all."""

import logging
import re
import smtplib
import ssl
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_HTTP_STATUS = re.compile(r"error=(\d{3})\.$")
_BY_EXCEPTION = (
    (smtplib.SMTPAuthenticationError, "The mail server refused the username or the password."),
    (smtplib.SMTPNotSupportedError, "The mail server does not offer that encryption, or takes no login without it."),
    (ssl.SSLError, "A secure connection could not be made. Check the port, the encryption and the certificate."),
    (OSError, "The service could not be reached."),
)

_noted: ContextVar[list[str]] = ContextVar("causes")


@contextmanager
def noting_causes() -> Iterator[list[str]]:
    """Gathers the causes of failures in its block, in our own words."""
    causes: list[str] = []
    token = _noted.set(causes)
    try:
        yield causes
    finally:
        _noted.reset(token)


def _note_and_drop(record: logging.LogRecord) -> bool:
    if record.levelno >= logging.WARNING and (cause := _cause_of(record)):
        _noted.get([]).append(cause)
    return False


def _cause_of(record: logging.LogRecord) -> str | None:
    if status := _HTTP_STATUS.search(record.getMessage()):
        advice = " That is a redirect: give the channel the address that it leads to." if status[1][0] == "3" else ""
        return f"The service answered with HTTP status {status[1]}.{advice}"
    # Apprise warns while it handles the exception.
    error = sys.exception()
    return next((words for kind, words in _BY_EXCEPTION if isinstance(error, kind)), None)


logging.getLogger("apprise").addFilter(_note_and_drop)
