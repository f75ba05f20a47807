"""Invitations, members, tokens and passwords, through the API."""

from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support.client import LOCAL, body_of, refusal
from tests.support.flow_builders import approval
from tests.support.server import PASSWORD, unique
from tests.support.team import Team, token_in

NEW_PASSWORD = "a new password for tests"


def sign_up(browser, token, password=PASSWORD, **options):
    account = {"token": token, "username": unique("newcomer"), "password": password}
    return browser.post("/invitation/sign-up", json=account, **options)


def test_a_newcomer_previews_an_invitation_and_signs_up(team):
    made = body_of(team.owner.post(f"{team.path}/invitations", json={"role": "editor"}))
    token, browser = token_in(made), team.browser()
    assert made.pop("url") == f"{team.server.url}/invite#{token}"
    assert body_of(team.owner.get(f"{team.path}/invitations"))["items"] == [made]

    preview = body_of(browser.post("/invitation/preview", json={"token": token}))
    assert (preview["workspace"], preview["role"], preview["invited_by"]) == (team.name, "editor", team.owner.name)
    assert "too short" in refusal(sign_up(browser, token, "short"), 422)
    assert "CSRF" in refusal(sign_up(browser, token, headers={"X-CSRFToken": ""}), 403)
    assert body_of(sign_up(browser, token))["workspaces"] == [{"name": team.name, "role": "editor"}]
    assert browser.get(f"{team.path}/flows").status_code == 200
    assert "already used" in refusal(browser.post("/invitation/preview", json={"token": token}), 404)


def test_of_several_people_with_one_link_one_gets_in(team):
    token, browsers = team.invite(), [team.browser() for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(lambda browser: sign_up(browser, token).status_code, browsers)) == [200, 404, 404]


def test_accepting_while_signed_in_puts_the_account_beyond_either_admin(team):
    person = team.join("viewer")
    member = f"{team.path}/members/{person.name}"
    assert body_of(team.owner.get(member))["manageable"]
    with Team(team.server) as other:
        session = body_of(person.post("/invitation/accept", json={"token": other.invite("admin")}))
    assert {each["name"] for each in session["workspaces"]} == {team.name, other.name}
    assert not body_of(team.owner.get(member))["manageable"]
    for power in ("disable", "password-link"):
        assert other.name not in refusal(team.owner.post(f"{member}/{power}"), 403)
    assert "owner" in refusal(person.post("/workspaces", json={"name": unique("mine")}), 403)


def test_an_inviter_cannot_go_on_trying_names(team):
    inviter, browser = team.join("admin"), team.browser()
    token = token_in(body_of(inviter.post(f"{team.path}/invitations", json={"role": "viewer"})))
    for _ in range(20):
        refusal(sign_up(browser, token, "short"), 422)
    refusal(sign_up(browser, token), 429)


def test_a_revoked_invitation_is_gone(team):
    made = body_of(team.owner.post(f"{team.path}/invitations", json={"role": "viewer"}))
    body_of(team.owner.delete(f"{team.path}/invitations/{made['id']}"))
    refusal(sign_up(team.browser(), token_in(made)), 404)


def test_disabling_and_removing_list_the_flows_that_name_the_person(team):
    person = team.join("editor")
    client, member = team.client(person), f"{team.path}/members/{person.name}"
    flow = client.save_flow(approval(approvers=[f"user:{person.name}"]))

    disabled = body_of(team.owner.post(f"{member}/disable"))
    assert (disabled["disabled"], disabled["flows"]) == (True, [flow])
    assert refusal(team.browser().sign_in(person.name), 422) == "The username or the password is wrong."
    body_of(team.owner.post(f"{member}/enable"))
    assert [person.get(f"{team.path}/flows").status_code, client.get("/flows").status_code] == [401, 401]
    body_of(team.browser().sign_in(person.name))
    assert body_of(team.owner.delete(member))["flows"] == [flow]


def test_a_token_from_before_a_removal_never_works_there_again(team):
    person = team.join("editor")
    old, member = team.client(person), f"{team.path}/members/{person.name}"
    with Team(team.server) as other:
        body_of(person.post("/invitation/accept", json={"token": other.invite()}))
        body_of(team.owner.delete(member))
        body_of(person.post("/invitation/accept", json={"token": team.invite()}))
        assert "before you were removed" in refusal(old.get("/flows"), 403)
        body_of(other.client_with(old.token).get("/flows"))
        new = team.client(person)
        body_of(new.get("/flows"))


def test_someone_disabled_and_removed_is_invited_back_by_that_workspace_alone(team):
    person, browser = team.join("editor"), team.browser()
    member = f"{team.path}/members/{person.name}"
    body_of(team.owner.post(f"{member}/disable"))
    body_of(team.owner.delete(member))
    with Team(team.server) as other:
        other.invite(username=person.name)
    refusal(browser.sign_in(person.name), 422)
    account = {"token": team.invite(), "username": person.name, "password": PASSWORD}
    assert "made out to it" in refusal(browser.post("/invitation/sign-up", json=account), 409)

    token = team.invite(username=person.name)
    body_of(browser.sign_in(person.name))
    assert body_of(browser.post("/invitation/accept", json={"token": token}))["workspaces"][0]["name"] == team.name


def test_an_invitation_does_not_undo_what_the_servers_operator_disabled(team):
    person = team.join("editor")
    body_of(team.owner.delete(f"{team.path}/members/{person.name}"))
    team.server.admin("disable-user", person.name)
    team.invite(username=person.name)
    refusal(team.browser().sign_in(person.name), 422)


