"""Adding triggers in the form, and watching them work."""

import httpx
from playwright.sync_api import expect

from tests.browser.chromium import button, choose, dialog, region, row
from tests.browser.editing import SavedFlow, field, tab
from tests.support.client import LOCAL, body_of
from tests.support.flow_builders import approval


def test_a_schedule_and_a_webhook_are_added_paused_and_called(team, page_of):
    admin = team.client(team.owner)
    body_of(admin.put("/secrets/WEBHOOK_SECRET", json={"value": "a-long-random-value"}))
    page = page_of(team.owner)
    page.goto(SavedFlow(admin).path)

    button(page, "Add a schedule").click()
    field(page, "Cron").first.fill("0 24 1 1 *")
    expect(page.get_by_role("group", name="Trigger 1")).to_contain_text("The hour cannot be 24")
    field(page, "Cron").first.fill("0 6 1 1 *")
    expect(page.get_by_role("list", name="Next times")).to_contain_text("06:00")
    button(page, "Add a webhook").click()
    expect(region(page, "Graph")).to_contain_text("Webhook start")
    button(page, "Save").click()
    button(page, "Save as version 2").click()
    expect(dialog(page)).to_be_hidden()

    tab(page, "Triggers").click()
    schedule, webhook = page.get_by_role("region", name="At 06:00"), region(page, "Webhook start")
    button(schedule, "Pause").click()
    expect(schedule).to_contain_text(f"Paused by {admin.name}")
    button(webhook, "Token").click()
    button(page, "Show the token").click()
    headers = {"Authorization": f"Bearer {dialog(page).get_by_role('textbox').input_value()}"}
    address = webhook.get_by_label("Address").input_value()
    started = body_of(httpx.post(address, headers=headers, **LOCAL))["execution"]
    button(page, "Done").click()

    webhook.get_by_role("link", name=started).click()
    expect(page.get_by_role("link", name="webhook start")).to_be_visible()


def test_held_deliveries_are_run_by_whoever_takes_a_leavers_webhook_over(team, page_of):
    admin, leaver = team.client(team.owner), team.join("editor")
    body_of(admin.put("/secrets/HOOK", json={"value": "a-long-random-value"}))
    triggers = [{"webhook": "push", "secret": "HOOK"}, {"cron": "0 6 1 1 *"}]
    flow = team.client(leaver).save_flow(approval(), triggers=triggers)
    page = page_of(team.owner)
    page.goto("settings/members")
    choose(page, leaver.name, "Disable")
    expect(dialog(page)).to_contain_text(f"{flow}: webhook push")
    button(page, "Disable").click()
    expect(dialog(page)).to_be_hidden()

    page.goto(f"flows/{flow}")
    expect(page.get_by_role("group", name="Trigger 2")).to_contain_text("Paused, and saving does not change that")
    tab(page, "Triggers").click()
    webhook = region(page, "Webhook push")
    address, proof = webhook.get_by_label("Address").input_value(), {"Authorization": "Bearer a-long-random-value"}
    names = [body_of(httpx.post(address, headers=proof, **LOCAL))["execution"] for _ in range(2)]
    webhook.get_by_role("link", name=names[0]).click()
    expect(page.get_by_text("Held: the webhook")).to_be_visible()
    page.get_by_role("link", name="flow's Triggers tab").click()
    expect(webhook).to_contain_text("It holds 2 deliveries")
    button(webhook, "Resume").click()
    expect(dialog(page)).to_contain_text(f"You become its starter in place of {leaver.name}")
    button(page, "Resume and run 2 deliveries").click()
    expect(webhook.get_by_text("Waiting")).to_have_count(2)
    expect(button(webhook, "Pause")).to_be_visible()


def test_removing_someone_can_take_their_triggers_over(team, page_of):
    admin, leaver = team.client(team.owner), team.join("editor")
    flow = team.client(leaver).save_flow(approval(), triggers=[{"cron": "0 6 1 1 *"}])
    page = page_of(team.owner)
    page.goto("settings/members")
    choose(page, leaver.name, "Remove")
    dialog(page).get_by_text("Take them over").click()
    button(page, "Remove").click()
    expect(row(page, leaver.name)).to_be_hidden()
    [trigger] = body_of(admin.get(f"/flows/{flow}/triggers"))["items"]
    assert (trigger["starter"], trigger["paused_by"]) == (admin.name, None)
