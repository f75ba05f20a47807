"""Starting, watching and steering an execution."""

import re

from playwright.sync_api import expect

from tests.browser.chromium import button, node, state_of
from tests.flow_builders import call, event, script

# Prints, and goes on only once the step after the event has left its file.
TALK = r"""
printf '\033[32mto %s\033[0m\n' "${{ inputs.region }}"
until [ -e released ]; do sleep 0.05; done
seq 5000
"""


def test_the_run_form_leads_to_a_live_graph_and_log(api, page):
    flow = api.save_flow(
        script("talk", TALK),
        event("wait"),
        script("release", "touch released", needs=["wait"]),
        inputs=[{"name": "region", "required": True, "choices": ["north", "south"]}],
        outputs={"build": "${{ steps.wait.outputs.build }}"},
    )
    page.goto("flows")
    page.get_by_label("Search flows").fill(flow)
    expect(page.get_by_role("list", name="Flows").get_by_role("listitem")).to_have_count(1)
    button(page, "Run").click()
    page.get_by_label("region").select_option("south")
    button(page, "Start").click()

    node(page, "talk: Running").click()
    log = page.get_by_role("log")
    expect(log.get_by_text("to south")).to_have_css("color", "rgb(95, 211, 141)")
    place = node(page, "release: Pending").bounding_box()

    api.post(f"/flow-executions/{re.search('executions/([^?]+)', page.url)[1]}/events/go", content='{"build": "7"}')
    expect(log.get_by_text("5000", exact=True)).to_be_in_viewport()
    expect(state_of(page, "Execution")).to_have_text("Succeeded")
    assert node(page, "release: Succeeded").bounding_box() == place
    assert log.locator("[data-index]").count() < 200

    page.get_by_label("Search the log").fill("2345")
    expect(log.locator("mark")).to_be_in_viewport()
    button(page, "Close the step").click()
    expect(page.get_by_role("region", name="Outputs")).to_have_text("Outputsbuild7")


def test_an_event_is_sent_as_typed(api, page):
    execution = api.launch(event())
    page.goto(f"executions/{execution.name}?step=wait")
    page.get_by_label("Data for the event go").fill('{"id": 12345678901234567890}')
    button(page, "Send event").click()
    expect(page.get_by_role("region", name="Outputs")).to_contain_text("12345678901234567890")


def test_a_failed_step_is_retried_and_keeps_its_first_log(api, page):
    execution = api.launch(script("flaky", 'echo "try $SAYSO_ATTEMPT"; [ "$SAYSO_ATTEMPT" = 2 ]'))
    page.goto(f"executions/{execution.name}?step=flaky")
    expect(state_of(page, "Execution")).to_have_text("Failed")
    button(page, "Retry").click()

    expect(page.get_by_role("log")).to_have_text("try 2")
    button(page, "Attempt 1: Failed").click()
    expect(page.get_by_role("log")).to_have_text("try 1")


def test_a_parent_and_its_child_link_to_each_other_and_cancel_together(api, page):
    parent = api.launch(call("inner", api.save_flow(event())))
    child = parent.child("inner")
    page.goto(f"executions/{parent.name}?step=inner")
    page.get_by_role("link", name=child.name).click()
    page.get_by_role("link", name=parent.name).click()
    expect(page.get_by_role("heading", name=parent.name)).to_be_visible()

    button(page, "Cancel").click()
    button(page, "Cancel the execution").click()
    expect(state_of(page, "Execution")).to_have_text("Cancelled")
    assert child.outcome() == "Cancelled"


def test_the_table_is_live_and_keeps_its_filters_in_the_address(api, page):
    flow = api.save_flow(event())
    page.goto(f"executions?flow={flow}")
    page.get_by_role("combobox", name="State").click()
    page.get_by_role("option", name="Waiting").click()
    expect(page).to_have_url(re.compile(rf"\?flow={flow}&state=Waiting$"))
    expect(page.get_by_text("No execution matches")).to_be_visible()

    execution = api.start(flow)
    expect(page.get_by_role("link", name=execution.name)).to_be_visible()
    execution.post("events/go")
    expect(page.get_by_text("No execution matches")).to_be_visible()
