"""Signing in with a cookie, and the one-time link."""

import pytest

from tests.support.browser_session import BrowserSession
from tests.support.client import body_of, refusal
from tests.support.server import PASSWORD, Server, unique


@pytest.fixture
def browser(server):
    with BrowserSession(server.url) as session:
        yield session


def test_a_new_server_has_no_password_until_its_link_is_used_once(tmp_path):
    with Server(tmp_path) as server, BrowserSession(server.url) as browser:
        token = server.password_link.partition("#")[2]
        for guess in ("", "admin"):
            refusal(browser.sign_in("admin", guess), 422)
        assert "too common" in refusal(
            browser.post("/session/password", json={"token": token, "password": "1234567890"}), 422
        )

        session = body_of(browser.post("/session/password", json={"token": token, "password": PASSWORD}))
        assert (session["username"], session["workspaces"]) == ("admin", [{"name": "default", "role": "admin"}])
        again = browser.post("/session/password", json={"token": token, "password": "another long password"})
        assert "already used" in refusal(again, 422)
        assert {path.stat().st_mode & 0o077 for path in (server.data, *server.data.glob("s[ae]*[ey3]"))} == {0}


def test_a_link_sets_only_its_own_accounts_password(server, browser):
    link = server.admin("add-user", unique("person"), "--role", "viewer")
    forged = f"admin:{link.rpartition(':')[2]}"
    refusal(browser.post("/session/password", json={"token": forged, "password": PASSWORD}), 422)


def test_signing_in_and_out(browser, editor):
    assert browser.get("/workspaces/default/flows").status_code == 401
    assert refusal(browser.sign_in(editor.name, "wrong"), 422) == refusal(browser.sign_in("absent"), 422)
    body_of(browser.sign_in(f" {editor.name.upper()} "))
    assert browser.get("/workspaces/default/flows").status_code == 200
    body_of(browser.delete("/session"))
    assert browser.get("/workspaces/default/flows").status_code == 401


@pytest.mark.parametrize("path", ["/workspaces/default/editor/analyze", "/session"])
def test_a_cookie_alone_changes_nothing(browser, editor, path):
    body_of(browser.sign_in(editor.name))
    body = {"source": ""} if "editor" in path else {"username": editor.name, "password": PASSWORD}
    assert "CSRF" in refusal(browser.post(path, json=body, headers={"X-CSRFToken": ""}), 403)
    assert "CSRF" in refusal(browser.post(path, json=body, headers={"Origin": "http://127.0.0.1:1"}), 403)
    assert browser.post(path, json=body).status_code == 200


def test_an_unknown_host_name_is_told_the_setting(browser):
    assert "SAYSO_PUBLIC_URL" in refusal(browser.get("/session", headers={"Host": "sayso.test"}), 400)


def test_behind_a_proxy_links_hosts_and_cookies_follow_the_public_url(tmp_path):
    with Server(tmp_path, SAYSO_PUBLIC_URL="https://sayso.test/") as server, BrowserSession(server.url) as browser:
        assert server.password_link.startswith("https://sayso.test/set-password#")
        browser.headers.update({"Host": "sayso.test", "Origin": "https://sayso.test", "X-Forwarded-For": "192.0.2.1"})
        # The proxy passes on cookies that a browser would send only over TLS.
        browser.event_hooks["response"] = [lambda _: [setattr(each, "secure", False) for each in browser.cookies.jar]]
        browser.cookies.clear()
        browser.get("/session")

        token = server.password_link.partition("#")[2]
        signed_in = browser.post("/session/password", json={"token": token, "password": PASSWORD})
        assert ["Secure" in cookie for cookie in signed_in.headers.get_list("Set-Cookie")] == [True] * 3
        assert "max-age" in signed_in.headers["Strict-Transport-Security"]
        invitation = body_of(browser.post("/workspaces/default/invitations", json={"role": "viewer"}))
        assert invitation["url"].startswith("https://sayso.test/invite#")
        [entry] = body_of(browser.get("/workspaces/default/audit", params={"action": "session"}))["items"]
        assert entry["detail"]["address"] == "192.0.2.1"


def test_the_openapi_page_is_served_from_this_host(server, browser):
    page = browser.get("/docs")
    assert "https://" not in page.text
    assert browser.get(f"{server.url}/static/ninja/swagger-ui-bundle.js").status_code == 200
    assert page.headers["X-Frame-Options"] == "DENY"
