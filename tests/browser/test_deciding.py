"""Working through requests: moving on, keeping what was typed, quorums, phones and tool calls."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import DESKTOP, PHONE, button, region, row, state_of, timeline_row
from tests.support.client import body_of
from tests.support.flow_builders import agent, approval, event, script
from tests.support.model_server import calls

TICKET = {"name": "ticket", "required": True}
LONG_REPORT = r"""
{ seq -f '|column%g' 12 | tr -d '\n'; echo '|'; seq 12 | sed 's/.*/|-/' | tr -d '\n'; printf '|\n\n'
  seq -f '- line %g' 600; } > report.md
"""


@pytest.fixture
def admin(team):
    return team.client(team.owner)


def ask(admin, count, **fields):
    """Requests in the order of the inbox, which is that of their deadlines."""
    steps = (approval(target=f"Question {n}?", wait_seconds=600 * (n + 1), **fields) for n in range(count))
    return [admin.launch(step).approval() for step in steps]


def question(page):
    return page.get_by_role("article", name="Request").get_by_role("heading").first


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["j", "phone"])
def test_deciding_and_moving_on_visits_every_request_in_turn(team, admin, page_of, viewport):
    requests = ask(admin, 10)
    page = page_of(team.owner, viewport=viewport)
    page.goto(f"inbox/{requests[0]['name']}")
    onward = page.get_by_role("link", name="Next request")
    for n in range(10):
        expect(question(page)).to_have_text(f"Question {n}?")
        with page.expect_response(re.compile("mine=true")):
            button(page, "Approve").click()
        expect(state_of(page, "Request")).to_have_text("Approved")
        if viewport is DESKTOP:
            page.keyboard.press("j")
        elif n < 9:
            onward.click()
    expect(onward).to_be_hidden()
    assert body_of(admin.get("/inbox")) == {"waiting": 0}


def test_a_comment_and_a_form_outlast_moving_away_and_a_reload(team, admin, page_of):
    first, _ = ask(admin, 2, fields=[TICKET])
    page = page_of(team.owner)
    page.goto("inbox")
    comment, ticket = page.get_by_label("Comment"), page.get_by_label("ticket")
    ticket.fill("T-7")
    comment.fill("Checked twice.")

    def expect_kept():
        expect(ticket).to_have_value("T-7")
        expect(comment).to_have_value("Checked twice.")

    comment.blur()
    page.keyboard.press("j")
    expect(question(page)).to_have_text("Question 1?")
    expect(comment).to_have_value("")
    page.keyboard.press("k")
    expect_kept()
    page.reload()
    expect_kept()
    page.get_by_role("link", name="Execution", exact=True).click()
    expect(region(page, "Timeline")).to_be_visible()
    expect_kept()

    button(page, "Approve").click()
    expect(state_of(page, "Step")).to_have_text("Succeeded")
    [vote] = body_of(admin.get(f"/approvals/{first['name']}"))["votes"]
    assert (vote["comment"], vote["fields"]) == ("Checked twice.", {"ticket": "T-7"})
    assert page.evaluate("Object.keys(localStorage).filter(key => key.startsWith('sayso.draft'))") == []


def test_what_was_typed_passes_to_a_new_request_and_stays_when_another_decides(team, admin, page_of, expected_errors):
    expected_errors.append("status of 409")
    execution = admin.launch(script("write", "echo a > plan"), approval(needs="write", files=["plan"], fields=[TICKET]))
    page = page_of(team.owner)
    page.goto(f"inbox/{execution.approval()['name']}")
    page.get_by_label("ticket").fill("T-7")
    page.get_by_label("Comment").fill("Checked twice.")
    next(team.server.data.glob(f"workspaces/*/executions/{execution.name}/flow/plan")).write_text("b")
    button(page, "Approve").click()
    page.get_by_role("link", name="Read the new request").click()
    expect(page.get_by_label("ticket")).to_have_value("T-7")
    expect(page.get_by_label("Comment")).to_have_value("Checked twice.")

    body_of(team.client(team.join("editor")).decide(execution.approval(), "deny"))
    unsent = page.get_by_role("status").filter(has_text="was not sent")
    expect(unsent).to_contain_text(re.compile("Checked twice.*T-7"))
    button(page, "Discard it").click()
    expect(unsent).to_be_hidden()


def test_an_events_data_outlasts_a_look_at_another_step(api, page):
    execution = api.launch(script("a"), event(needs="a"))
    page.goto(f"executions/{execution.name}?step=wait")
    page.get_by_label("Data for the event go").fill('{"id": 7}')
    timeline_row(page, "a: Succeeded").click()
    timeline_row(page, "wait: Waiting").click()
    expect(page.get_by_label("Data for the event go")).to_have_value('{"id": 7}')


def test_blanks_do_not_fill_a_required_field(api, page):
    execution = api.launch(approval(fields=[TICKET]))
    page.goto(f"inbox/{execution.approval()['name']}")
    ticket = page.get_by_label("ticket")
    ticket.fill("  ")
    button(page, "Approve").click()
    expect(ticket).to_be_focused()
    expect(ticket).to_have_js_property("validationMessage", "Enter more than blanks.")
    ticket.fill("T-7")
    button(page, "Approve").click()
    assert execution.outcome() == "Succeeded"


def test_the_step_panel_shows_the_files_and_what_will_run_before_it_can_approve(api, page, expected_errors):
    expected_errors.append("/briefing")
    execution = api.launch(
        script("write", "echo ten hosts > plan.txt"),
        approval(needs="write", files=["plan.txt"]),
        script("apply", "echo resize", needs="ask"),
    )
    execution.approval()
    page.route("**/briefing", lambda route: route.abort())
    page.goto(f"executions/{execution.name}?step=ask")
    panel = page.get_by_role("complementary", name="Step")
    expect(panel).to_contain_text("The server cannot be reached.")
    expect(button(panel, "Approve")).to_be_disabled()

    page.unroute("**/briefing")
    page.reload()
    expect(panel.get_by_role("figure", name="plan.txt")).to_contain_text("ten hosts")
    expect(region(panel, "What runs if you approve")).to_contain_text("echo resize")
    button(panel, "Approve").click()
    assert execution.outcome() == "Succeeded"


def test_a_long_form_does_not_cover_the_files_in_the_step_panel(team, admin, page_of):
    fields = [{"name": f"field{n}"} for n in range(6)]
    execution = admin.launch(
        script("write", "echo ten hosts > plan"), approval(needs="write", files=["plan"], fields=fields)
    )
    execution.approval()
    page = page_of(team.owner, viewport={"width": 1280, "height": 680})
    page.goto(f"executions/{execution.name}?step=ask")
    file = page.get_by_role("figure", name="plan").get_by_text("ten hosts").bounding_box()
    opener = button(page, "Fill in the form and decide")
    assert file["y"] < opener.bounding_box()["y"]
    opener.click()
    page.get_by_label("field5").fill("last")
    button(page, "Approve").click()
    assert execution.outcome() == "Succeeded"


def test_a_vote_waits_under_decided_and_can_be_withdrawn(team, admin, page_of):
    first, second = team.join("editor"), team.join("editor")
    [request] = ask(admin, 1, quorum=2, fields=[TICKET])
    page = page_of(first)
    page.goto("inbox")
    page.get_by_label("ticket").fill("T-7")
    page.get_by_label("Comment").fill("Too soon?")
    button(page, "Approve").dblclick()
    expect(page.get_by_role("status", name="Quorum")).to_have_text("1 of 2 approvals")

    page.get_by_role("link", name="Decided").click()
    expect(page).to_have_url(re.compile(rf"{request['name']}\?view=decided"))
    listed = row(page.get_by_role("list", name="Requests"), "Question 0?")
    expect(listed).to_contain_text("1 of 2 · You approved")
    button(page, "Withdraw").press("Enter")
    expect(page.get_by_role("status", name="Quorum")).to_have_text("0 of 2 approvals")
    expect(page.get_by_role("group", name="Decision")).to_be_focused()
    expect(page.get_by_label("Comment")).to_have_value("Too soon?")
    expect(page.get_by_label("ticket")).to_have_value("T-7")

    body_of(team.client(second).decide(request, "deny"))
    page.reload()
    expect(listed).to_contain_text(f"Denied by {second.name}")
    expect(listed).not_to_contain_text(admin.name)


def test_the_focus_stays_at_the_decision_after_approving_by_keyboard(api, page):
    api.launch(approval()).approval()
    page.goto("inbox")
    expect(button(page, "Approve")).to_be_enabled()
    button(page, "Approve").press("Enter")
    expect(page.get_by_role("group", name="Decision")).to_contain_text("Approved")
    expect(page.get_by_role("group", name="Decision")).to_be_focused()


def test_a_barred_starter_can_only_deny(api, page):
    execution = api.launch(script("a"), approval(needs="a", restart_from="a", self_approval=False))
    page.goto(f"inbox/{execution.approval()['name']}")
    expect(button(page, "Request changes")).to_be_disabled()
    button(page, "Deny").click()
    assert execution.outcome() == "Failed"


@pytest.mark.parametrize("address", ["inbox/{name}", "executions/{execution}?step=ask"])
def test_on_a_phone_a_wide_table_says_so_and_the_form_is_a_tap_away(team, admin, page_of, address):
    execution = admin.launch(
        script("write", LONG_REPORT), approval(needs="write", files=["report.md"], fields=[TICKET])
    )
    page = page_of(team.owner, viewport=PHONE)
    page.goto(address.format_map(execution.approval()))
    expect(page.get_by_text("Scroll sideways for more columns")).to_be_visible()
    expect(page.get_by_text("line 600")).not_to_be_in_viewport()
    expect(button(page, "Fill in the form and decide")).to_be_in_viewport()
    button(page, "Fill in the form and decide").click()
    expect(page.get_by_label("ticket")).to_be_in_viewport()
    expect(button(page, "Approve")).to_be_in_viewport()
    page.get_by_label("ticket").fill("T-7")
    button(page, "Approve").click()
    assert execution.outcome() == "Succeeded"

    page.goto("executions")
    expect(page.get_by_role("cell").first).to_contain_text(f"Succeeded · {admin.name}")


def test_a_request_whose_execution_is_deleted_goes_from_the_screen(team, admin, page_of, expected_errors):
    expected_errors.append("status of 404")
    execution = admin.launch(approval())
    page = page_of(team.owner)
    page.goto(f"inbox/{execution.approval()['name']}")
    expect(button(page, "Approve")).to_be_enabled()
    execution.post("cancel")
    assert admin.delete(execution.path).is_success
    expect(page.get_by_role("article", name="Request")).to_contain_text("Not found")
    expect(button(page, "Approve")).to_be_hidden()


def test_a_tool_call_runs_only_once_it_is_approved_in_the_inbox(team, admin, page_of, model):
    model.script(calls("write_file", path="notes.txt", content="ship it"), "Written.")
    writer = admin.save_model_agent(admin.add_provider(model), approve_tools=["write_file"])
    execution = admin.launch(agent("write", writer, "Write the notes."))
    page = page_of(team.join("editor"), viewport=PHONE)
    page.goto("inbox")
    page.get_by_role("link", name=f"May {writer} call write_file?").click()
    expect(region(page, "Arguments").first).to_contain_text(re.compile("notes.txt.*ship it"))
    page.get_by_label("Comment").fill("Go on.")
    page.reload()
    folder = team.server.flow_folder(execution)
    assert (list(folder.rglob("notes.txt")), len(model.requests)) == ([], 1)

    button(page, "Approve").click()
    expect(page.get_by_role("list", name="Votes")).to_contain_text("Go on.")
    expect(page.get_by_role("list", name="Transcript")).to_contain_text("Written.")
    assert execution.outcome() == "Succeeded"
    assert [file.read_text() for file in folder.rglob("notes.txt")] == ["ship it"]
