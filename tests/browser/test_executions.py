"""Starting, watching and steering an execution."""

import re

from playwright.sync_api import expect

from tests.browser.chromium import DESKTOP, button, node, open_tab, region, state_of, timeline_row
from tests.support.flow_builders import SLOW_TO_STOP, call, event, script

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

    open_tab(page, "Graph")
    node(page, "talk: Running").click()
    log = page.get_by_role("log")
    expect(log.get_by_text("to south")).to_have_css("color", "rgb(95, 211, 141)")
    place = node(page, "release: Pending").bounding_box()

    api.post(f"/flow-executions/{re.search('executions/([^/]+)', page.url)[1]}/events/go", content='{"build": "7"}')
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


def test_a_failed_step_is_retried_with_feedback_and_keeps_its_first_log(api, page):
    execution = api.launch(script("flaky", 'echo "try ${SAYSO_FEEDBACK:-1}"; [ "$SAYSO_ATTEMPT" = 2 ]'))
    page.goto(f"executions/{execution.name}")
    page.get_by_role("link", name="Step 'flaky' failed.").click()
    expect(page.get_by_text("Step 'flaky' failed.")).to_have_count(0)
    button(page, "Retry").click()
    page.get_by_label("Feedback (optional)").fill("harder")
    button(page, "Retry the step").click()

    expect(page.get_by_role("log")).to_have_text("try harder")
    expect(region(page, "Feedback that it was given")).to_contain_text("harder")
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


def test_a_huge_log_and_a_huge_line_are_read_only_at_their_ends(api, page):
    flood = "echo first; head -c 90000000 < <(yes noise); head -c 10000000 /dev/zero | tr '\\0' x; printf '\\nlast\\n'"
    execution = api.launch(script("flood", flood), script("line", "head -c 10000000 /dev/zero | tr '\\0' x"))
    assert execution.outcome() == "Succeeded"
    sizes = []
    page.on("response", lambda got: "/logs" in got.url and sizes.append(int(got.headers["content-length"])))
    log = page.get_by_role("log")

    page.goto(f"executions/{execution.name}?step=flood")
    expect(log.get_by_text("last")).to_be_in_viewport()
    expect(region(page, "Log")).to_contain_text("only the end of a long log")
    button(page, "Show the start").click()
    expect(log.get_by_text("first")).to_be_in_viewport()
    assert log.locator("[data-index]").count() < 200

    timeline_row(page, "line: Succeeded").click()
    expect(log).to_contain_text("the download has the rest of this line")
    assert max(sizes) <= 1024 * 1024


def test_a_search_covers_the_whole_log_which_can_fill_the_window(api, page):
    lines = "seq -f 'entry %g of a long and rather dull report, which goes on for a good while yet' 60000"
    execution = api.launch(script("talk", f"{lines}; printf 'x%.0s' $(seq 9000); echo needle"))
    assert execution.outcome() == "Succeeded"
    page.goto(f"executions/{execution.name}?step=talk")
    search, found = page.get_by_label("Search the log"), page.get_by_role("log").locator("[data-found]")

    def expect_match(position, line):
        expect(page.locator("output")).to_have_text(position)
        expect(found).to_have_attribute("data-number", str(line))
        expect(found).to_contain_text(f"entry {line} of")
        expect(found).to_be_in_viewport()

    search.fill("ENTRY 30001 ")
    expect_match("1 of 1", 30001)
    button(page, "Show the end").click()
    expect(page.get_by_role("log").get_by_text("the rest of this line")).to_be_in_viewport()
    search.press("Enter")
    expect_match("1 of 1", 30001)
    search.fill("00 of")
    expect_match("1 of 600", 100)
    search.press("Shift+Enter")
    expect_match("600 of 600", 60000)
    search.fill("needle")
    expect(page.get_by_text("Far into line 60,001")).to_contain_text("xxneedle")
    search.fill("thimble")
    expect(page.locator("output")).to_have_text("No match")

    button(page, "Fill the window").click()
    assert page.get_by_role("dialog", name="Log").bounding_box() == {"x": 0, "y": 0, **DESKTOP}
    page.keyboard.press("Escape")
    expect(region(page, "Log")).to_be_visible()
    assert page.url.endswith("?step=talk")
    expect(search).to_have_value("thimble")


