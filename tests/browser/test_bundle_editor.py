"""The editor of a TOML flow, and of a YAML flow's own files."""

from playwright.sync_api import expect

from tests.browser.chromium import button, dialog, node, pick, region, source_editor
from tests.browser.editing import confirm, field, save_as, tab
from tests.support.client import body_of
from tests.support.flow_builders import approval
from tests.support.server import unique

OUTER = """\
name = "{name}"
limits = {{node_attempts = 2, contract_repair_attempts = 0}}

[nodes.make]
uses.flow = "./parts/inner.toml"

[nodes.weigh]
uses.run = ["./scale"]
needs = ["make"]
restart_from = "make"
"""
INNER = """\
name = "inner"
limits = {node_attempts = 2, contract_repair_attempts = 0}

[nodes.knead]
uses.run = ["true"]

[nodes.bake]
uses.action = "./bake.md"
agent = "baker"
needs = ["knead"]
"""
# The start of a Linux program, and a byte that is not UTF-8.
PROGRAM, PROGRAM_IN_BASE64 = b"\x7fELF\x00\xff", "f0VMRgD/"


def bakery():
    files = {"flow.toml": OUTER.format(name=unique("bakery")), "parts/inner.toml": INNER, "parts/bake.md": "Bake.\n"}
    binaries = {"scale": PROGRAM_IN_BASE64}
    return {"entry": "flow.toml", "files": files, "binaries": binaries, "executables": ["scale"], "root": None}


def save(api, bundle):
    return "flows/" + body_of(api.post("/flows", json=bundle))["metadata"]["name"]


def stored(api, path):
    return body_of(api.get(f"/{path}"))["bundle"]


def tree_row(page, name):
    return page.get_by_role("navigation", name="Files").get_by_role("button", name=name)


def text_of(page, path):
    return page.get_by_role("textbox", name=path, exact=True)


def give_path(page, action, path):
    dialog(page).get_by_label("Path").fill(path)
    button(dialog(page), action).click()


def test_a_problem_is_followed_across_files_and_saving_keeps_every_byte(api, page):
    first = bakery()
    path = save(api, first)
    page.goto(path)
    expect(region(page, "Graph").get_by_title("The nested flow make")).to_be_visible()
    expect(page.get_by_label("weigh can restart make/knead")).to_be_attached()

    tree_row(page, "bake.md").click()
    button(page, "Rename the file").click()
    give_path(page, "Rename", "flow.toml")
    expect(dialog(page)).to_contain_text("There is already such a file.")
    give_path(page, "Rename", "parts/oven.md")
    expect(region(page, "Graph").locator("[data-problem]")).to_contain_text("bake")
    page.get_by_role("list", name="Problems").get_by_role("button", name="bake.md").click()
    expect(text_of(page, "parts/inner.toml")).to_be_focused()
    page.keyboard.insert_text('"./oven.md"')
    button(page, "Add a file").click()
    give_path(page, "Add", "notes.md")

    page.reload()
    expect(tree_row(page, "notes.md")).to_contain_text("unused")
    button(page, "Save").click()
    expect(dialog(page)).to_contain_text("The flow does not use notes.md.")
    expect(region(page, "parts/bake.md (deleted)")).to_be_visible()
    confirm(page, 2)
    files = {"parts/inner.toml": INNER.replace("bake.md", "oven.md"), "parts/oven.md": "Bake.\n"}
    assert stored(api, path) == first | {"files": {"flow.toml": first["files"]["flow.toml"]} | files}

    tab(page, "Versions").click()
    page.get_by_role("link", name="Version 1").click()
    button(page, "Restore version 1").click()
    button(page, "Save as version 3").click()
    expect(page.get_by_role("link", name="Version 3")).to_be_visible()
    assert stored(api, path) == first


