"""A workspace's feed, with sockets in states that a test cannot hold a real connection in."""

import asyncio
import json

import pytest
from asgiref.sync import async_to_sync
from daphne.ws_protocol import WebSocketProtocol

from console.live.consumer import WorkspaceConsumer
from console.live.credentials import Credentials
from console.live.feed import Feed
from flows.workspaces.tokens import issue_token
from tests.executions.by_hand import launch
from tests.support.flow_builders import event


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("state", [WebSocketProtocol.STATE_CLOSING, WebSocketProtocol.STATE_CLOSED])
def test_a_socket_that_is_closing_costs_the_next_one_nothing(member, state):
    feed, heard = Feed(member.workspace_id), []
    closing, listening = feed.sockets = [WorkspaceConsumer(), WorkspaceConsumer()]
    token, _ = issue_token(member.user, "tests")
    closing.credentials = listening.credentials = Credentials(member, token_id=token.pk)
    protocol = WebSocketProtocol()
    protocol.state, protocol.client_addr = state, None

    async def send_to_daphne(message):
        protocol.handle_reply(message)

    async def hear_and_leave(message):
        heard.append(json.loads(message["text"])["seq"])
        feed.sockets.clear()

    closing.base_send, listening.base_send = send_to_daphne, hear_and_leave
    execution = launch(member, event())
    feed.nudge(execution.pk)
    async_to_sync(asyncio.wait_for)(feed.run(), 30)
    assert heard == list(range(1, execution.journal.count() + 1))
