"""What a role may not do, and what a flow's text may not do."""

import re

from playwright.sync_api import expect

from tests.browser.chromium import button, sign_in, source_editor
from tests.support.client import body_of
from tests.support.flow_builders import agent, approval, script
from tests.support.server import unique

MARKUP = "<img src=/planted onerror=console.error(1)>"
ANSWER = f"**Bold** {MARKUP} ![chart](/planted) [click](javascript:console.error(1))"


def test_a_viewer_is_told_why_controls_are_disabled(api, server, open_page, expected_errors):
    viewer = server.add_user("viewer")
    execution = api.launch(approval())
    flow = execution.approval()["flow"]
    page = open_page(server)
    page.goto(f"executions/{execution.name}?step=ask")
    sign_in(page, viewer)

    for name in ("Approve", "Deny", "Cancel", "Run again"):
        expect(button(page, name)).to_be_disabled()
    button(page, "Run again").focus()
    page.keyboard.press("Shift+Tab")
    expect(page.get_by_role("tooltip").filter(has_text="cancel executions")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()

    page.goto(f"flows/{flow}/yaml")
    source_editor(page).press_sequentially("zzz")
    expect(source_editor(page)).not_to_contain_text("zzz")
    expect(button(page, "Save")).to_be_disabled()

    expected_errors.extend(["WebSocket", "status of 404"])
    with server.client() as admin:
        body_of(admin.delete(f"/members/{viewer}"))
    expect(page.get_by_text("You are not a member of a workspace named default.")).to_be_visible()


def test_markup_from_flows_logs_and_agents_stays_text(api, page):
    execution = api.launch(
        script("print", 'echo "$TEXT"; echo "text=$TEXT" >> "$SAYSO_OUTPUTS"', {"env": {"TEXT": MARKUP}}),
        agent("reply", api.save_agent(unique("echo"), "cat"), ANSWER),
        approval(target=MARKUP, needs=["print", "reply"]),
        description=MARKUP,
    )
    request = execution.approval()
    planted = page.locator("main img, a[href^=javascript]")

    page.goto(f"inbox/{request['name']}")
    expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
    expect(page.get_by_text(f"Bold {MARKUP} [image: chart] click")).to_be_visible()
    expect(planted).to_have_count(0)

    page.get_by_role("link", name="print", exact=True).click()
    expect(page.get_by_role("log")).to_have_text(MARKUP)
    expect(page.get_by_role("region", name="Outputs")).to_contain_text(MARKUP)
    expect(planted).to_have_count(0)

    page.get_by_role("link", name="Flows").click()
    expect(page.get_by_role("listitem").filter(has_text=request["flow"])).to_contain_text(MARKUP)
    expect(planted).to_have_count(0)


def test_a_version_that_is_read_before_vouching_hides_no_character(api, page):
    name = api.save_flow(script("ship", "echo safe"))
    source = body_of(api.get(f"/flows/{name}"))["source"]
    body_of(api.post("/flows", json={"source": source.replace("safe", "safe\u202etext")}))
    page.goto(f"flows/{name}/versions")
    expect(page.locator("ins")).to_contain_text("safeU+202Etext")


def test_signing_out_leads_back_to_the_form(server, open_page, expected_errors):
    expected_errors.extend(["WebSocket", "status of 401"])
    page = open_page(server)
    page.goto("flows")
    sign_in(page, "editor")
    button(page, "Account: editor").click()
    page.get_by_role("menuitem", name="Sign out").click()
    expect(page).to_have_url(re.compile("/sign-in$"))

    page.goto("flows")
    expect(page.get_by_role("heading", name="Sign in to Sayso")).to_be_visible()
