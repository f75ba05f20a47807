"""Drafts, saving, versions and files."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.chromium import button, dialog, node, pick, region, sign_in, source_editor
from tests.browser.editing import SavedFlow, append, confirm, field, save_as, tab
from tests.support.client import body_of
from tests.support.server import unique

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_a_draft_outlasts_a_reload_and_a_conflict_loses_neither_side(page, flow, expected_errors):
    expected_errors.append("status of 409")
    page.goto(f"{flow.path}/yaml")
    append(page, "# mine\n")
    page.reload()
    expect(source_editor(page)).to_contain_text("# mine")
    page.keyboard.press("Control+s")
    expect(page.get_by_role("region", name="Your changes").get_by_role("insertion")).to_have_text("# mine")

    theirs = flow.first.replace("Compile", "Link") + "# theirs\n"
    # At the last moment, so that only the server can notice.
    page.route("**/flows", lambda route: flow.save(theirs) and route.continue_(), times=1)
    button(page, "Save as version 2").click()
    expect(page.get_by_role("region", name="Their changes")).to_contain_text("# theirs")
    expect(button(page, "Merge")).to_be_disabled()
    assert flow.stored() == theirs

    page.get_by_label("Keep both").check()
    button(page, "Merge").click()
    confirm(page, 3)
    assert flow.stored() == f"{theirs}# mine\n"
    # The drafts from before the merge lack their change.
    expect(button(page, "Undo")).to_be_disabled()


def test_an_open_editor_shows_what_another_saves(page, flow):
    page.goto(flow.path)
    expect(node(page, "ship")).to_be_visible()
    flow.save(flow.first.replace("ship", "deliver"))
    expect(node(page, "deliver")).to_be_visible()


def test_any_two_versions_compare_and_an_old_one_is_restored_as_a_new_one(page, flow):
    flow.save(f"{flow.first}# second\n")
    flow.save(f"{flow.first}# second\n# third\n")
    page.goto(f"{flow.path}/versions")
    added = page.get_by_role("insertion")
    expect(added).to_have_text(["# third"])
    page.get_by_label("Compare from").select_option("1")
    expect(added).to_have_text(["# second", "# third"])

    page.get_by_role("link", name="Version 1").click()
    button(page, "Restore version 1").click()
    button(page, "Save as version 4").click()
    expect(page.get_by_role("link", name="Version 4")).to_contain_text("current")
    assert flow.stored() == flow.first


def test_a_changed_name_renames_or_adds_a_flow_and_replaces_none(api, page, flow):
    taken, free = SavedFlow(api, lambda source: f"{source}# theirs\n"), unique("flow")
    page.goto(flow.path)

    field(page, "Name").fill(taken.name)
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text(f"The name {taken.name} is taken")
    expect(button(page, "Save as version 2")).to_be_disabled()
    button(page, "Keep editing").click()

    field(page, "Name").fill(free)
    button(page, "Save").click()
    page.get_by_text(f"Save {free} as a copy").click()
    confirm(page, 1)
    expect(page).to_have_url(re.compile(f"/flows/{free}$"))
    expect(page.get_by_role("heading", name=free, exact=True)).to_be_visible()
    assert [flow.stored(), taken.stored()] == [flow.first, taken.first]

    field(page, "Name").fill(f"{free}-renamed")
    button(page, "Save").click()
    confirm(page, 2)
    expect(page).to_have_url(re.compile(f"/flows/{free}-renamed$"))
    assert api.get(f"/flows/{free}").status_code == 404


def test_a_file_is_imported_and_downloaded_byte_for_byte(page, flow):
    content = ("\ufeff# 🚀\n" + flow.first.replace("\n", "\r\n")).encode()

    def choose(opener, buffer):
        pick(page, opener, {"name": "flow.yaml", "mimeType": "text/yaml", "buffer": buffer})

    page.goto("new-flow")
    choose(page.get_by_role("button", name="Import a file"), content)
    expect(node(page, "ship")).to_be_visible()
    choose(button(page, "Import a file"), "é".encode("utf-16"))
    expect(page.get_by_role("alert")).to_contain_text("flow.yaml is not UTF-8 text")

    with page.expect_download() as download:
        button(page, "Download").click()
    assert download.value.suggested_filename == f"{flow.name}.yaml"
    assert download.value.path().read_bytes() == content


def test_an_agent_has_completion_and_versions_too(page):
    page.goto("new-agent/yaml?from=command")
    save_as(page, 1)

    append(page, "  ")
    page.keyboard.type("netw")
    page.get_by_role("option", name="network").click()
    page.get_by_role("option", name="false", exact=True).click()
    save_as(page, 2)
    tab(page, "Versions").click()
    expect(page.get_by_role("insertion")).to_have_text("network: false")


def test_a_viewer_has_every_view_and_changes_nothing(server, open_page, flow):
    flow.save(f"{flow.first}# second\n")
    page = open_page(server)
    page.goto(flow.path)
    sign_in(page, server.add_user("viewer"))

    node(page, "ship").click()
    page.keyboard.press("Delete")
    expect(field(page, "Seconds")).to_have_value("1")
    expect(field(page, "Seconds")).not_to_be_editable()
    for name in ("Add: Run", "Remove the step", "Import a file", "Save"):
        expect(button(page, name)).to_be_disabled()

    tab(page, "Split").click()
    source_editor(page).press_sequentially("zzz")
    expect(source_editor(page)).not_to_contain_text("zzz")
    expect(node(page, "ship")).to_be_visible()

    tab(page, "Versions").click()
    page.get_by_role("link", name="Version 1").click()
    expect(button(page, "Restore version 1")).to_be_disabled()


def test_restoring_never_replaces_a_version_that_was_not_shown(page, flow, expected_errors):
    expected_errors.append("status of 409")
    flow.save(f"{flow.first}# second\n")
    page.goto(f"{flow.path}/versions?version=1")
    button(page, "Restore version 1").click()
    expect(button(page, "Save as version 3")).to_be_enabled()
    third = flow.save(f"{flow.first}# third\n")
    expect(dialog(page)).to_contain_text("editor saved version 3 meanwhile")
    expect(button(page, "Save as version 4")).to_be_disabled()

    button(page, "Compare with version 3").click()
    expect(dialog(page).get_by_role("deletion")).to_have_text("# third")
    # At the last moment, so that only the server can notice.
    page.route("**/flows", lambda route: flow.save(f"{third}# fourth\n") and route.continue_(), times=1)
    button(page, "Save as version 4").click()
    button(page, "Compare with version 4").click()
    assert flow.stored() == f"{third}# fourth\n"
    button(page, "Save as version 5").click()
    expect(dialog(page)).to_be_hidden()
    assert flow.stored() == flow.first


def test_a_file_of_several_documents_is_saved_whole(team, page_of):
    page, admin = page_of(team.owner, viewport={"width": 1280, "height": 680}), team.client(team.owner)
    for example in ("pr-review", "expense-report"):
        page.goto("new-flow")
        pick(page, page.get_by_role("button", name="Import a file"), EXAMPLES / f"{example}.yaml")
        button(page, "Save").click()
        expect(dialog(page)).to_contain_text("Saved together with it")
        expect(button(page, "Save as version 1")).to_be_in_viewport(ratio=1)
        button(page, "Save as version 1").click()
        expect(page.get_by_text("Version 1 saved by")).to_be_visible()
        saved = [each["source"] for kind in ("flows", "agents") for each in body_of(admin.get(f"/{kind}"))["items"]]
        for document in (EXAMPLES / f"{example}.yaml").read_text().split("---\n"):
            assert any(document in source for source in saved)


def test_a_toml_project_is_imported_with_its_agents(team, page_of):
    page, admin = page_of(team.owner), team.client(team.owner)
    admin.save_agent("demo-author", "echo Mine.")
    page.goto("new-flow")
    pick(page, page.get_by_role("button", name="Import a folder"), EXAMPLES / "reviewed-change")
    expect(page.get_by_text("No problems")).to_be_visible()
    button(page, "Save").click()
    expect(region(page, "Agent demo-author (replaces version 1)")).to_contain_text("echo Mine.")
    button(page, "Save as version 1").click()
    expect(page.get_by_text("Version 1 saved by")).to_be_visible()
    expect(page.get_by_text("No problems")).to_be_visible()
    assert {each["metadata"]["name"]: each["version"] for each in body_of(admin.get("/agents"))["items"]} == {
        "demo-author": 2,
        "demo-code-reviewer": 1,
        "demo-test-reviewer": 1,
    }


def test_a_rename_is_not_announced_as_a_weakening(team, page_of):
    page, admin = page_of(team.owner), team.client(team.owner)
    body_of(admin.post("/flows", json={"source": (EXAMPLES / "nightly-cleanup.yaml").read_text()}))
    page.goto("flows/nightly-cleanup?step=find")
    field(page, "Step id").fill("search")
    field(page, "Step id").press("Enter")
    expect(node(page, "search")).to_be_visible()
    button(page, "Save").click()
    expect(button(page, "Save as version 2")).to_be_enabled()
    expect(dialog(page)).not_to_contain_text("weaker")
    button(page, "Save as version 2").click()
    expect(page.get_by_text("Version 2 saved by")).to_be_visible()
    assert [entry["detail"] for entry in team.audit(action="flow.save")] == [{"version": 2}, {"version": 1}]
