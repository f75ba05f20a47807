"""Model agents: their settings, their page, their transcripts and their tool calls."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import PHONE, button, choose, dialog, region, row, source_editor, state_of
from tests.support import mcp_server
from tests.support.client import body_of
from tests.support.flow_builders import agent
from tests.support.model_server import KEY, Reply, calls


@pytest.fixture
def admin(team):
    return team.client(team.owner)


def call_card(page, name):
    return page.get_by_role("group", name=name)


def test_a_provider_is_added_tested_and_edited_without_its_key_coming_back(team, page_of, admin, model):
    page = page_of(team.owner)
    page.goto("new-agent")
    page.get_by_role("link", name="Add a provider").click()
    button(page, "New provider").click()
    page.get_by_role("radio", name="Chat Completions").check()
    page.get_by_label("Base URL").fill(f"{model.url}/v1")
    page.get_by_label("API key").fill(KEY)
    button(page, "Save").click()
    expect(dialog(page)).to_be_hidden()

    choose(page, "local", "Edit")
    expect(page.get_by_label("API key")).to_have_value("")
    button(page, "Add a price").click()
    for column, typed in {"Model": "small", "Input": "0.5", "Output": "2"}.items():
        page.get_by_label(f"{column} of price 1").fill(typed)
    button(page, "Save").click()
    expect(dialog(page)).to_be_hidden()

    # The server lists its models only for the right key.
    button(page, "Test").click()
    expect(row(page, "local")).to_contain_text("offers large and small")
    assert body_of(admin.get("/providers"))["items"][0]["prices"] == {"small": {"input": 0.5, "output": 2}}
    page.goto("settings/audit")
    expect(row(page, "saved the provider")).to_have_count(2)


def test_an_mcp_server_shows_its_tools_and_keeps_its_headers(team, page_of, admin):
    page = page_of(team.owner, viewport=PHONE)
    with mcp_server.over_http() as (url, _):
        page.goto("settings/mcp-servers")
        button(page, "New server").click()
        page.get_by_label("Name").fill("tracker")
        page.get_by_label("URL").fill(url)
        button(page, "Add a header").click()
        page.get_by_label("Name of header 1").fill("Authorization")
        page.get_by_label("Value of header 1").fill("Bearer of-the-tests")
        button(page, "Save").click()
        expect(dialog(page)).to_be_hidden()

        choose(page, "tracker", "Edit")
        page.get_by_label("Description").fill("Our tickets")
        button(page, "Save").click()
        expect(dialog(page)).to_be_hidden()
        button(page, "Test").click()
        expect(page.get_by_text("tracker/close_ticket")).to_be_visible()

    [saved] = body_of(admin.get("/mcp-servers"))["items"]
    assert (saved["description"], saved["header_names"]) == ("Our tickets", ["Authorization"])


def test_the_calls_of_one_reply_are_decided_one_by_one(team, page_of, admin, model):
    writes = [("write_file", {"path": path, "content": "safe\u202etext"}) for path in ("kept.txt", "refused.txt")]
    model.script(Reply("Two files to write.", calls=writes), "All **done**. <img src=x>")
    writer = admin.save_model_agent(admin.add_provider(model), approve_tools=["write_file"])
    started = admin.launch(agent("write", writer, "Write the notes."))
    page = page_of(team.owner)

    page.goto("inbox")
    page.get_by_role("link", name="refused.txt").click()
    expect(region(page, "Arguments").first).to_contain_text("refused.txt")
    expect(region(page, "Arguments").first).to_contain_text("safeU+202Etext")
    expect(region(page, "The conversation so far")).to_contain_text("Two files to write.")
    expect(call_card(page, "Call 2")).to_contain_text("This request")
    expect(region(call_card(page, "Call 1"), "Arguments")).to_be_hidden()
    page.get_by_label("Comment").fill("One is enough.")
    button(page, "Deny").click()
    expect(state_of(page, "Request")).to_have_text("Denied")

    page.get_by_role("link", name="Execution", exact=True).click()
    button(call_card(page, "Call 1"), "Approve").click()
    expect(page.get_by_role("list", name="Transcript")).to_contain_text("All done. <img src=x>")
    expect(call_card(page, "Call 1")).to_contain_text(f"Approved by {admin.name}")
    expect(region(call_card(page, "Call 2"), "Result")).to_contain_text("One is enough.")
    expect(page.get_by_role("complementary", name="Step")).to_contain_text("Tokens200 in, 40 outCost$0.006")

    page.get_by_role("link", name="Receipt").click()
    expect(page.get_by_text("Sealed.")).to_be_visible()
    receipt = body_of(admin.get(f"/receipts/{started.ended()['receipts'][0]['run']}"))
    expect(region(page, "Digests")).to_contain_text(receipt["digest"])
    assert [call["state"] for call in receipt["tool_calls"]] == ["Succeeded", "Denied"]

    page.goto("executions")
    expect(page.get_by_role("cell", name="$0.006")).to_be_visible()
    page.goto(f"flows/{started.read()['spec']['flow']}")
    expect(page.get_by_text("$0.006 in 30 days")).to_be_visible()


def test_an_agent_is_made_in_the_form_and_tried_before_it_is_saved(team, page_of, admin, model):
    provider = admin.add_provider(model)
    model.script(calls("list_files", path="."), "The drive is empty.")
    page = page_of(team.owner)
    page.goto("new-agent")
    page.get_by_role("link", name="Model agent").click()
    expect(page.get_by_label("Model", exact=True).first).to_have_value(f"{provider}/small")
    page.get_by_role("combobox", name="Tools to approve").click()
    page.get_by_role("option", name="list_files").click()
    page.keyboard.press("Escape")
    page.get_by_label("Instructions", exact=True).fill("Count the files.")

    page.get_by_label("Prompt").fill("What is there?")
    page.keyboard.press("Control+Enter")
    button(call_card(page, "Call 1"), "Approve").click()
    expect(page.get_by_text("The drive is empty.")).to_be_visible()
    assert "Count the files." in model.requests[0].text

    page.get_by_role("link", name="YAML").click()
    expect(source_editor(page)).to_contain_text(re.compile(r"approve_tools:.*list_files"))
    expect(state_of(page, "Trial")).to_have_text("Succeeded")
    assert body_of(admin.get("/agents"))["items"] == []