def test_a_cancelled_step_is_stopping_until_its_program_exits_and_its_last_lines_arrive(api, page, server):
    execution = api.launch(script("slow", SLOW_TO_STOP, {"grace_seconds": 120}))
    page.goto(f"executions/{execution.name}?step=slow")
    expect(page.get_by_role("log")).to_have_text("began")
    button(page, "Cancel").click()
    button(page, "Cancel the execution").click()
    expect(state_of(page, "Step")).to_have_text("Stopping")
    expect(state_of(page, "Execution")).to_have_text("Stopping")
    expect(page.get_by_text("Stopped")).to_have_count(0)

    (server.flow_folder(execution) / "go").touch()
    expect(page.get_by_role("log")).to_contain_text("tidied")
    expect(state_of(page, "Step")).to_have_text("Cancelled")
    expect(state_of(page, "Execution")).to_have_text("Cancelled")


def test_files_are_browsed_and_shown_as_text_a_part_at_a_time(api, page):
    write = "mkdir 'a #1'; cd 'a #1'; echo '<h1>Hi</h1>' > page.html; seq 100000 > long; head -c 9 /dev/zero > blob"
    execution = api.launch(event(), script("write", write, needs=["wait"]))
    page.goto(f"executions/{execution.name}/files")
    expect(page.get_by_text("This folder is empty")).to_be_visible()
    execution.post("events/go")
    preview = page.get_by_role("figure")

    page.get_by_role("link", name="a #1").click()
    page.get_by_role("link", name="page.html").click()
    page.reload()
    expect(preview).to_contain_text("<h1>Hi</h1>")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download page.html").click()
    assert download.value.path().read_text() == "<h1>Hi</h1>\n"

    page.get_by_role("link", name="blob").click()
    expect(preview).to_contain_text("not text")
    page.get_by_role("link", name="long").click()
    expect(preview).to_contain_text("the first 131 kB of 589 kB")
    button(page, "Show more").click()
    expect(preview).to_contain_text("the first 262 kB of 589 kB")
    assert preview.locator("pre").text_content() == execution.file("a %231/long")[: 256 * 1024]


def test_the_history_is_live_and_paged_and_names_who_caused_a_change(api, page):
    waits = [event(f"wait-{n}") for n in range(55)]
    execution = api.launch(*waits)
    page.goto(f"executions/{execution.name}/history")
    history = page.get_by_role("list", name="History")
    expect(history).to_contain_text("The execution began to wait")

    execution.post("cancel")
    expect(history.get_by_role("listitem").first).to_contain_text(re.compile("^editor.*The execution was cancelled"))
    expect(history.get_by_role("link", name="wait-0", exact=True)).to_have_count(1)
    button(page, "Show more").click()
    expect(history.get_by_role("link", name="wait-0", exact=True)).to_have_count(2)


def test_an_admin_deletes_an_execution_whose_files_a_viewer_may_not_see(team, page_of, expected_errors):
    expected_errors.append("status of 404")
    execution = team.client(team.owner).launch(script("only"))
    viewer, admin = page_of(team.join("viewer")), page_of(team.owner)
    viewer.goto(f"executions/{execution.name}/files")
    expect(viewer.get_by_text("Files are for editors")).to_be_visible()
    expect(button(viewer, "Delete")).to_be_disabled()

    admin.goto(f"executions/{execution.name}")
    button(admin, "Delete").click()
    button(admin, "Delete the execution").click()
    expect(admin.get_by_text("Nothing has run yet")).to_be_visible()
    expect(viewer.get_by_text(f"There is no execution '{execution.name}'")).to_be_visible()
