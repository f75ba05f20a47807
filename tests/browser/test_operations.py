"""Finding executions, acting on many, and pausing, renaming and archiving a flow."""

import re
import subprocess

from playwright.sync_api import expect

from tests.support.client import body_of
from tests.support.flow_builders import approval, flow_source
from tests.support.server import unique


def choose(page, menu, item):
    page.get_by_role("button", name=menu).click()
    page.get_by_role("menuitem", name=item).click()


def test_an_order_is_found_and_the_rest_are_cancelled_together(page, api):
    flow = api.save_flow(approval(), inputs=[{"name": "order"}])
    names = [api.start(flow, order=f"ord{n}").name for n in range(25)]
    page.goto(f"executions?flow={flow}")
    oldest = page.get_by_role("link", name=names[0])
    oldest.click()
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_text("Paused by editor.")).to_be_visible()
    page.go_back()
    expect(oldest).to_be_in_viewport()

    page.get_by_label("Search executions").press_sequentially("order ord7")
    expect(page.locator("tbody > tr")).to_have_text([re.compile(f"{names[7]}.*order ord7")])
    page.get_by_label("Search executions").clear()
    choose(page, "Act on all", "Cancel")
    page.get_by_role("button", name="Cancel 25 unfinished executions").click()
    expect(page.get_by_text("25 of 25 done")).to_be_visible()

    page.keyboard.press("Control+K")
    page.get_by_label("Where to").press_sequentially("ord7")
    page.get_by_role("option", name=names[7]).click()
    expect(page.get_by_role("heading", name=names[7])).to_be_visible()


def test_a_flow_is_paused_renamed_and_archived(page, api):
    flow, renamed = api.save_flow(approval()), unique("renamed")
    page.goto(f"flows/{flow}/versions")
    choose(page, f"Actions for {flow}", "Pause")
    page.get_by_role("dialog").get_by_role("button", name="Pause").click()
    expect(page.get_by_text("Paused by editor")).to_be_visible()
    held = api.start(flow)

    choose(page, f"Actions for {flow}", "Rename")
    page.get_by_role("textbox", name="Name").fill(renamed)
    page.get_by_role("dialog").get_by_role("button", name="Rename").click()
    page.get_by_role("heading", name=renamed).wait_for()
    page.get_by_role("button", name="Resume").click()
    page.get_by_role("button", name="Resume and run 1 execution").click()
    assert held.approval()["flow"] == renamed

    page.goto(f"flows/{renamed}/versions?version=1")
    page.get_by_role("button", name="Restore version 1").click()
    page.get_by_role("button", name="Save as version 3").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert api.get(f"/flows/{flow}").status_code == 404

    choose(page, f"Actions for {renamed}", "Archive")
    page.get_by_role("dialog").get_by_role("button", name="Archive").click()
    page.get_by_role("button", name="Unarchive").click()
    expect(page.get_by_role("button", name=f"Actions for {renamed}")).to_be_visible()


def test_an_edit_of_a_flow_from_git_is_offered_as_a_patch(page, api, tmp_path):
    flow, file = unique("flow"), tmp_path / "flows" / "a.json"
    applied, edited = (flow_source(approval(target=target), name=flow) for target in ("Ship?", "Really ship?"))
    file.parent.mkdir()
    file.write_text(applied)
    documents = [{"kind": "Flow", "source": applied, "path": "flows/a.json"}]
    body_of(api.post("/apply", json={"documents": documents, "origin": "ops"}))
    body_of(api.post("/flows", json={"source": edited}))
    page.goto(f"flows/{flow}")
    expect(page.get_by_text("Version 2 is not there")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download patch").click()
    subprocess.run(["git", "apply", download.value.path()], cwd=tmp_path, check=True)
    assert file.read_text() == edited
