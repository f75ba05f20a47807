"""Requests from outside in the inbox, and the token that makes them."""

from playwright.sync_api import expect

from tests.browser.chromium import button, dialog, region, row
from tests.support.client import Client, body_of

DIFF = "--- app/limits.py\n+++ app/limits.py\n@@ -1,2 +1,2 @@\n TIMEOUT = 30\n-RETRIES = 3\n+RETRIES = 5\n"


def test_a_token_from_settings_asks_and_its_person_decides(server, page):
    page.goto("settings/tokens")
    button(page, "New token").click()
    page.get_by_label("Name").fill("coding agent")
    page.get_by_label("It can only ask for approval").check()
    page.get_by_role("combobox", name="Whom it asks").press_sequentially("role:editor,")
    page.get_by_label("Name").click()
    button(page, "Create token").click()
    asker = Client(server.url, "editor", page.get_by_label("Token", exact=True).input_value())
    assert asker.get("/flows").status_code == 403

    details = {"command": "make migrate && make deploy", "diff": DIFF, "description": "Raise the limit, then ship"}
    asked = {"target": "Claude Code asks to run: make migrate", "details": details, "labels": {"directory": "/srv/app"}}
    first, second = (body_of(asker.post("/approvals", json=asked))["name"] for _ in range(2))
    page.goto(f"inbox/{first}")
    expect(region(page, "Command")).to_contain_text("make migrate && make deploy")
    expect(region(page, "Change").locator("ins")).to_have_text("RETRIES = 5")
    button(page, "Approve").click()
    assert body_of(asker.get(f"/approvals/{first}", params={"wait": 30}))["state"] == "Approved"

    page.goto(f"inbox/{second}")
    button(page, "Withdraw").click()
    button(page, "Withdraw it").click()
    assert body_of(asker.get(f"/approvals/{second}", params={"wait": 30}))["state"] == "Cancelled"


def test_an_admin_fixes_the_approvers_of_a_service_accounts_token(team, page_of):
    path = f"{team.path}/service-accounts"
    account = body_of(team.owner.post(path, json={"name": "ci", "role": "viewer"}))["username"]
    body_of(team.owner.post(f"{path}/{account}/tokens", json={"name": "deploys", "scope": "ask"}))
    page = page_of(team.owner)
    page.goto("settings/service-accounts")
    button(page, "Approvers").click()
    page.get_by_role("combobox", name="Whom it asks").press_sequentially("group:sre,")
    dialog(page).get_by_text("Approvers of deploys").click()
    button(dialog(page), "Save").click()
    expect(page.get_by_text("Only asks group:sre")).to_be_visible()


def test_each_ask_has_its_own_unsent_comment_and_follows_the_votes_of_others(team, page_of):
    admin, colleague = team.client(team.owner), team.join("editor")
    asked = [{"target": "Drop the table?"}, {"target": "Drop the index?", "quorum": 2}]
    first, second = (body_of(admin.post("/approvals", json=each)) for each in asked)
    page = page_of(team.owner)
    page.goto(f"inbox/{first['name']}")
    page.get_by_label("Comment").press_sequentially("Only the table.")

    page.get_by_role("link", name=second["target"]).click()
    still_can = row(page.get_by_role("list", name="Votes"), "can still approve")
    expect(still_can).to_contain_text(colleague.name)
    expect(page.get_by_label("Comment")).to_have_value("")
    body_of(colleague.post(f"{team.path}/approvals/{second['name']}/decision", json={"decision": "approve"}))
    expect(still_can).not_to_contain_text(colleague.name)

    page.get_by_role("link", name=first["target"]).click()
    expect(page.get_by_label("Comment")).to_have_value("Only the table.")
