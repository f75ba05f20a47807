"""From a figure of Insights to its executions, and setting a budget."""

from playwright.sync_api import expect

from tests.browser.chromium import button
from tests.support.client import body_of
from tests.support.flow_builders import script


def test_figures_lead_to_their_executions_and_an_admin_sets_limits(team, page_of):
    admin = team.client(team.owner)
    step = script("fetch", "[ ${{ inputs.how }} = good ] || [ -e again ] || { touch again; false; }", retry={"max": 1})
    admin.save_flow(step, name="sync", inputs=[{"name": "how"}])
    _, flaky = (admin.start("sync", how=how).ended()["metadata"]["name"] for how in ("good", "flaky"))
    page = page_of(team.owner)
    page.goto("insights")
    expect(page.get_by_role("region", name="Flakiest steps")).to_contain_text("50%")
    page.get_by_role("region", name="Flakiest steps").get_by_role("link").click()
    expect(page.locator("tbody > tr")).to_contain_text([flaky])
    expect(page.locator("tbody > tr")).to_have_count(1)
    page.go_back()
    chart = page.get_by_role("img", name="Runs by day")
    chart.click(position={"x": chart.bounding_box()["width"] - 8, "y": 60})
    expect(page.get_by_role("link", name=flaky)).to_be_visible()

    page.goto("settings/budget")
    button(page, "Set the budget").click()
    page.get_by_label("Dollars a month").press_sequentially("1250.5")
    button(page, "Save").click()
    expect(page.get_by_text("0% of $1,250.50")).to_be_visible()

    body_of(admin.put("/notifications/ops", json={"url": "json://127.0.0.1:1", "flows": ["sync"]}))
    page.goto("settings/notifications")
    expect(page.get_by_text("Only sync")).to_be_visible()
