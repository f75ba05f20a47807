"""Reading and deciding requests."""

import re

from playwright.sync_api import expect

from tests.browser.chromium import PHONE, button, state_of
from tests.flow_builders import approval, script
from tests.server import unique


def test_denying_shows_the_evidence_first_and_keeps_the_comment(api, page):
    execution = api.launch(
        script("measure", 'echo "coverage=61%" >> "$SAYSO_OUTPUTS"'),
        approval(needs=["measure"]),
        script("ship", needs=["ask"]),
    )
    page.goto(f"inbox/{execution.approval()['name']}")
    expect(page.get_by_role("region", name="What came before")).to_contain_text("61%")
    expect(page.get_by_role("region", name="What follows if you approve")).to_contain_text("ship")

    page.get_by_label("Comment").fill("Just keep testing.")
    button(page, "Deny").click()

    expect(page.get_by_role("status").filter(has_text="Denied by editor")).to_contain_text("Just keep testing.")
    expect(state_of(page, "Execution")).to_have_text("Failed")
    assert execution.states()["ship"] == "Cancelled"


def test_a_second_click_decides_nothing_and_j_moves_on(api, page):
    # The nearest deadlines put these two at the top.
    first, second = (api.launch(approval(target=unique("question"), wait_seconds=wait)) for wait in (600, 900))
    questions = [first.approval()["target"], second.approval()["target"]]
    page.goto("inbox")
    request = page.get_by_role("article", name="Request")
    expect(request).to_contain_text(questions[0])

    box = button(page, "Approve").bounding_box()
    pointer = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.dblclick(*pointer)
    expect(state_of(page, "Execution")).to_have_text("Succeeded")
    page.mouse.click(*pointer)

    expect(page.get_by_role("list", name="Requests").get_by_role("link").first).to_contain_text(questions[0])
    page.keyboard.press("j")
    expect(request).to_contain_text(questions[1])
    expect(state_of(page, "Request")).to_have_text("Waiting")
    assert second.states() == {"ask": "Waiting"}


def test_on_a_phone_a_request_opens_from_the_list_and_updates_in_place(api, open_page, server, editor_cookies):
    request = api.launch(approval(target=unique("question"))).approval()
    page = open_page(server, storage_state=editor_cookies, viewport=PHONE)
    page.goto("inbox")
    page.get_by_role("link", name=re.compile(request["target"])).click()
    expect(button(page, "Approve")).to_be_in_viewport()
    expect(page.get_by_role("list", name="Requests")).to_be_hidden()

    api.decide(request)

    expect(state_of(page, "Request")).to_have_text("Approved")
    expect(button(page, "Approve")).to_be_hidden()
