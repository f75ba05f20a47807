"""Reaching a service through apprise, which is imported on first use since it is large."""

from typing import TYPE_CHECKING

from executions.notifications.causes import noting_causes
from executions.notifications.wording import fitted
from flows.workspaces.errors import InvalidError

if TYPE_CHECKING:
    from apprise import NotifyBase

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


class SendingError(Exception):
    pass


def service_at(url: str) -> "NotifyBase":
    """Raises InvalidError, in words that never repeat the address."""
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
