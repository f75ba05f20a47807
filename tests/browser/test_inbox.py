"""Reading and deciding requests."""

import re

from playwright.sync_api import expect

from tests.browser.chromium import PHONE, button, region, state_of
from tests.support.client import body_of
from tests.support.flow_builders import agent, approval, call, event, script
from tests.support.server import unique

PIXEL = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
WRITE_FILES = rf"""
printf -- '--- a\n+++ a\n@@ -1 +1 @@\n-slow\n+fast\n' > change.diff
echo '**Bold** [link](/elsewhere) &#x202E;' > notes.md
echo {PIXEL} | base64 -d > chart.gif
head -c 10000000 /dev/zero | tr '\0' x > line.txt
head -c 9 /dev/zero > blob
"""
REGION = {"name": "region", "required": True, "choices": ["north", "south"]}


def test_denying_shows_the_evidence_first_and_keeps_the_comment(api, page):
    execution = api.launch(
        script("measure", 'echo "coverage=61%" >> "$SAYSO_OUTPUTS"'),
        approval(needs=["measure"]),
        script("ship", needs=["ask"]),
    )
    page.goto(f"inbox/{execution.approval()['name']}")
    expect(page.get_by_role("region", name="What came before")).to_contain_text("61%")
    expect(page.get_by_role("region", name="What runs if you approve")).to_contain_text("ship")

    page.get_by_label("Comment").fill("Just keep testing.")
    button(page, "Deny").click()

    expect(page.get_by_role("status").filter(has_text="Denied by editor")).to_be_visible()
    expect(page.get_by_role("list", name="Votes")).to_contain_text("Just keep testing.")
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


def test_each_kind_of_file_is_shown_in_its_own_way(api, page):
    files = ["change.diff", "notes.md", "chart.gif", "line.txt", "blob"]
    request = api.launch(script("write", WRITE_FILES), approval(needs=["write"], files=files)).approval()
    page.goto(f"inbox/{request['name']}")
    diff, notes, chart, line, blob = (page.get_by_role("figure", name=name) for name in files)

    expect(diff.get_by_role("deletion")).to_have_text("slow")
    expect(diff.get_by_role("insertion")).to_have_text("fast")
    expect(notes.get_by_text("Bold", exact=True)).to_be_visible()
    expect(notes.get_by_role("mark")).to_have_text("U+202E")
    button(notes, "Show the source").click()
    expect(notes).to_contain_text("[link](/elsewhere)")
    expect(chart.locator("img")).to_have_js_property("naturalWidth", 1)
    expect(line).to_contain_text("the first 131 kB of 10 MB")
    with page.expect_download() as download:
        blob.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes() == bytes(9)


def test_a_plain_answer_does_not_fetch_the_markdown_parser(api, page):
    reply = agent("reply", api.save_agent(unique("echo"), "cat"), "All is well.")
    request = api.launch(reply, approval(needs=["reply"])).approval()
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(f"inbox/{request['name']}")
    expect(region(page, "What came before")).to_contain_text("All is well.")
    assert [url for url in fetched if "Markdown" in url] == []


def test_what_runs_is_filled_in_and_nothing_in_it_is_invisible(team, page_of):
    api = team.client(team.owner)
    body_of(api.put("/secrets/KEY", json={"value": "never shown"}))
    command = ["echo", "two words", "${{ inputs.file }}", "${{ steps.ask.outputs.comment }}"]
    ship = {"id": "ship", "kind": "run", "template": {"command": command, "env": {"KEY": "${{ secrets.KEY }}"}}}
    inner = api.save_flow(
        approval(target="Ship ${{ inputs.file }}?"),
        ship | {"needs": ["ask"], "retry": {"max": 2}},
        script("never", needs=["ask"], when="inputs.file == 'other'"),
        inputs=[{"name": "file", "default": "a\u202etxt.exe"}],
    )
    request = api.launch(call("inner", inner), script("tidy", needs=["inner"])).child("inner").approval()
    page = page_of(team.owner)
    page.goto(f"inbox/{request['name']}")

    expect(page.get_by_role("heading", name="Ship a")).to_have_text("Ship aU+202Etxt.exe?")
    plan = region(page, "What runs if you approve")
    ship, never, _ = (plan.get_by_role("group").nth(n) for n in range(3))
    words = ship.get_by_role("definition").first.locator("code")
    expect(words).to_have_text(["echo", "two words", "aU+202Etxt.exe", "steps.ask.outputs.comment"])
    expect(ship.get_by_title("not known yet")).to_have_text("steps.ask.outputs.comment")
    expect(ship.get_by_title("secret")).to_have_text("secrets.KEY")
    expect(ship).to_contain_text("Up to 3 attempts")
    expect(never).to_contain_text("Will be skipped")
    expect(plan).to_contain_text(re.compile("in the calling flow.*tidy"))


def test_a_changed_file_decides_nothing_and_the_new_request_is_offered(api, page, expected_errors):
    expected_errors.append("status of 409")
    execution = api.launch(
        script("write", "echo honest > plan.txt"),
        approval(needs=["write"], files=["plan.txt"]),
        event(),
        script("tamper", "echo altered > plan.txt", needs=["wait"]),
    )
    execution.approval()
    page.goto(f"executions/{execution.name}?step=ask")
    execution.post("events/go")
    expect(button(page, "tamper: Succeeded")).to_be_visible()

    button(page, "Approve").click()
    expect(page.get_by_role("alert")).to_contain_text("'plan.txt' changed")
    offer = page.get_by_role("link", name="Read the new request")
    expect(offer).to_be_visible()
    expect(button(page, "Approve")).to_be_hidden()

    offer.click()
    expect(region(page, "What changed since the last round").get_by_role("insertion")).to_have_text("altered")
    button(page, "Approve").click()
    assert execution.outcome() == "Succeeded"


def test_another_approvers_values_are_never_taken_over_unseen_and_lapse_with_them(team, page_of):
    api, other = team.client(team.owner), team.join("editor")
    request = api.launch(approval(quorum=2, fields=[REGION])).approval()
    page = page_of(team.owner)
    page.goto(f"inbox/{request['name']}")
    page.get_by_label("region").select_option("north")

    body_of(team.client(other).decide(request, fields={"region": "south"}))
    expect(page.get_by_role("group", name="Form")).to_contain_text("south")
    expect(button(page, "Approve")).to_be_disabled()
    button(page, "Use these values").click()
    expect(button(page, "Approve")).to_be_enabled()

    body_of(api.delete(f"/members/{other.name}"))
    expect(page.get_by_role("list", name="Votes")).to_contain_text(re.compile("has lapsed.*too few to approve"))
    expect(page.get_by_role("status", name="Quorum")).to_have_text("0 of 2 approvals")
    expect(page.get_by_label("region")).to_have_value("south")


def test_a_full_inbox_counts_as_99_plus(page):
    page.route("**/api/**/inbox", lambda route: route.fulfill(json={"waiting": 100}))
    page.goto("flows")
    expect(page).to_have_title(re.compile(r"^\(99\+\) Flows"))
