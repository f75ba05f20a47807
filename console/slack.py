"""What comes in from Slack, over a Socket Mode connection: clicks on a request's buttons, and `/sayso link`.

The server opens the connection, so it needs no public address. In a cluster, Slack gives each click to one server.
"""

import json
import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.client import BaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse

from executions.actions.access import access_approval
from executions.actions.decisions import Decision, decide_approval
from executions.approvals.voters import standing_votes
from executions.engine.states import ApprovalState
from executions.notifications import slack
from executions.notifications.outbox import base_url
from executions.notifications.services import SendingError, inert
from executions.runtime.dispatch import logged
from flows.base.errors import ActionError, ForbiddenError
from flows.base.write import UNAVAILABLE
from flows.workspaces.contacts import link_slack
from flows.workspaces.members import access_member
from flows.workspaces.models import User

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 30
_DATABASE_AWAY = "Sayso's database is away or busy. Try again in a moment."


@contextmanager
def listening() -> Iterator[None]:
    """Connect in the background, so that Sayso starts and works while Slack is away."""
    assert settings.SLACK_APP
    client = SocketModeClient(settings.SLACK_APP.app_token, web_client=slack.web_client(), concurrency=2)
    client.socket_mode_request_listeners.append(_receive)
    stopping = threading.Event()
    threading.Thread(target=_connect, args=[client, stopping], daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        # A click that is being handled is finished. `close` would also wait out the library's timers.
        client.auto_reconnect_enabled, client.closed = False, True
        client.message_workers.shutdown()


def _connect(client: SocketModeClient, stopping: threading.Event) -> None:
    """Once it has connected, the library connects again by itself."""
    while not stopping.is_set():
        try:
            client.connect()
        except Exception as error:
            cause = " ".join(str(error).split())
            logger.warning("Slack's buttons do not work until Sayso can connect to it: %.300s", cause)
            stopping.wait(_RETRY_SECONDS)
        else:
            return


def _receive(client: BaseSocketModeClient, request: SocketModeRequest) -> None:
    with logged():
        # Slack waits three seconds for the acknowledgement, which also carries the answer to a command.
        answer = inert(_command(request.payload)) if request.type == "slash_commands" else None
        client.send_socket_mode_response(SocketModeResponse(request.envelope_id, answer))
        if request.payload.get("type") == "block_actions" and (words := answer_click(request.payload)):
            _tell_privately(request.payload, words)


def _command(payload: Mapping[str, Any]) -> str:
    verb, _, code = payload["text"].strip().partition(" ")
    if verb.lower() != "link" or not code:
        return _how_to_link()
    try:
        user = link_slack(payload["user_id"], code)
    except ActionError as error:
        return str(error)
    except UNAVAILABLE:
        return _DATABASE_AWAY
    return f"This Slack account is now linked to {user.username}. Your clicks on Approve and Deny are their decisions."


def answer_click(payload: Mapping[str, Any]) -> str | None:
    """Decide, and return what the person needs to be told. A request that closes says so in its own message."""
    action = payload["actions"][0]
    if action["action_id"] not in ("approve", "deny"):
        return None
    workspace, name, digest = json.loads(action["value"])
    try:
        member = access_member(_linked_user(payload["user"]["id"]), workspace)
        decide_approval(member, name, Decision(action["action_id"], digest=digest, through="slack"))
    except ActionError as error:
        return f"Your click decided nothing. {error}"
    except UNAVAILABLE:
        return _DATABASE_AWAY
    approval = access_approval(member, name)
    if approval.state != ApprovalState.PENDING:
        return None
    return f"You approved. It needs {approval.quorum - len(standing_votes(approval))} more."


def _linked_user(slack_id: str) -> User:
    user = User.objects.filter(contacts__slack_id=slack_id, is_active=True).first()
    if user is None:
        raise ForbiddenError(f"This Slack account is not linked to Sayso. {_how_to_link()}")
    return user


def _tell_privately(payload: Mapping[str, Any], words: str) -> None:
    try:
        slack.call(
            "chat.postEphemeral", channel=payload["channel"]["id"], user=payload["user"]["id"], text=inert(words)
        )
    except SendingError as error:
        logger.warning("The answer to a click in Slack could not be sent. %s", error)


def _how_to_link() -> str:
    return f"To link your account, sign in at {base_url()} and open Settings, Messages."
