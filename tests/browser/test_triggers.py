"""Adding triggers in the form, and watching them work."""

import httpx
from playwright.sync_api import expect

from tests.browser.chromium import button, dialog, region
from tests.browser.editing import SavedFlow, field, tab
from tests.client import body_of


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
    started = body_of(httpx.post(address, headers=headers, trust_env=False))["execution"]
    button(page, "Done").click()

    webhook.get_by_role("link", name=started).click()
    expect(page.get_by_role("link", name="webhook start")).to_be_visible()
