"""Running a TOML flow: from the Run form, through its rounds, to what it publishes."""

from io import BytesIO
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, dialog, open_tab, pick, region, state_of, timeline_row
from tests.support.client import body_of
from tests.support.contract_builders import commit_all, git, returns, shell, unzipped, zip_of
from tests.support.server import unique
from tests.support.toml_builders import flow, write_project

MENU_FLOW = """\
name = "{name}"
limits = {{node_attempts = 3, contract_repair_attempts = 0}}
inputs.wish.accepts = ["text", "file"]
inputs.pantry.accepts = ["directory"]
outputs.patch = {{from = "implement.patch", path = "menu.patch"}}

[nodes.implement]
uses.action = "./work.md"
agent = "{cook}"
inputs = {{wish.from = "$wish", pantry.from = "$pantry"}}
outputs = {{patch.kind = "file", stock.kind = "directory"}}

[nodes.review]
uses.action = "./work.md"
agent = "{taster}"
restart_from = "implement"
human_approval = true
inputs.patch.from = "implement.patch"
outputs.notes.kind = "file"
"""
COOK = f"""
printf '%s\\n' "$(cat "$SAYSO_INPUT_WISH")" > menu.txt
if grep -q price "$SAYSO_FEEDBACK_FILE"; then echo "4 coins" >> menu.txt; fi
diff -u --label a/menu.txt --label b/menu.txt /dev/null menu.txt > "$SAYSO_OUTPUT_PATCH"
cp -r "$SAYSO_INPUT_PANTRY"/. "$SAYSO_OUTPUT_STOCK"
{returns()}
"""
TASTER = f"""
echo "Tasted it." > "$SAYSO_OUTPUT_NOTES"
if grep -q coins "$SAYSO_INPUT_PATCH"; then {returns()}; else {returns("restart", feedback="Name a price.")}; fi
"""


@pytest.fixture
def menu_flow(api):
    agents = {"cook": api.save_agent(unique("cook"), COOK), "taster": api.save_agent(unique("taster"), TASTER)}
    files = {"flow.toml": MENU_FLOW.format(name=unique("menu"), **agents), "work.md": "Do your part."}
    return body_of(api.post("/flows", json={"entry": "flow.toml", "files": files}))["metadata"]["name"]


def asset(page, name):
    return dialog(page).get_by_role("group", name=name)


def card(scope, title):
    return scope.get_by_role("figure", name=title, exact=True)


def download(page, link):
    with page.expect_download() as downloading:
        link.click()
    return downloading.value.path().read_bytes()


def test_a_change_goes_from_the_run_form_to_its_download(page, menu_flow, tmp_path):
    (tmp_path / "pantry/shelf").mkdir(parents=True)
    (tmp_path / "pantry/shelf/jars.md").write_text("# Lentils")
    page.goto(f"flows?run={menu_flow}")
    page.get_by_role("textbox", name="wish").fill("Lentil soup")
    button(page, "Start").click()
    expect(asset(page, "pantry")).to_contain_text("The flow needs this input.")
    pick(page, button(asset(page, "pantry"), "Choose a folder"), tmp_path / "pantry")
    expect(asset(page, "pantry").get_by_role("status")).to_contain_text("B")
    button(page, "Start").click()

    expect(timeline_row(page, "review/approval: Waiting")).to_be_visible()
    expect(region(page, "Timeline")).to_contain_text("Round 2")
    timeline_row(page, "implement: Succeeded").click()
    page.get_by_label("Compare patch").select_option(label="Changes since attempt 1")
    expect(card(page, "patch").get_by_role("insertion").last).to_have_text("+4 coins")
    button(card(page, "stock"), "shelf").click()
    card(page, "stock").get_by_role("button", name="jars.md").click()
    expect(card(page, "shelf/jars.md").get_by_role("heading")).to_have_text("Lentils")

    timeline_row(page, "review/approval: Waiting").click()
    page.get_by_role("link", name="Open it in the inbox").click()
    expect(card(page, "changes.diff")).to_contain_text("Lentil soup")
    expect(card(page, "review/notes")).to_contain_text("Tasted it.")
    button(page, "Approve").click()
    expect(state_of(page, "Execution")).to_have_text("Succeeded")
    page.get_by_role("link", name="Execution", exact=True).click()
    patch = download(page, page.get_by_role("link", name="Download menu.patch"))
    assert patch.endswith(b"+Lentil soup\n+4 coins\n")
    open_tab(page, "Files")
    tree = unzipped(download(page, page.get_by_role("link", name="Download all")))
    assert tree["menu.txt"] == "Lentil soup\n4 coins\n"

    button(page, "Run again").click()
    expect(button(page, "Remove pantry")).to_be_visible()
    button(page, "Start").click()
    expect(timeline_row(page, "review/approval: Waiting")).to_be_visible()


