"""Single sign-on, on a server that also runs without a sandbox."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, dialog, sign_in
from tests.support.browser_session import BrowserSession
from tests.support.client import body_of
from tests.support.oidc_provider import Person, Provider, server_for
from tests.support.server import PASSWORD


@pytest.fixture(scope="module")
def provider():
    with Provider().running() as provider:
        yield provider


@pytest.fixture(scope="module")
def sso_server(provider, tmp_path_factory):
    server = server_for(tmp_path_factory.mktemp("sso"), provider.issuer)
    server.env["SAYSO_SANDBOX"] = "off"
    with server:
        yield server


@pytest.fixture(scope="module")
def admin(sso_server):
    with BrowserSession(sso_server.url) as admin:
        token = sso_server.password_link.partition("#")[2]
        body_of(admin.post("/session/password", json={"token": token, "password": PASSWORD}))
        yield admin


@pytest.fixture
def page(open_page, sso_server, provider, expected_errors):
    expected_errors.append(f"^{provider.issuer}")
    provider.person = Person()
    return open_page(sso_server)


def test_an_invitation_is_accepted_through_it(page, admin):
    page.goto(body_of(admin.post("/workspaces/default/invitations", json={"role": "editor"}))["url"])
    page.get_by_label("Username").fill("newcomer")
    button(page, "Continue with single sign-on").click()
    button(page, "Account: newcomer").click()
    expect(page.get_by_role("menu")).to_contain_text("an editor here")
    expect(page.get_by_text("No sandbox")).to_be_visible()

    page.goto("settings/account")
    expect(button(page, "Change password")).to_be_disabled()


@pytest.mark.usefixtures("admin")
def test_an_identity_is_refused_until_it_is_connected(page):
    page.goto("settings/account")
    button(page, "Continue with single sign-on").click()
    expect(page.get_by_role("alert")).to_contain_text("No account here is connected to that identity")

    sign_in(page, "admin")
    button(page, "Connect").click()
    page.get_by_label("Current password").fill(PASSWORD)
    button(dialog(page), "Continue").click()
    expect(page.get_by_text("Connected", exact=True)).to_be_visible()
