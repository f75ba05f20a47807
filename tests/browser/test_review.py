"""Three people take one change from an invitation to its release, each watching the others."""

from playwright.sync_api import expect

from tests.browser.chromium import PHONE, button, region, row, state_of, timeline_row
from tests.support.flow_builders import approval, script
from tests.support.server import PASSWORD, unique

STEPS = [
    script("draft", 'echo "${SAYSO_FEEDBACK:-Ten servers}" > plan.txt'),
    approval(
        "review",
        needs=["draft"],
        target="Order these?",
        files=["plan.txt"],
        fields=[{"name": "budget", "required": True}],
        quorum=2,
        self_approval=False,
        restart_from="draft",
    ),
    script("order", 'echo "$(cat plan.txt) for ${{ steps.review.outputs.budget }}"', needs=["review"]),
]


def invite(admin, newcomer, name):
    button(admin, "Invite").click()
    admin.get_by_role("radio", name="Editor").check()
    button(admin, "Create link").click()
    newcomer.goto(admin.get_by_label("Invitation link").input_value())
    button(admin, "Done").click()

    newcomer.get_by_label("Username").fill(name)
    newcomer.get_by_label("Password", exact=True).fill(PASSWORD)
    newcomer.keyboard.press("Enter")
    expect(newcomer.get_by_text("Nothing waits for you")).to_be_visible()
    expect(row(admin, name)).to_contain_text("Editor")


def test_invite_request_changes_second_round_and_quorum(team, page_of):
    starter, first, second = page_of(team.owner), page_of(None), page_of(None, viewport=PHONE)
    first_name, second_name = unique("first"), unique("second")
    starter.goto("settings/members")
    invite(starter, first, first_name)
    invite(starter, second, second_name)

    execution = team.client(team.owner).launch(*STEPS)
    starter.goto(f"executions/{execution.name}?step=review")
    expect(button(starter, "Approve")).to_be_disabled()
    expect(button(starter, "Request changes")).to_be_disabled()
    loads = []
    for page in (starter, first, second):
        page.on("load", loads.append)

    # The first round: one approves, and the other sends the work back.
    second.get_by_role("link", name="Order these?").click()
    expect(first.get_by_role("figure", name="plan.txt")).to_contain_text("Ten servers")
    first.get_by_label("budget").fill("9000")
    button(first, "Approve").click()
    for page in (starter, first, second):
        expect(page.get_by_role("status", name="Quorum")).to_have_text("1 of 2 approvals")

    button(second, "Fill in the form and decide").click()
    button(second, "Request changes").click()
    expect(second.get_by_text("Say what should change")).to_be_visible()
    second.keyboard.type("Four servers")
    button(second, "Request changes").click()
    for page in (starter, first, second):
        expect(page.get_by_text(f"Changes requested by {second_name} just now")).to_be_visible()
        expect(page.get_by_role("link", name="Read the new request")).to_be_visible()
        expect(button(page, "Approve")).to_be_hidden()
    expect(region(starter, "Timeline")).to_contain_text("Round 2")

    # The second round starts with no votes, and shows what the comment brought about.
    button(starter, "Attempt 2: Waiting").click()
    for page in (first, second):
        page.get_by_role("link", name="Read the new request").click()
        expect(page.get_by_role("status", name="Quorum")).to_have_text("0 of 2 approvals")
        changes = region(page, "What changed since the last round")
        expect(changes).to_contain_text(f"{second_name} requested changes")
        expect(changes.get_by_role("insertion")).to_have_text("Four servers")

    button(second, "Fill in the form and decide").click()
    second.get_by_label("budget").fill("4000")
    button(second, "Approve").click()
    expect(starter.get_by_role("list", name="Votes").first).to_contain_text(f"{first_name} can still approve")
    expect(first.get_by_role("group", name="Form")).to_contain_text("4000")
    button(first, "Use these values").click()
    button(first, "Approve").click()

    for page in (starter, first, second):
        expect(page.get_by_text(f"Approved by {second_name} and {first_name} just now")).to_be_visible()
        expect(state_of(page, "Execution")).to_have_text("Succeeded")
    timeline_row(starter, "order: Succeeded").click()
    expect(starter.get_by_role("log")).to_have_text("Four servers for 4000")
    assert loads == []
