"""A request that is too large is answered, and none of it is kept."""

import http.client
import itertools
import json
from contextlib import closing

import pytest

from tests.support.browser_session import BrowserSession

MIB = 1024 * 1024
UPLOADS = "/api/v1/workspaces/default/uploads?kind=file"


@pytest.fixture
def connection(server):
    """It reads no answer until it has sent the whole request."""
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        yield connection


def answer(connection, *request, **options):
    connection.request(*request, **options)
    response = connection.getresponse()
    return response.status, json.load(response).get("detail")


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        (UPLOADS, {"Content-Length": 2048 * MIB + 1}),
        (UPLOADS, {"Content-Length": 2048 * MIB + 1, "Expect": "100-continue"}),
        (UPLOADS, {"Content-Length": 33 * MIB, "Upgrade": "websocket"}),
        ("/api/v1/session?/api/v1/workspaces/default/uploads", {"Content-Length": 33 * MIB}),
    ],
    ids=["upload", "asking first", "socket", "other route"],
)
def test_a_declared_length_is_refused_before_the_body_is_sent(connection, path, headers):
    status, detail = answer(connection, "POST", path, headers=headers)
    assert (status, "An upload may take 2 GiB" in detail) == (413, True)


@pytest.mark.parametrize("headers", [{}, {"Content-Length": 64 * MIB}], ids=["chunked", "declared"])
def test_a_client_that_goes_on_sending_still_gets_the_answer(connection, headers):
    assert answer(connection, "POST", "/healthz", itertools.repeat(b" " * MIB, 64), headers)[0] == 413


def test_an_upload_may_be_larger_than_other_bodies_and_the_next_request_may_not(connection, editor):
    # Some clients offer HTTP/2 with every plain request.
    headers = {"Authorization": f"Bearer {editor.token}", "Upgrade": "h2c"}
    assert answer(connection, "POST", UPLOADS, itertools.repeat(b"a" * MIB, 33), headers)[0] == 200
    assert answer(connection, "POST", "/healthz", headers={"Content-Length": 33 * MIB})[0] == 413


@pytest.mark.parametrize(("who", "status"), [(None, 401), ("viewer", 403)])
def test_only_someone_who_may_upload_gets_that_room(request, connection, who, status):
    token = request.getfixturevalue(who).token if who else "wrong"
    headers = {"Authorization": f"Bearer {token}", "Content-Length": 2048 * MIB}
    assert answer(connection, "POST", UPLOADS, itertools.repeat(b"a" * MIB, 33), headers)[0] == status


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/healthz?" + "a" * 15_000, {}, 200),
        ("/healthz?" + "a" * 18_000, {}, 414),
        ("/healthz?" + "a" * MIB, {}, 414),
        ("/healthz", {"Cookie": "a" * 18_000}, 431),
        ("/healthz", {f"X-{number}": "a" * 9000 for number in range(3)}, 431),
        ("/healthz", {"Daphne-Root-Path": "é"}, 200),
    ],
    ids=["long", "too long", "far too long", "one header", "several headers", "root path"],
)
def test_an_address_and_headers_take_16_kib(connection, path, headers, status):
    assert answer(connection, "GET", path, headers=headers)[0] == status


@pytest.mark.parametrize(("headers", "status"), [({}, 200), ({"X-CSRFToken": ""}, 403)], ids=["console", "no token"])
def test_a_large_upload_with_a_cookie_needs_the_csrf_token(server, editor, headers, status):
    with BrowserSession(server.url) as browser:
        browser.sign_in(editor.name)
        response = browser.post(UPLOADS.removeprefix("/api/v1"), content=b"a" * 33 * MIB, headers=headers)
    assert response.status_code == status