def test_changes_to_different_files_are_merged(api, page):
    theirs = bakery()
    path = save(api, theirs)
    page.goto(f"{path}/files?file=parts/bake.md")
    text_of(page, "parts/bake.md").press("Control+End")
    page.keyboard.insert_text("Let it cool.")
    theirs["files"]["parts/inner.toml"] += "# By hand.\n"
    save(api, theirs)
    page.reload()
    button(page, "Compare and merge").click()
    button(page, "Merge").click()
    confirm(page, 3)
    assert stored(api, path)["files"] == theirs["files"] | {"parts/bake.md": "Bake.\nLet it cool."}


def test_a_flow_begins_as_a_folder_or_as_the_starter(api, page, tmp_path):
    bundle = bakery()
    (tmp_path / "parts").mkdir()
    for name, text in (bundle["files"] | {"README.md": "Not part of it."}).items():
        (tmp_path / name).write_text(text)
    (tmp_path / "scale").write_bytes(PROGRAM)
    page.goto("new-flow")
    pick(page, page.get_by_role("button", name="Import a folder"), tmp_path)
    node(page, "make/bake").click()
    expect(text_of(page, "parts/inner.toml")).to_be_visible()
    save_as(page, 1)
    assert stored(api, page.url.partition("/w/default/")[2]) == bundle

    page.goto("new-flow")
    page.get_by_role("link", name="Agents hand over files").click()
    expect(node(page, "check/approval")).to_be_attached()


def test_a_viewer_reads_the_files_and_changes_nothing(team, page_of):
    page = page_of(team.join("viewer"))
    page.goto(save(team.client(team.owner), bakery()))
    expect(text_of(page, "flow.toml")).to_have_attribute("aria-readonly", "true")
    for action in ("Add a file", "Rename the file", "Save"):
        expect(button(page, action)).to_be_disabled()


def test_a_yaml_flow_gains_a_script_that_its_approver_reads_and_that_then_runs(api, page):
    name = api.save_flow(approval(), {"id": "job", "kind": "run", "needs": "ask", "template": {"python": "print(0)"}})
    page.goto(f"flows/{name}/files")
    button(page, "Add a file").click()
    give_path(page, "Add", "scripts/job.py")
    text_of(page, "scripts/job.py").press_sequentially("from words import WORD\nprint(WORD)")
    pick(page, button(page, "Upload a file"), {"name": "words.py", "mimeType": "text/plain", "buffer": b"WORD = 'hi'"})
    expect(text_of(page, "scripts/words.py")).to_have_text("WORD = 'hi'")

    tab(page, "Graph").click()
    node(page, "job").click()
    field(page, "Python").fill("scripts/jbo.py")
    expect(page.get_by_role("complementary")).to_contain_text("Did you mean scripts/job.py?")
    tab(page, "Files").click()
    tree_row(page, "job.py").click()
    page.get_by_role("list", name="Problems").get_by_role("button", name="jbo.py").click()
    expect(source_editor(page)).to_contain_text("scripts/jbo.py")
    source_editor(page).get_by_text("scripts/jbo.py").click()
    page.keyboard.press("End")
    for _ in "bo.py":
        page.keyboard.press("Backspace")
    page.keyboard.type("o")
    page.get_by_role("option", name="scripts/job.py").click()
    page.reload()
    button(page, "Save").click()
    expect(region(page, "scripts/job.py (new)")).to_be_visible()
    confirm(page, 2)
    assert list(stored(api, f"flows/{name}")["files"]) == ["scripts/job.py", "scripts/words.py"]

    execution = api.start(name)
    page.goto(f"inbox/{execution.approval()['name']}")
    button(page, "Read scripts/job.py").click()
    expect(page.get_by_role("article", name="Request")).to_contain_text("from words import WORD")
    page.get_by_role("link", name="All 2 files of version 2").click()
    expect(region(page, "scripts/words.py (new)")).to_contain_text("WORD = 'hi'")
    body_of(api.decide(execution.approval()))
    assert (execution.outcome(), execution.log("job")) == ("Succeeded", "hi\n")
