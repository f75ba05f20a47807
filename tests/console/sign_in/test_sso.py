"""Single sign-on, against Authlib's OpenID Connect provider on loopback."""

import sys

import httpx
import pytest

from tests.support.browser_session import BrowserSession
from tests.support.client import LOCAL, body_of, refusal
from tests.support.oidc_provider import Person, Provider, new_key, server_for
from tests.support.server import PASSWORD, free_port, unique
from tests.support.team import Team


@pytest.fixture(scope="module")
def provider():
    with Provider().running() as provider:
        yield provider


@pytest.fixture(scope="module")
def sso_server(provider, tmp_path_factory):
    with server_for(tmp_path_factory.mktemp("sso"), provider.issuer) as server:
        yield server


@pytest.fixture(scope="module")
def team(sso_server):
    with Team(sso_server) as team:
        yield team


@pytest.fixture
def callback_for(provider):
    """Sets out, and returns where the provider sends the browser back to. `tamper` changes what it is asked."""

    def callback_for(browser, person, start="/session/sso", tamper=None, **body):
        provider.person = person
        url = httpx.URL(body_of(browser.post(start, json=body))["url"]).copy_merge_params(tamper or {})
        return httpx.get(url, **LOCAL).headers["Location"]

    return callback_for


@pytest.fixture
def sign_on(callback_for):
    return lambda browser, *arguments, **options: browser.get(callback_for(browser, *arguments, **options))


def signed_in(browser):
    return body_of(browser.get("/session"))["username"]


def failure_of(browser):
    return body_of(browser.get("/session"))["sso"]["failure"]


def assert_turned_away(browser, response, reason):
    assert (response.headers["Location"], signed_in(browser)) == ("/sign-in?sso=failed&next=%2F", None)
    assert reason in failure_of(browser)


def test_the_session_says_whether_and_where_it_starts(server, team):
    browser = team.browser()
    assert body_of(browser.get("/session"))["sso"]["start"] == "/api/v1/session/sso"
    asked = httpx.URL(body_of(browser.post("/session/sso", json={}))["url"]).params
    assert (asked["redirect_uri"], asked["code_challenge_method"]) == (f"{team.server.url}/sso/callback", "S256")
    with BrowserSession(server.url) as plain:
        assert body_of(plain.get("/session"))["sso"] is None
        assert "not set up" in refusal(plain.post("/session/sso", json={}), 404)


def test_an_invited_newcomer_is_known_by_subject_from_then_on(team, sign_on):
    identity, name, browser = Person(), unique("newcomer"), team.browser()
    back = sign_on(browser, identity, invitation=team.invite("editor"), username=name, next="/w/x/inbox?tab=all")
    assert (back.status_code, back.headers["Location"]) == (302, "/w/x/inbox?tab=all")
    session = body_of(browser.get("/session"))
    assert session["workspaces"] == [{"name": team.name, "role": "editor"}]
    assert (session["has_password"], session["sso"]["connected"]) == (False, True)

    identity.claims = {"email": "changed@staff.test", "email_verified": True}
    sign_on(later := team.browser(), identity)
    assert signed_in(later) == name
    assert {entry["detail"]["method"] for entry in team.audit(actor=name, action="session")} == {"sso"}

    body_of(team.owner.post(f"{team.path}/members/{name}/disable"))
    assert_turned_away(later, sign_on(later, identity), "disabled")


@pytest.mark.parametrize(
    "claims",
    [
        {"email": "someone@elsewhere.test", "email_verified": True},
        {"email": "someone@sub.staff.test", "email_verified": True},
        {"email": "someone@staff.test", "email_verified": False},
        {"email": "someone@staff.test", "email_verified": "false"},
        {"email": "someone@staff.test", "preferred_username": "admin"},
    ],
)
def test_nobody_else_gets_in(team, sign_on, claims):
    browser = team.browser()
    assert_turned_away(browser, sign_on(browser, Person(claims)), "No account here")
    assert team.audit(action="session.fail")[0]["detail"]["method"] == "sso"


def test_a_verified_email_at_a_named_domain_joins_as_a_viewer_and_takes_over_nothing(team, sign_on):
    email, browser, namesake = f"{unique('staff')}@staff.test", team.browser(), team.browser()
    sign_on(browser, Person({"email": email.upper(), "email_verified": True}))
    session = body_of(browser.get("/session"))
    assert (session["username"], session["workspaces"]) == (email, [{"name": "default", "role": "viewer"}])

    identity = Person({"email": email, "email_verified": True})
    assert_turned_away(namesake, sign_on(namesake, identity), "is taken")
    assert_turned_away(namesake, sign_on(namesake, identity, invitation=team.invite(), username="admin"), "is taken")


VERIFIED = {"email": "some@staff.test", "email_verified": True}


def verified():
    return VERIFIED | {"email": f"{unique('staff')}@staff.test"}


@pytest.mark.parametrize("claims", [{}, {"email": "unverified@staff.test"}])
def test_an_email_that_only_userinfo_gives_joins_too_and_is_not_needed_later(team, sign_on, claims):
    identity = Person(claims, info=verified())
    email = identity.info["email"]
    sign_on(browser := team.browser(), identity)
    identity.info = None
    sign_on(later := team.browser(), identity)
    assert (signed_in(browser), signed_in(later)) == (email, email)


