"""Calling Slack's Web API as Sayso's app. slack-sdk is imported on first use.

All text is sent as rich text, in which Slack reads no markup, and so no mention and no link under another name.
"""

import re
from http.client import HTTPException
from typing import TYPE_CHECKING, Any

from django.conf import settings

from executions.notifications.outbox import base_url
from executions.notifications.services import SendingError, inert, revealed
from flows.base.errors import InvalidError
from flows.base.write import release_connection

if TYPE_CHECKING:
    from slack_sdk import WebClient

Block = dict[str, Any]

# A notification channel that posts through the app has this service, and an address such as slack-app://C0123ABCD.
SERVICE, SCHEME = "Slack app", "slack-app://"

_TIMEOUT_SECONDS = 10
_ADVICE = {
    "not_in_channel": "Invite the app to that channel.",
    "channel_not_found": "Check the channel's ID, and invite the app to it.",
    "invalid_auth": "Check SAYSO_SLACK_BOT_TOKEN and SAYSO_SLACK_APP_TOKEN.",
    "missing_scope": "Give the app the scopes of its manifest, and install it again.",
}


class SlackRefusalError(SendingError):
    def __init__(self, code: str, wait_seconds: int) -> None:
        super().__init__(f"Slack refused the call, with `{code}`. {_ADVICE.get(code, '')}".strip(), wait_seconds)
        self.code = code


def check_slack_is_set_up() -> None:
    if not settings.SLACK_APP:
        raise SendingError(
            "This server has no Slack app. Whoever runs it can set SAYSO_SLACK_BOT_TOKEN and SAYSO_SLACK_APP_TOKEN."
        )


def conversation_at(url: str) -> str:
    if not re.fullmatch("[CG][A-Z0-9]{2,40}", conversation := url.removeprefix(SCHEME)):
        raise InvalidError(f"Give the channel's ID, which Slack shows under its details, as in {SCHEME}C0123ABCD.")
    return conversation


def web_client() -> "WebClient":
    from slack_sdk import WebClient

    check_slack_is_set_up()
    assert settings.SLACK_APP
    return WebClient(settings.SLACK_APP.bot_token, settings.SLACK_APP.api_url, _TIMEOUT_SECONDS)


def call(method: str, **arguments: Any) -> Any:
    from slack_sdk.errors import SlackApiError, SlackClientError

    release_connection()
    try:
        return web_client().api_call(method, json=arguments)
    except SlackApiError as error:
        # Where the body is not JSON, as a proxy's is not, the response is a plain dict.
        headers = {name.lower(): value for name, value in getattr(error.response, "headers", {}).items()}
        wait, code = str(headers.get("retry-after", "")), str(error.response.get("error"))
        if not re.fullmatch("[a-z_]{1,64}", code):
            raise SendingError("Slack, or a proxy before it, gave an answer that cannot be read.") from None
        raise SlackRefusalError(code, min(int(wait), 3600) if wait.isdecimal() else 0) from None
    except (OSError, HTTPException, SlackClientError):
        raise SendingError("Slack could not be reached.") from None


def post(conversation: str, title: str, blocks: list[Block]) -> tuple[str, str]:
    """Post to a channel, or to a person by their id. Returns the message's conversation and `ts`."""
    plain = {"mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    answer = call("chat.postMessage", channel=conversation, text=inert(title), blocks=blocks, **plain)
    return answer["channel"], answer["ts"]


def post_text(conversation: str, title: str, body: str) -> None:
    """Post a message in which each line that is an address of the console is a link."""
    lines = [
        link(line, line) if line.startswith(f"{base_url()}/w/") and line.isprintable() else text(line)
        for line in body.split("\n")
    ]
    parts = [part for line in lines for part in (text("\n"), line) if part["text"]]
    post(conversation, title, [rich(paragraph(text(title, bold=True), *parts))])


def rich(*elements: Block) -> Block:
    return {"type": "rich_text", "elements": list(elements)}


def paragraph(*parts: Block) -> Block:
    return {"type": "rich_text_section", "elements": list(parts)}


def code_block(content: str) -> Block:
    return {"type": "rich_text_preformatted", "elements": [text(content)]}


def text(content: str, *, bold: bool = False) -> Block:
    return {"type": "text", "text": revealed(content)} | ({"style": {"bold": True}} if bold else {})


def link(label: str, url: str) -> Block:
    return {"type": "link", "text": revealed(label), "url": url}