def test_only_the_latest_reset_link_works_and_only_once(team):
    person, browser = team.join("viewer"), team.browser()
    first, second = (
        token_in(body_of(team.owner.post(f"{team.path}/members/{person.name}/password-link"))) for _ in "12"
    )
    assert "replaced" in refusal(
        browser.post("/session/password", json={"token": first, "password": NEW_PASSWORD}), 422
    )
    assert body_of(browser.post("/session/password/preview", json={"token": second})) == {"username": person.name}
    body_of(browser.post("/session/password", json={"token": second, "password": NEW_PASSWORD}))
    assert "already used" in refusal(browser.post("/session/password/preview", json={"token": second}), 422)


def test_tokens_are_shown_once_listed_and_revoked(team):
    person = team.join("viewer")
    made = body_of(person.post("/account/tokens", json={"name": "laptop", "days": 1}))
    client = team.client_with(made["token"])
    body_of(client.get("/flows"))
    listing = person.get("/account/tokens")
    assert made["token"] not in listing.text
    assert [(each["name"], bool(each["last_used_at"])) for each in listing.json()["items"]] == [("laptop", True)]
    refusal(person.post("/account/tokens", json={"name": "for ever", "days": 100_000}), 422)
    refusal(team.owner.delete(f"/account/tokens/{made['id']}"), 404)
    body_of(person.delete(f"/account/tokens/{made['id']}"))
    refusal(client.get("/flows"), 401)


def test_admins_manage_a_service_accounts_tokens_and_no_persons(team):
    accounts = f"{team.path}/service-accounts"
    service = body_of(team.owner.post(accounts, json={"name": "ci", "role": "editor"}))
    assert body_of(team.owner.get(accounts))["items"] == [service]
    tokens = f"{accounts}/{service['username']}/tokens"
    made = body_of(team.owner.post(tokens, json={"name": "deploy"}))
    client = team.client_with(made["token"])
    assert team.audit(subject=client.save_flow(approval()))[0]["actor"] == f"{team.name}:ci"
    refusal(team.owner.post(f"{accounts}/{team.owner.name}/tokens", json={"name": "theirs"}), 404)
    body_of(team.owner.delete(f"{tokens}/{made['id']}"))
    refusal(client.get("/flows"), 401)


def test_changing_a_password_ends_the_other_sign_ins(team):
    person, elsewhere = team.join("viewer"), team.browser()
    client = team.client(person)
    body_of(elsewhere.sign_in(person.name))
    change = {"current_password": PASSWORD, "password": NEW_PASSWORD}
    assert "is wrong" in refusal(person.post("/account/password", json=change | {"current_password": "?"}), 422)
    body_of(person.post("/account/password", json=change))
    assert [who.get(f"{team.path}/flows").status_code for who in (person, elsewhere)] == [200, 401]
    body_of(client.get("/flows"))
    body_of(elsewhere.sign_in(person.name, NEW_PASSWORD))


def test_an_admins_link_resets_a_password(team):
    person = team.join("viewer")
    link = body_of(team.owner.post(f"{team.path}/members/{person.name}/password-link"))
    session = body_of(team.browser().post("/session/password", json={"token": token_in(link), "password": PASSWORD}))
    assert session["username"] == person.name
    refusal(person.get(f"{team.path}/flows"), 401)


def test_guesses_sent_together_get_ten_tries_and_spare_the_persons_own_browser(team):
    person, stranger = team.join("viewer"), team.browser()

    def guess(n):
        # With no proxy in front, the header is the client's own invention.
        forged = {"X-Forwarded-For": f"192.0.2.{n}"}
        return stranger.post("/session", json={"username": person.name, "password": "wrong"}, headers=forged)

    with ThreadPoolExecutor(12) as pool:
        assert sorted(answer.status_code for answer in pool.map(guess, range(12))) == [422] * 10 + [429] * 2
    refused = stranger.sign_in(person.name)
    assert "Try again in 15 min" in refusal(refused, 429)
    assert 0 < int(refused.headers["Retry-After"]) <= 900
    body_of(person.sign_in(person.name))


def test_a_secret_is_in_no_answer_and_no_file(team):
    value, secrets = unique("value"), f"{team.path}/secrets"
    answers = [
        team.owner.put(f"{secrets}/KEY", json={"value": value}),
        team.owner.put(f"{secrets}/KEY", json={"value": [value]}),
        team.owner.put(f"{secrets}/KEY", json={"value": value, "flows": [value.upper()]}),
        team.owner.put(f"{secrets}/KEY", json={"value": value, "requires_approval_by": value}),
        team.owner.put(f"{secrets}/KEY", json={"value": value * 10_000}),
        team.owner.get(f"{secrets}/KEY"),
        team.owner.get(f"{team.path}/audit"),
        team.owner.get(secrets),
    ]
    assert [answer.status_code for answer in answers] == [200, 422, 422, 422, 413, 405, 200, 200]
    assert [each["name"] for each in answers[-1].json()["items"]] == ["KEY"]
    assert not [answer for answer in answers if value in answer.text]
    assert not [path for path in team.server.data.glob("sayso.sqlite3*") if value.encode() in path.read_bytes()]
    body_of(team.owner.delete(f"{secrets}/KEY"))
    assert body_of(team.owner.get(secrets))["items"] == []


def test_every_page_runs_only_this_servers_scripts(server):
    for path in ("/", "/index.html", "/invite", "/api/v1/docs", "/sso/callback", "/static/ninja/swagger-ui-init.js"):
        policy = httpx.get(f"{server.url}{path}", **LOCAL).headers["Content-Security-Policy"].split("; ")
        assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'", "base-uri 'none'"} <= set(policy)
