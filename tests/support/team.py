"""A workspace of its own on a running server, and people who are signed in to it."""

from contextlib import ExitStack
from functools import cache

from tests.support.browser_session import BrowserSession
from tests.support.client import Client, body_of
from tests.support.server import PASSWORD, unique


def token_in(link):
    return link["url"].partition("#")[2]


class Team(ExitStack):
    """Each person is a `BrowserSession` with a `name`. `owner` is one who owns the server."""

    def __init__(self, server):
        super().__init__()
        self.server, self.owner, self.name = server, _owner_of(server), unique("team")
        self.path = f"/workspaces/{self.name}"
        body_of(self.owner.post("/workspaces", json={"name": self.name}))

    def browser(self):
        """One in which nobody is signed in."""
        return self.enter_context(BrowserSession(self.server.url))

    def invite(self, role="viewer", **fields):
        return token_in(body_of(self.owner.post(f"{self.path}/invitations", json={"role": role} | fields)))

    def join(self, role):
        person = self.browser()
        person.name = unique(role)
        account = {"token": self.invite(role), "username": person.name, "password": PASSWORD}
        body_of(person.post("/invitation/sign-up", json=account))
        return person

    def client(self, person):
        """The same person, with a new API token."""
        token = body_of(person.post("/account/tokens", json={"name": "tests"}))["token"]
        return self.client_with(token, person.name)

    def client_with(self, token, name=""):
        client = Client(self.server.url, name, token, self.name)
        self.callback(client.close)
        return client

    def audit(self, **filters):
        return body_of(self.owner.get(f"{self.path}/audit", params=filters))["items"]


@cache
def _owner_of(server):
    browser = BrowserSession(server.url).__enter__()
    browser.name = server.add_user("admin", unique("home"))
    server.admin("owner", browser.name)
    body_of(browser.sign_in(browser.name))
    return browser