def test_a_refused_upload_is_named_beside_its_field(page, menu_flow, expected_errors):
    expected_errors.append("status of 422")
    page.goto(f"flows?run={menu_flow}")
    archive = {"name": "stock.zip", "mimeType": "application/zip", "buffer": zip_of({"../jar": "honey"})}
    pick(page, button(asset(page, "pantry"), "Choose a zip or tar"), archive)
    expect(asset(page, "pantry").get_by_role("alert")).to_contain_text("stock.zip was not uploaded.")
    expect(asset(page, "pantry").get_by_role("alert")).to_contain_text("../jar")


def test_a_blocked_step_is_released_from_its_panel_and_from_the_inbox(api, page):
    script = f'grep -q "back door" "$SAYSO_FEEDBACK_FILE" || {returns("blocked", summary="The door is locked.")}'
    files = {"flow.toml": flow({"enter": shell(script)}, name=unique("door"))}
    execution = api.start(body_of(api.post("/flows", json={"entry": "flow.toml", "files": files}))["metadata"]["name"])
    page.goto(f"executions/{execution.name}?step=enter")
    expect(page.get_by_role("complementary")).to_contain_text("The door is locked.")
    button(page, "Retry").click()
    dialog(page).get_by_label("Feedback").fill("Knock.")
    button(page, "Retry the step").click()
    expect(region(page, "Feedback that it was given")).to_contain_text("Knock.")

    page.goto(f"inbox/{execution.name}.enter.blocked-2")
    expect(page.get_by_role("article")).to_contain_text("The door is locked.")
    page.get_by_label("Comment").fill("Use the back door.")
    button(page, "Retry the step").click()
    expect(state_of(page, "Execution")).to_have_text("Succeeded")


@pytest.mark.parametrize(("field", "index_version"), [("pantry", 3), ("Working tree", 4)])
def test_a_chosen_folder_is_what_git_takes_it_for(api, page, menu_flow, tmp_path, field, index_version):
    names = [".env", "a.log", "keep.log", "#x", "a b ", "é1", "x.o", "build", "[z]", "d]", "forced.log", "n" * 200]
    folders = ["", "src/", "src/build.d/", "src/deep/er/", "out/", "src/out/", "docs/a/b/", "only/", "only/sub/", "c+/"]
    rules = {
        ".gitignore": "# Keys\r\n.env\r\n*.log  \n!keep.log\n\\#x\na b\\ \n"
        "/out/\n!out/x.o\nbuild/\n*.d\ndocs/**/*.[ao]\n[9-0]\n",
        ".git/info/exclude": "src/*/é?\n",
        "src/.gitignore": "!.env\n!build.d\n/x.o\ndeep/**\n!deep/**/\n!**/er/build\n",
        "only/.gitignore": "*\n!*/\n![!a-m]]\n!\\[z\\]\n",
        "c+/.gitignore": "*d*\nforced.log/*\n[[:alpha:]].o\n",
    }
    tree = commit_all(write_project(tmp_path / "tree", {f"{each}forced.log": "" for each in folders} | {names[-1]: ""}))
    write_project(tree, {folder + name: "" for folder in folders for name in names} | rules)
    git(tree, "add", "--force", "--intent-to-add", "out/a.log")
    git(tree, "update-index", f"--index-version={index_version}")
    page.goto(f"flows?run={menu_flow}")
    page.get_by_role("textbox", name="wish").fill("Soup")
    for each in {"pantry", field}:
        pick(page, button(asset(page, each), "Choose a folder"), tree)
        expect(asset(page, each).get_by_role("status")).to_contain_text("B")
    with page.expect_response("**/flow-executions") as starting:
        button(page, "Start").click()
    spec = starting.value.json()["spec"]
    artifact = spec["worktree"] or spec["assets"]["pantry"]
    sent = set(ZipFile(BytesIO(api.get(f"/artifacts/{artifact['id']}/download").content)).namelist())
    expected = set(git(tree, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")[:-1])
    assert {path for path in sent if not path.startswith(".git/")} == expected
    assert (".git/HEAD" in sent, ".env" in sent) == (field == "Working tree", False)
