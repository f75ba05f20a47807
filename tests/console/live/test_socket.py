"""The WebSocket: what it sends, and to whom."""

import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.support.browser_session import BrowserSession
from tests.support.client import body_of
from tests.support.flow_builders import approval, event, script


def open_socket(server, workspace="default", token=None, cookie=None, origin=None):
    headers = {"Authorization": token and f"Bearer {token}", "Cookie": cookie and f"sayso_session={cookie}"}
    return connect(
        f"ws://127.0.0.1:{server.port}/ws/workspaces/{workspace}",
        additional_headers={name: value for name, value in headers.items() if value},
        origin=origin,
        proxy=None,
        max_queue=None,
    )


def received(socket, execution, last_seq):
    messages = []
    while not messages or messages[-1]["seq"] < last_seq:
        if (message := json.loads(socket.recv(60)))["execution"] == execution.name:
            messages.append(message)
    return messages


def assert_refused(server, **credentials):
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(server, **credentials)


def assert_closed_before_the_next_change(socket, client):
    execution = client.launch(event())
    with pytest.raises(ConnectionClosed) as closed:
        received(socket, execution, 1)
    assert closed.value.rcvd.code == 4403


@pytest.mark.parametrize("role", ["viewer", "editor", "admin"])
def test_a_member_gets_the_whole_journal_in_order(request, server, admin, role):
    with open_socket(server, token=request.getfixturevalue(role).token) as socket:
        execution = admin.launch(*(script(f"s{n}") for n in range(6)), approval())
        body_of(admin.decide(execution.approval()))
        messages = received(socket, execution, execution.ended()["seq"])
    history = body_of(admin.get(f"{execution.path}/history", params={"limit": 500}))["items"]
    assert [(each["seq"], each["type"], each["state"]) for each in messages] == [
        (each["seq"], each["type"], each["state"]) for each in reversed(history)
    ]


def test_a_deletion_is_an_executions_last_message(team, outsider):
    # In a workspace of its own, since a new socket also hears of the second before it opened.
    admin = team.client(team.owner)
    execution, other = admin.launch(script("only")), outsider.launch(script("only"))
    last_seq, _ = execution.ended()["seq"], other.ended()
    with open_socket(team.server, team.name, token=admin.token) as socket:
        body_of(outsider.delete(other.path))
        body_of(admin.delete(execution.path))
        while (message := json.loads(socket.recv(60)))["state"] != "Deleted":
            pass
    assert (message["execution"], message["seq"], message["actor"]) == (execution.name, last_seq + 1, admin.name)


def test_another_workspace_hears_nothing(server, admin, outsider):
    with open_socket(server, outsider.workspace, token=outsider.token) as socket:
        secret, own = admin.launch(event()), outsider.launch(event())
        while (message := json.loads(socket.recv(60)))["execution"] != own.name:
            assert message["execution"] != secret.name
    assert_refused(server, token=outsider.token)


def test_no_credentials_open_nothing(server, admin):
    assert_refused(server)
    assert_refused(server, token="sayso_wrong")
    assert_refused(server, workspace="absent", token=admin.token)
    assert_refused(server, workspace="default/more", token=admin.token)


def test_a_cookie_works_only_from_the_consoles_own_origin_and_until_signing_out(server, viewer, admin):
    with BrowserSession(server.url) as browser:
        body_of(browser.sign_in(viewer.name))
        cookie = browser.cookies["sayso_session"]
        for origin in (None, "null", "http://127.0.0.1:1"):
            assert_refused(server, cookie=cookie, origin=origin)
        with open_socket(server, cookie=cookie, origin=server.url) as socket:
            assert received(socket, admin.launch(event()), 1)
            body_of(browser.delete("/session"))
            assert_closed_before_the_next_change(socket, admin)


def test_a_removed_member_hears_no_more(server, admin):
    leaver = server.client(server.add_user("viewer"))
    with open_socket(server, token=leaver.token) as socket:
        body_of(admin.delete(f"/members/{leaver.name}"))
        assert_closed_before_the_next_change(socket, admin)


def test_a_revoked_token_and_a_disabled_account_hear_no_more(team):
    person, editor = team.join("viewer"), team.client(team.owner)
    token, cookie = body_of(person.post("/account/tokens", json={"name": "listener"})), person.cookies["sayso_session"]
    with (
        open_socket(team.server, team.name, token=token["token"]) as by_token,
        open_socket(team.server, team.name, cookie=cookie, origin=team.server.url) as by_cookie,
    ):
        body_of(person.delete(f"/account/tokens/{token['id']}"))
        assert_closed_before_the_next_change(by_token, editor)
        for change in ("disable", "enable"):
            body_of(team.owner.post(f"{team.path}/members/{person.name}/{change}"))
        assert_closed_before_the_next_change(by_cookie, editor)
