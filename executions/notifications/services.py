"""Sending a flow's text safely to chat or mail, through apprise, which is large and so is imported on first use."""

import logging
import re
import smtplib
import ssl
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from flows.base.errors import ConflictError, InvalidError

# A workspace's admin is not the machine's. Some of apprise's services and options reach this machine's files or
# desktop, so only those known to do neither are allowed. `https` stands for the addresses that services hand out.
SCHEMES = (
    *("mailto", "mailtos", "slack", "json", "jsons", "form", "forms", "discord", "workflows", "mmost", "mmosts"),
    *("gchat", "tgram", "ntfy", "ntfys", "gotify", "gotifys", "pagerduty", "https"),
)
OPTIONS = (
    *("from", "to", "cc", "bcc", "reply", "name", "smtp", "user", "pass", "mode", "verify", "method", "redirect"),
    *("channel", "thread", "topic", "token", "auth", "priority", "tags", "region"),
    *("key", "sig", "sp", "sv", "api-version"),
)

_HTTP_STATUS = re.compile(r"error=(\d{3})\.$")
_BY_EXCEPTION = (
    (smtplib.SMTPAuthenticationError, "The mail server refused the username or the password."),
    (smtplib.SMTPNotSupportedError, "The mail server does not offer that encryption, or takes no login without it."),
    (smtplib.SMTPSenderRefused, "The mail server refused the sender. Check the `from` address, and the login."),
    (smtplib.SMTPRecipientsRefused, "The mail server refused the recipient's address."),
    (smtplib.SMTPDataError, "The mail server refused the message."),
    (ssl.SSLError, "A secure connection could not be made. Check the port, the encryption and the certificate."),
    (OSError, "The service could not be reached."),
)

_noted: ContextVar[list[str]] = ContextVar("causes")

_LONGEST = 1000
_LOOK_ALIKES = str.maketrans(
    {"<": "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}", ">": "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}"}
)
# What chat services read as calling everyone, as an entity, or as a link under another name.
_MARKUP = re.compile(r"@(?=everyone|here|channel|all|room)|&(?=#?\w+;)|\](?=\()", re.IGNORECASE)

if TYPE_CHECKING:
    from apprise import NotifyBase


class SendingError(ConflictError):
    def __init__(self, message: str, wait_seconds: int = 0) -> None:
        super().__init__(message)
        # Set by a service that is well, and asks only for a slower pace.
        self.wait_seconds = wait_seconds


def service_at(url: str) -> "NotifyBase":
    """The service at this address. Raises InvalidError, in words that never repeat the address."""
    from apprise import Apprise, AppriseAsset
    from apprise.utils.parse import parse_qsd

    if url.partition("://")[0].lower() not in SCHEMES:
        raise InvalidError(f"The address must start with one of: {', '.join(f'{each}://' for each in SCHEMES)}.")
    given = parse_qsd(url.partition("?")[2])  # type: ignore[no-untyped-call]
    # `+Name=value` adds a header to a webhook, and `-name=value` a parameter to its query.
    if not all(option in OPTIONS or option[:1] in "+ -" for option in given["qsd"]):
        raise InvalidError(f"The address may have only these options after its `?`: {', '.join(OPTIONS)}.")
    asset = AppriseAsset(
        app_id="Sayso",
        app_desc="Sayso",
        image_url_mask="",
        image_url_logo="",
        async_mode=False,
        # Most redirects turn the POST into a GET with no message, whose 200 would count as sent.
        http_redirects=False,
    )
    service = Apprise.instantiate(url, asset=asset)
    if service is None:
        raise InvalidError("The address is incomplete or not in its service's form. For a plain webhook, use jsons://.")
    return service


def send(url: str, title: str, body: str) -> None:
    from apprise import Apprise, NotifyFormat

    service = service_at(url)
    # A service with no titles gets the title as the first line of the body.
    body = fitted(body, service.body_maxlen - (0 if service.title_maxlen else len(f"{title}\r\n")))
    with noting_causes() as causes:
        if not Apprise(service).notify(title=title, body=body, body_format=NotifyFormat.TEXT):
            raise SendingError(causes[0] if causes else "The service refused the message.")


@contextmanager
def noting_causes() -> Iterator[list[str]]:
    """Gather the causes of failures in Sayso's own words. Apprise only logs them, with addresses and passwords."""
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
    return cause_in_words(sys.exception())


def cause_in_words(error: BaseException | None) -> str | None:
    return next((words for kind, words in _BY_EXCEPTION if isinstance(error, kind)), None)


logging.getLogger("apprise").addFilter(_note_and_drop)


def inert(text: str) -> str:
    """Text from a flow, made safe to put in a chat message or an email."""
    short = text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
    return _MARKUP.sub("\\g<0>\N{ZERO WIDTH SPACE}", short.translate(_LOOK_ALIKES))


def revealed(text: str) -> str:
    """Spell out each character that a reader would not see, or that would reorder its neighbours, as in U+202E."""
    import regex

    hidden = r"(?![ \t\n]|\r\n)[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]"
    return str(regex.sub(hidden, lambda found: f"U+{ord(found[0]):04X}", text))


def fitted(body: str, room: int) -> str:
    """Shortens the text before the last paragraph, which is the link, or else leaves out whole lines from the end."""
    if len(body) <= room:
        return body
    text, gap, link = body.rpartition("\n\n")
    if (kept := room - len(f"…{gap}{link}")) > 0:
        return f"{text[:kept]}…{gap}{link}"
    return body[: room - 2].rsplit("\n", 1)[0] + "\n…"
