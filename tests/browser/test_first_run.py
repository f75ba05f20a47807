"""What a newcomer does in the first minute."""

import gzip
import re

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, state_of
from tests.support.client import body_of
from tests.support.flow_builders import agent, approval
from tests.support.model_server import Reply
from tests.support.server import PASSWORD, Server, unique


def test_the_printed_link_leads_to_an_example_that_finishes_once_approved(open_page, tmp_path):
    with Server(tmp_path, "--examples") as server:
        page = open_page(server)
        loads = []
        page.on("load", loads.append)

        page.goto(server.password_link)
        expect(page.get_by_label("Username")).to_have_value("admin")
        page.get_by_label("New password").fill(PASSWORD)
        page.keyboard.press("Enter")

        expect(state_of(page, "Request")).to_have_text("Waiting")
        expect(page).to_have_title(re.compile(r"^\(1\) Inbox"))
        button(page, "Approve").click()

        expect(page.get_by_text("Approved by admin just now")).to_be_visible()
        expect(state_of(page, "Execution")).to_have_text("Succeeded")
        expect(page).to_have_title(re.compile("^Inbox"))
        assert len(loads) == 1
        page.close()


@pytest.mark.parametrize("landing", ["request", "ask", "flows"])
def test_the_first_load_is_under_300_kb_with_its_fonts(api, page, landing):
    text = unique("shown")
    # An input is shown in the second font.
    request = api.launch(approval(), description=text, inputs=[{"name": "note", "default": text}]).approval()
    if landing == "ask":
        request = body_of(api.post("/approvals", json={"target": "May it run?", "details": {"command": text}}))
    address = "flows" if landing == "flows" else f"inbox/{request['name']}"
    assert 100_000 < bytes_until(page, address, text) < 300_000


def test_the_first_load_of_a_tool_call_is_under_300_kb_too(team, page_of, model):
    admin = team.client(team.owner)
    model.script(Reply("I will read `notes` first.", calls=[("list_files", {"path": "notes"})]))
    reader = admin.save_model_agent(admin.add_provider(model), approve_tools=["list_files"])
    request = admin.launch(agent("read", reader)).approval()
    assert 100_000 < bytes_until(page_of(team.owner), f"inbox/{request['name']}", "I will read `notes`") < 300_000


def bytes_until(page, address, text):
    """The gzipped size of the files that are loaded until the page shows `text`."""
    responses = []
    page.on("response", lambda response: responses.append(response))
    page.goto(address)
    expect(page.get_by_role("main").get_by_text(text).last).to_be_visible()
    page.evaluate("document.fonts.ready")

    return sum(len(gzip.compress(response.body())) for response in responses if "/api/" not in response.url)
