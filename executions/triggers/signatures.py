"""How each sender of webhooks proves a delivery, and what it calls it."""

import base64
import hmac
import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from django.utils import timezone

from flows.language.triggers import Scheme

# Stripe, Slack and Standard Webhooks all allow five minutes, against a delivery that is recorded and sent again.
TOLERANCE_SECONDS = 300

# Names are found in any case.
Headers = Mapping[str, str]


class Sender(NamedTuple):
    # Given the secret, the headers and the body: why the delivery is not authentic.
    problem: Callable[[str, Headers, bytes], str | None]
    # Where a delivery says what happened, and the first place that holds the id which a repeat of it has too.
    kind: str
    ids: tuple[str, ...]


def hex_digest(secret: str, message: bytes) -> str:
    return hmac.new(secret.encode(), message, "sha256").hexdigest()


def is_among(right: str, given: Iterable[str]) -> bool:
    return any(hmac.compare_digest(each.encode(), right.encode()) for each in given)


def _github(secret: str, headers: Headers, body: bytes) -> str | None:
    name = "X-Hub-Signature-256"
    return _mismatch(headers, name, f"sha256={hex_digest(secret, body)}", [headers.get(name, "").lower()])


def _stripe(secret: str, headers: Headers, body: bytes) -> str | None:
    parts = [part.strip().partition("=") for part in headers.get("Stripe-Signature", "").split(",")]
    sent_at = next((value for name, _, value in parts if name == "t"), "")
    # There are several while a secret is being replaced. Other versions than `v1` do not count.
    given = [value for name, _, value in parts if name == "v1"]
    right = hex_digest(secret, f"{sent_at}.".encode() + body)
    return _mismatch(headers, "Stripe-Signature", right, given) or _staleness(sent_at)


def _slack(secret: str, headers: Headers, body: bytes) -> str | None:
    name, sent_at = "X-Slack-Signature", headers.get("X-Slack-Request-Timestamp", "")
    right = "v0=" + hex_digest(secret, f"v0:{sent_at}:".encode() + body)
    return _mismatch(headers, name, right, [headers.get(name, "")]) or _staleness(sent_at)


def _gitlab(secret: str, headers: Headers, body: bytes) -> str | None:
    """Its secret token is sent as it is. Its signing token follows Standard Webhooks."""
    if is_among(secret, [headers.get("X-Gitlab-Token", "")]):
        return None
    if "webhook-signature" in headers:
        return _standard(secret, headers, body)
    return "Its X-Gitlab-Token is not this secret." if "X-Gitlab-Token" in headers else "It had no X-Gitlab-Token."


def _standard(secret: str, headers: Headers, body: bytes) -> str | None:
    encoded = secret.removeprefix("whsec_").rstrip("=")
    try:
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if not key:
        return "The secret is not `whsec_` and base64, as its sender gives it."
    message_id, sent_at = headers.get("webhook-id", ""), headers.get("webhook-timestamp", "")
    if not message_id:
        return "It had no webhook-id."
    right = "v1," + base64.b64encode(hmac.digest(key, f"{message_id}.{sent_at}.".encode() + body, "sha256")).decode()
    given = headers.get("webhook-signature", "").split()
    return _mismatch(headers, "webhook-signature", right, given) or _staleness(sent_at)


def _mismatch(headers: Headers, name: str, right: str, given: Iterable[str]) -> str | None:
    if not headers.get(name):
        return f"It had no {name}."
    return None if is_among(right, given) else f"Its {name} was not made from this body with this secret."


def _staleness(sent_at: str) -> str | None:
    if re.fullmatch(r"[0-9]{1,12}", sent_at) and abs(timezone.now().timestamp() - int(sent_at)) <= TOLERANCE_SECONDS:
        return None
    return "Its signature is right, but its timestamp is more than 5 minutes from this server's clock."


SENDERS: dict[Scheme, Sender] = {
    "github": Sender(_github, "headers.x-github-event", ("headers.x-github-delivery", "headers.idempotency-key")),
    "stripe": Sender(_stripe, "body.type", ("body.id",)),
    # A slash command has no id, and only a replay has the same signature.
    "slack": Sender(_slack, "body.type", ("body.event_id", "headers.x-slack-signature")),
    "gitlab": Sender(_gitlab, "headers.x-gitlab-event", ("headers.webhook-id", "headers.idempotency-key")),
    "standard-webhooks": Sender(_standard, "body.type", ("headers.webhook-id",)),
}
