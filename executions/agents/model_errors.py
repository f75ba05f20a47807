"""What went wrong with a request to a model, and whether sending it again may help."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass

from pydantic_ai import exceptions as errors

from executions.agents.scrubbing import Scrubber


class DroppedMessagesError(Exception):
    pass


_FINAL = {
    DroppedMessagesError: "dropped the start of the conversation, so its reply was not used",
    errors.ModelAuthenticationError: "refused its key, which an admin can set again under Settings, Providers",
    errors.ModelContextWindowExceededError: "found the conversation too long for the model's context window",
    errors.ModelQuotaExceededError: "has no quota or credit left",
    errors.ModelNotFoundError: "does not know the model",
}
_TOO_MANY_REQUESTS = 429
_TRANSIENT_STATUSES = (408, 409, _TOO_MANY_REQUESTS)


@dataclass(frozen=True)
class Fault:
    reason: str
    is_transient: bool
    # Whether the model may have worked on the request, and so charged for it.
    may_be_billed: bool
    retry_after: float | None = None


def fault_of(error: Exception, provider: str, scrub: Scrubber, *, has_begun: bool) -> Fault:
    what, is_transient = _diagnosis(error, has_begun)
    return Fault(
        reason=f"The provider '{provider}' {what}: {scrub.quote(words_of(error))}.",
        is_transient=is_transient,
        may_be_billed=has_begun or isinstance(error, errors.ModelTimeoutError),
        retry_after=error.retry_after if isinstance(error, errors.ModelAPIError) else None,
    )


def _diagnosis(error: Exception, has_begun: bool) -> tuple[str, bool]:
    if what := next((what for kind, what in _FINAL.items() if isinstance(error, kind)), None):
        return what, False
    match error:
        case errors.ModelHTTPError(status_code=status) if status == _TOO_MANY_REQUESTS:
            return "is limiting the rate of requests (429)", True
        case errors.ModelHTTPError(status_code=status) if status >= 500 or status in _TRANSIENT_STATUSES:
            return f"failed ({status})", True
        case errors.ModelHTTPError(status_code=status):
            return f"refused the request ({status})", False
        case errors.ModelTimeoutError():
            return "did not answer in time", True
        case _ if has_begun:
            return "cut its reply short", True
        case errors.ModelConnectionError():
            return "could not be reached", True
    return "gave no reply that could be read", True


def words_of(error: Exception) -> str:
    return _words_in(getattr(error, "body", None)) or _system_cause(error) or str(error) or type(error).__name__


def _words_in(body: object) -> str:
    match body:
        # OpenRouter says only "Provider returned error", and passes on the body that it got.
        case {"message": str(words), "metadata": {"raw": raw}} if raw:
            with suppress(TypeError, ValueError):
                raw = json.loads(raw)
            return f"{words}: {_words_in(raw) or raw}"
        case {"error": inner} | [inner] if words := _words_in(inner):
            return words
        case {"message": str(words)} | str(words):
            return words
    return ""


def _system_cause(error: BaseException | None) -> str:
    """An SDK says only "Connection error", whether the port, the host's name or its certificate is wrong."""
    while error and not (isinstance(error, OSError) and error.errno):
        error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error.__context__
    if isinstance(error, ConnectionError) and error.errno:
        return os.strerror(error.errno)
    return str(error.strerror) if isinstance(error, OSError) else ""