@pytest.mark.parametrize(
    "info", [VERIFIED | {"sub": "another"}, VERIFIED | {"email_verified": False}, {"email_verified": True}, None]
)
def test_userinfo_must_itself_verify_this_persons_email(team, sign_on, info):
    browser = team.browser()
    assert_turned_away(browser, sign_on(browser, Person({"email": "some@staff.test"}, info=info)), "No account here")


def test_with_google_only_an_account_that_the_domain_manages_joins(provider, sign_on, tmp_path):
    server = server_for(tmp_path, provider.issuer)
    in_googles_place = f"from console import environment; environment.GOOGLE_ISSUER = {provider.issuer!r}"
    server.program = (sys.executable, "-c", f"{in_googles_place}; from console.cli.main import main; main()")

    def joins(claims):
        with BrowserSession(server.url) as browser:
            sign_on(browser, Person(claims))
            return signed_in(browser) == claims["email"]

    with server:
        assert joins(verified() | {"hd": "staff.test"})
        assert not joins(verified())
        assert not joins(verified() | {"hd": "elsewhere.test"})
        assert not joins(verified() | {"hd": "staff.test", "email_verified": False})


def test_an_account_is_connected_by_someone_who_knows_its_password(team, sign_on):
    person, identity = team.join("viewer"), Person()
    assert "password is wrong" in refusal(person.post("/account/sso", json={"password": "wrong"}), 422)
    assert sign_on(person, identity, "/account/sso", password=PASSWORD).headers["Location"] == "/"
    sign_on(browser := team.browser(), identity)
    assert signed_in(browser) == person.name
    back = sign_on(team.owner, identity, "/account/sso", password=PASSWORD, next="/w/x/settings/account")
    assert back.headers["Location"] == "/w/x/settings/account?sso=failed"
    assert "another account" in failure_of(team.owner)


@pytest.mark.parametrize("tamper", [{"state": "another"}, {"nonce": "another"}, {"code_challenge": "a" * 43}])
def test_an_answer_to_another_request_is_refused(team, sign_on, tamper):
    browser = team.browser()
    back = sign_on(browser, Person(), tamper=tamper, invitation=team.invite(), username=unique("newcomer"))
    assert_turned_away(browser, back, "could not be verified")


@pytest.mark.parametrize("fault", ["key", "iss", "aud", "exp"])
def test_an_id_token_that_does_not_hold_is_refused(team, sign_on, fault):
    wrong = {"iss": "https://another.test", "aud": "another", "exp": 1}
    browser, identity = team.browser(), Person(key=new_key()) if fault == "key" else Person({fault: wrong[fault]})
    back = sign_on(browser, identity, invitation=team.invite(), username=unique("newcomer"))
    assert_turned_away(browser, back, "could not be verified")


def test_a_callback_works_once_and_only_in_the_browser_that_set_out(team, callback_for):
    browser, other = team.browser(), team.browser()
    callback = callback_for(browser, Person(), invitation=team.invite(), username=unique("newcomer"))
    assert_turned_away(other, other.get(callback), "no sign-on under way")
    assert ["failed" in browser.get(callback).headers["Location"] for _ in range(2)] == [False, True]


def test_declining_at_the_provider_is_explained(team, sign_on):
    browser = team.browser()
    assert_turned_away(browser, sign_on(browser, None), "declined")
    body_of(browser.post("/session/sso", json={}))
    assert failure_of(browser) is None


@pytest.mark.parametrize("target", ["https://elsewhere.test", "//elsewhere.test", "/\\elsewhere.test", "/a\nb", ""])
def test_it_leads_back_only_to_this_server(team, target):
    assert "next" in refusal(team.browser().post("/session/sso", json={"next": target}), 422)


def test_a_provider_that_is_down_is_said_to_be(tmp_path):
    with server_for(tmp_path, f"http://127.0.0.1:{free_port()}") as server, BrowserSession(server.url) as browser:
        assert "cannot be reached" in refusal(browser.post("/session/sso", json={}), 502)


def test_a_group_follows_the_providers_claim_at_each_sign_in(team, sign_on):
    def members():
        return [body_of(team.owner.get(f"{team.path}/groups/{group}"))["members"] for group in ("sre", "by-hand")]

    identity, name = Person({"groups": ["Ops", "by-hand"]}), unique("newcomer")
    body_of(team.owner.put(f"{team.path}/groups/sre", json={"sso_group": "Ops"}))
    body_of(team.owner.put(f"{team.path}/groups/by-hand", json={}))
    sign_on(team.browser(), identity, invitation=team.invite(), username=name)
    assert members() == [[name], []]

    body_of(team.owner.put(f"{team.path}/groups/by-hand", json={"members": [name]}))
    identity.claims = {}
    sign_on(team.browser(), identity)
    assert members() == [[], [name]]
    identity.info = {"groups": ["Ops"]}
    sign_on(team.browser(), identity)
    assert members() == [[name], [name]]
    assert [entry["detail"] for entry in team.audit(action="group.follow_sso")][1] == {"removed": [name]}


def test_a_verified_email_follows_the_provider_unless_another_account_has_it(team, sign_on):
    def email_after(person, **claims):
        person.claims |= claims
        sign_on(browser := team.browser(), person)
        return body_of(browser.get("/account/messages"))["items"][0]["address"]

    first, second, moved = (f"{unique('someone')}@staff.test" for _ in range(3))
    one, other = (Person({"email": email, "email_verified": True}) for email in (first, second))
    assert (email_after(one), email_after(other)) == (first, second)
    assert email_after(one, email=second) == first
    assert email_after(one, email=moved, email_verified=False) == first
    assert email_after(one, email_verified=True) == moved
