"""An execution's timeline, and its words on why a step is where it is."""

import re

from playwright.sync_api import expect

from tests.browser.chromium import PHONE, button, region, row, sign_in, state_of, timeline_row
from tests.support.client import until
from tests.support.flow_builders import approval, call, event, script
from tests.support.server import Server


def bars(page, step, title=""):
    return row(region(page, "Timeline"), step).get_by_title(re.compile(rf"^Attempt .*{title}"))


def test_bars_grow_live_and_tell_the_phases_apart(api, page):
    execution = api.launch(
        script("quick"),
        script("flaky", '[ "$SAYSO_ATTEMPT" = 2 ]', retry={"max": 1, "backoff_seconds": 1}),
        approval(needs=["quick", "flaky"]),
        script("unwanted", when="1 > 2"),
        script("final", needs=["ask"]),
    )
    page.goto(f"executions/{execution.name}")
    waiting = bars(page, "ask", "Waiting for a person")
    width = waiting.bounding_box()["width"]
    until(lambda: waiting.bounding_box()["width"] > width, "the bar to grow")

    expect(bars(page, "flaky", "Backing off")).to_have_count(1)
    expect(bars(page, "flaky", "Running.*critical path")).to_have_count(2)
    expect(bars(page, "quick", "critical path")).to_have_count(0)
    expect(page.get_by_role("list", name="Legend")).to_contain_text(re.compile("Ran.*Compressed wait"))
    expect(row(page, "unwanted")).to_contain_text("Its condition does not hold")

    bars(page, "flaky", "Running.*Failed").click()
    expect(button(page, "Attempt 1: Failed")).to_have_attribute("aria-pressed", "true")
    timeline_row(page, "final: Pending").press("Enter")
    region(page, "It waits for").get_by_role("link", name="ask").click()
    button(page, "Approve").click()
    expect(timeline_row(page, "final: Succeeded")).to_be_visible()


def test_a_child_unfolds_and_is_live_on_a_phone(api, open_page, server, editor_cookies):
    parent = api.launch(call("outer", api.save_flow(event("deep"))))
    page = open_page(server, storage_state=editor_cookies, viewport=PHONE)
    page.goto(f"executions/{parent.name}")
    button(page, "Steps of outer").click()
    expect(timeline_row(page, "deep: Waiting")).to_be_visible()

    child = parent.child("outer")
    child.post("events/go")
    timeline_row(page, "deep: Succeeded").click()
    expect(page.get_by_role("heading", name=child.name)).to_be_visible()
    expect(state_of(page, "Step")).to_be_in_viewport()


def test_a_queued_step_says_so_and_catches_up_after_a_restart(open_page, tmp_path, expected_errors):
    expected_errors.append("WebSocket|net::ERR_")
    with Server(tmp_path, SAYSO_SLOTS="1") as server, server.client(server.add_user("editor")) as api:
        hog = api.launch(script("hog", "echo started; sleep 600"))
        until(lambda: hog.log("hog"), "the only slot to be taken")
        execution = api.launch(script("patient", "echo at last"))
        page = open_page(server)
        page.goto(f"executions/{execution.name}?step=patient")
        sign_in(page, api.name)
        expect(page.get_by_text("Queued. Waiting for a free slot. This workspace is using 1.")).to_be_visible()
        expect(timeline_row(page, "patient: Queued")).to_be_visible()

        page.context.set_offline(True)
        server.stop()
        server.start()
        assert execution.outcome() == "Succeeded"
        page.context.set_offline(False)

        expect(timeline_row(page, "patient: Succeeded")).to_be_visible()
        expect(page.get_by_role("log")).to_have_text("at last")
        page.close()


def test_the_items_of_a_program_unfold(api, page):
    execution = api.launch(script("each", for_each='["eu", "us"]'))
    page.goto(f"executions/{execution.name}")
    button(page, "Items of each").click()
    expect(timeline_row(page, "Item 2: Succeeded")).to_have_text("us")
