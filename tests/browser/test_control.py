"""Handlers, `for_each` and `concurrency`, from their forms to their place in an execution."""

import json

from playwright.sync_api import expect

from tests.browser.chromium import button, node, region, row, state_of, timeline_row
from tests.browser.editing import add_field, field, save_as
from tests.support.client import body_of
from tests.support.flow_builders import approval, call, script, sleep


def test_a_queue_a_fan_out_and_a_handler_are_set_up_in_forms(api, page):
    child = api.save_flow(sleep(), inputs=[{"name": "n"}])
    flow = api.save_flow(sleep(), call("each", child, needs="nap"))
    page.goto(f"flows/{flow}")
    add_field(page, "Concurrency")
    field(page, "Limit").fill("2")
    node(page, "each").click()
    add_field(page, "For each")
    page.get_by_role("radio", name="From a file").check()
    field(page, "File").fill("list.json")
    add_field(page, "Run on")
    field(page, "Run on").select_option("failure")
    expect(node(page, "each").get_by_title("Once for each item, 8 at a time")).to_be_visible()
    expect(node(page, "each").get_by_title("Runs if a step before it fails")).to_be_visible()
    save_as(page, 2)
    spec = body_of(api.get(f"/flows/{flow}"))["spec"]
    assert spec["concurrency"] == {"limit": 2}
    saved = spec["steps"][1]
    assert (saved["for_each"], saved["run_on"]) == ({"file": "list.json"}, "failure")


def test_a_queued_fan_out_starts_and_its_failed_item_is_found(api, page):
    check = script("check", "echo No route.; false", when="inputs.n == 'host-22'")
    child = api.save_flow(check, inputs=[{"name": "n"}])
    hosts = json.dumps([f"host-{n}" for n in range(1, 24)])
    each = call("each", child, for_each=hosts, inputs={"n": "${{ item }}"}, retry={"max": 0}, needs="ask")
    flow = api.save_flow(approval(), each, concurrency={"limit": 1})
    first, second = api.start(flow), api.start(flow)
    page.goto(f"executions/{second.name}")
    expect(page.get_by_text(f"Next in the queue. Under way: {first.name}.")).to_be_visible()
    first.post("cancel")
    body_of(api.decide(second.approval()))
    expect(state_of(page, "Execution")).to_have_text("Failed")
    expect(page.get_by_role("link", name="each / host-22 / check")).to_be_visible()
    expect(region(page, "End of the log of check")).to_have_text("No route.")

    button(page, "Items of each").click()
    button(page, "Later items").click()
    button(page, "Steps of item 22").click()
    expect(timeline_row(page, "check: Failed")).to_be_visible()

    timeline_row(page, "each: Failed").click()
    items = region(page, "Items")
    expect(items.get_by_role("listitem")).to_have_count(1)
    row(items, "host-22").click()
    items.get_by_role("link", name=f"Open {child}-").click()
    expect(page.get_by_text(f"Child of {second.name}")).to_be_visible()
