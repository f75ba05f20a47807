"""`sayso admin`, beside a running server."""

from datetime import datetime, timedelta

from tests.support.client import body_of, refusal
from tests.support.flow_builders import approval
from tests.support.server import sayso


def test_a_token_has_a_name_and_an_expiry(team):
    person = team.join("viewer")
    team.server.admin("token", person.name, "--name", "nightly", "--days", 2)
    [token] = body_of(person.get("/account/tokens"))["items"]
    lifetime = datetime.fromisoformat(token["expires_at"]) - datetime.fromisoformat(token["created_at"])
    assert (token["name"], round(lifetime / timedelta(days=1))) == ("nightly", 2)


def test_disabling_an_account_and_enabling_it_again(team):
    person = team.join("editor")
    client = team.client(person)
    flow = client.save_flow(approval(approvers=[f"user:{person.name}"]))
    assert flow in sayso("admin", "disable-user", person.name, env=team.server.env).stderr
    refusal(client.get("/flows"), 401)
    refusal(person.sign_in(person.name), 422)
    team.server.admin("enable-user", person.name)
    body_of(person.sign_in(person.name))


def test_a_password_link_leads_to_the_port_that_the_server_took(team):
    done = sayso("admin", "reset-password", team.join("viewer").name, env=team.server.env | {"SAYSO_URL": ""})
    assert done.stdout.startswith(f"{team.server.url}/")


def test_the_operator_sets_and_removes_an_email(server):
    name = server.add_user("viewer")
    assert server.admin("email", name, f"{name}@X.test") == f"'{name}' has the email {name}@x.test."
    assert server.admin("email", name, "--remove") == f"'{name}' has no email."
