"""Tokens, service accounts, secrets, notifications and the audit log."""

import csv
import hashlib
import re

from playwright.sync_api import expect

from tests.browser.chromium import PHONE, button, choose, dialog, row
from tests.support.client import body_of, until
from tests.support.flow_builders import agent, approval, script
from tests.support.mailboxes import mail_server, webhook_receiver
from tests.support.server import unique


def create_token(page, name):
    button(page, "New token").click()
    page.get_by_label("Name").fill(name)
    page.keyboard.press("Enter")
    token = page.get_by_label("Token", exact=True).input_value()
    button(page, "Done").click()
    return token


def test_a_token_works_until_it_is_revoked(team, page_of):
    page, name = page_of(team.owner), unique("laptop")
    page.goto("agents")
    button(page, "Jump to").click()
    page.get_by_label("Where to").fill("tokens")
    page.get_by_role("option", name="Tokens").click()

    client = team.client_with(create_token(page, name))
    expect(row(page, name)).to_contain_text(re.compile("Never used · (89|90)d"))
    assert client.get("/flows").status_code == 200
    page.reload()
    expect(row(page, name)).to_contain_text("Last used just now")

    button(row(page, name), "Revoke").click()
    button(dialog(page), "Revoke").click()
    expect(row(page, name)).to_be_hidden()
    assert client.get("/flows").status_code == 401


def test_a_service_account_made_on_a_phone_acts_until_it_is_removed(team, page_of, expected_errors):
    # The page asks once more for the removed account's tokens.
    expected_errors.append("status of 404")
    page = page_of(team.owner, viewport=PHONE)
    page.goto("settings/service-accounts")
    button(page, "New account").click()
    page.get_by_label("Name").fill("ci")
    button(page, "Create account").click()
    expect(dialog(page)).to_be_hidden()
    client = team.client_with(create_token(page, "pipeline"))
    assert client.save_flow(script("only"))

    choose(page, f"{team.name}:ci", "Remove")
    button(page, "Remove").click()
    expect(page.get_by_text("There are none yet")).to_be_visible()
    assert client.get("/flows").status_code == 401


def test_a_secret_reaches_a_step_line_for_line_and_an_editor_sees_only_its_name(team, page_of):
    value = "first line\n  second line\n"
    admin = page_of(team.owner)
    admin.goto("settings/secrets")
    button(admin, "New secret").click()
    admin.get_by_label("Name").fill("KEY")
    admin.get_by_label("Value").fill(value)
    button(admin, "Save").click()
    expect(dialog(admin)).to_be_hidden()

    check = f'printf %s "$KEY" | sha256sum | grep {hashlib.sha256(value.encode()).hexdigest()}'
    execution = team.client(team.owner).launch(script("check", check, {"env": {"KEY": "${{ secrets.KEY }}"}}))
    assert execution.outcome() == "Succeeded"

    button(admin, "New secret").click()
    expect(admin.get_by_label("Value")).to_be_empty()
    admin.get_by_label("Name").fill("KEY")
    expect(admin.get_by_text("There is already a secret named KEY")).to_be_visible()
    button(admin, "Cancel").click()

    editor = page_of(team.join("editor"))
    editor.goto("settings/secrets")
    button(editor, "Actions for KEY").click()
    editor.get_by_role("menuitem", name="Delete").hover()
    expect(editor.get_by_role("tooltip").filter(has_text="Only admins can change secrets")).to_be_visible()
    editor.get_by_role("link", name="Audit log").click()
    expect(editor.get_by_text("Only admins can read the audit log")).to_be_visible()

    choose(admin, "KEY", "Delete")
    button(admin, "Delete").click()
    expect(admin.get_by_text("There are none yet")).to_be_visible()


def test_the_channel_form_writes_addresses_that_deliver(team, page_of, expected_errors):
    expected_errors.append("status of 409")
    page = page_of(team.owner)
    page.goto("settings/notifications")
    with mail_server() as mail, webhook_receiver() as hook:
        button(page, "New channel").click()
        fields = {"Name": "team", "To": "a@x.test,b+c@x.test", "From": "sayso@x.test", "SMTP server": "127.0.0.1"}
        for label, text in (fields | {"Port": str(mail.port)}).items():
            dialog(page).get_by_label(label, exact=True).fill(text)
        page.get_by_role("radio", name="None").check()
        button(page, "Save").click()
        button(page, "Test").click()
        expect(page.get_by_text("The test message was accepted")).to_be_visible()
        assert [message["To"] for message in mail.received] == ["a@x.test", "b+c@x.test"]

        choose(page, "team", "Edit")
        page.get_by_role("radio", name="Webhook").check()
        page.get_by_label("URL").fill(f"http://127.0.0.1:{hook.port}/in?code=1")
        page.get_by_label("Authorization header").fill("Bearer a+b&c")
        button(page, "Save").click()
        hook.status = 500
        button(page, "Test").click()
        expect(page.get_by_role("alert")).to_contain_text("HTTP status 500")

        choose(page, "team", "Edit")
        page.get_by_role("checkbox", name="about to expire").uncheck()
        button(page, "Save").click()
        expect(row(page, "team")).to_contain_text("Requests, Denials, Failures")
        hook.status = 200
        button(page, "Test").click()
        expect(page.get_by_text("The test message was accepted")).to_be_visible()
        [message] = hook.received
        assert (message["path"], message["headers"]["Authorization"]) == ("/in?code=1", "Bearer a+b&c")


def test_a_failing_channel_shows_on_every_page_until_a_message_gets_through(team, page_of):
    admin = team.client(team.owner)
    with webhook_receiver() as hook:
        hook.status = 500
        body_of(admin.put("/notifications/pager", json={"url": f"json://127.0.0.1:{hook.port}"}))
        admin.launch(approval())
        until(lambda: body_of(admin.get("/notifications"))["items"][0]["last_error"])
        page = page_of(team.owner)
        page.goto("flows")
        banner = page.get_by_text("Notifications are not getting through to pager.")
        expect(banner).to_be_visible()
        page.get_by_role("link", name="See why").click()
        expect(page.get_by_role("alert")).to_contain_text("HTTP status 500")
        hook.status = 200
        button(page, "Test").click()
        expect(page.get_by_text("The test message was accepted")).to_be_visible()
        page.go_back()
        expect(page.get_by_role("heading", name="Flows")).to_be_visible()
        expect(banner).to_be_hidden()


def test_the_audit_log_pages_filters_by_its_address_and_exports_what_it_shows(team, page_of):
    for number in range(51):
        body_of(team.owner.put(f"{team.path}/secrets/KEY_{number}", json={"value": "anything"}))
    page = page_of(team.owner)
    page.goto("settings/audit?action=secret")
    expect(row(page, "set the secret")).to_have_count(50)
    button(page, "Show more").click()
    expect(page.get_by_role("listitem")).to_have_count(51)

    page.get_by_label("Search subjects").fill("key_5")
    expect(page).to_have_url(re.compile(r"\?action=secret&subject=key_5$"))
    expect(page.get_by_role("listitem")).to_have_count(2)
    page.get_by_text("set the secret KEY_50").click()
    expect(row(page, "KEY_50").get_by_text("secret.set")).to_be_visible()

    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    entries = csv.DictReader(download.value.path().read_text().splitlines())
    assert [entry["subject"] for entry in entries] == ["KEY_5", "KEY_50"]


def test_the_audit_log_finds_a_leavers_decision_by_its_flow(team, page_of):
    person = team.join("editor")
    client = team.client(person)
    for flow in ("pay", "pay-later"):
        request = client.launch(approval(target=f"Run {flow}?", fields=[{"name": "amount"}]), name=flow).approval()
        body_of(client.decide(request, comment="Checked the invoice.", fields={"amount": "9"}))
    body_of(team.owner.delete(f"{team.path}/members/{person.name}"))

    page = page_of(team.owner)
    page.goto("settings/audit?action=approval")
    for label, choice in (("Actor", person.name), ("Flow", "pay")):
        page.get_by_placeholder(label, exact=True).click()
        page.get_by_role("option", name=choice, exact=True).click()
    expect(page.get_by_role("listitem")).to_have_count(1)
    page.get_by_text("Run pay?").first.click()
    expect(page.get_by_text("Checked the invoice.")).to_be_visible()
    expect(page.get_by_text("fields.amount")).to_be_visible()


def test_deleting_a_provider_or_protecting_a_secret_first_names_what_will_break(team, page_of):
    admin = team.client(team.owner)
    body_of(admin.put("/providers/near", json={"kind": "openai", "base_url": team.server.url}))
    body_of(admin.put("/secrets/KEY", json={"value": "a value to keep"}))
    helper = admin.save_model_agent("near")
    asking = admin.save_flow(agent("a", helper))
    keyed = admin.save_flow(script("a", template={"env": {"KEY": "${{ secrets.KEY }}"}}))

    page = page_of(team.owner)
    page.goto("settings/providers")
    choose(page, "near", "Delete")
    expect(dialog(page).get_by_role("link")).to_have_text([helper, asking])

    page.goto("settings/secrets")
    choose(page, "KEY", "Change protection")
    dialog(page).get_by_role("radio", name="An admin").check()
    expect(row(dialog(page), keyed)).to_contain_text("takes an approval by")
    dialog(page).get_by_role("radio", name="No one").check()
    expect(row(dialog(page), keyed)).to_be_hidden()
