"""No draft is lost unasked, and none is mistaken for what runs."""

from playwright.sync_api import expect

from tests.browser.chromium import button, dialog, node, pick, row, source_editor, state_of
from tests.browser.editing import SOURCE, append, field, save_as, tab
from tests.support.client import body_of
from tests.support.flow_builders import script
from tests.support.server import unique


def import_file(page, source):
    file = {"name": "flow.yaml", "mimeType": "text/yaml", "buffer": source.encode()}
    pick(page, page.get_by_role("button", name="Import a file"), file)


def test_each_import_is_a_draft_of_its_own_which_the_list_shows(page):
    for name in ("first", "second"):
        page.goto("new-flow")
        import_file(page, SOURCE.format(name=name))
        tab(page, "YAML").click()
        append(page, f"# edited {name}\n")

    page.goto("flows")
    drafts = page.get_by_role("list", name="Unsaved drafts")
    expect(drafts.get_by_role("link")).to_have_text(["first", "second"])
    page.get_by_label("Search flows").fill("firs")
    expect(drafts.get_by_role("link")).to_have_text(["first"])
    drafts.get_by_role("link", name="first").click()
    tab(page, "YAML").click()
    expect(source_editor(page)).to_contain_text("# edited first")


def test_discarding_or_importing_over_a_draft_asks_first(page, flow):
    page.goto(f"{flow.path}/yaml")
    append(page, "# mine\n")
    for drop in (button(page, "Discard").click, lambda: import_file(page, f"{flow.first}# imported\n")):
        drop()
        button(page, "Keep editing").click()
        expect(dialog(page)).to_be_hidden()
        expect(source_editor(page)).to_contain_text("# mine")
    import_file(page, f"{flow.first}# imported\n")
    button(page, "Replace the draft").click()
    expect(source_editor(page)).to_contain_text("# imported")

    page.goto(f"flows?q={flow.name}")
    expect(row(page, flow.name)).to_contain_text("Unsaved draft")
    page.get_by_role("link", name=flow.name).click()
    button(page, "Discard").click()
    button(page, "Discard the draft").click()
    page.go_back()
    expect(row(page, flow.name)).not_to_contain_text("Unsaved draft")


def test_saving_an_example_again_leaves_the_draft_of_its_flow(team, page_of):
    page = page_of(team.owner)
    page.goto("new-flow/yaml?from=release")
    button(page, "Save").click()
    button(page, "Save as version 1").click()
    expect(page.get_by_text("Version 1 saved by")).to_be_visible()
    append(page, "# mine\n")

    page.goto("new-flow?from=release")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("The name release is taken")
    expect(button(page, "Save as version 1")).to_be_disabled()
    page.goto("flows/release/yaml")
    source_editor(page).press("Control+End")
    expect(source_editor(page)).to_contain_text("# mine")


def test_what_is_typed_while_the_server_is_away_joins_the_draft_later(page, flow, expected_errors):
    expected_errors.append("ERR_CONNECTION_REFUSED")
    page.goto(f"{flow.path}?step=build")
    expect(field(page, "Description")).to_have_value("Compile")
    page.route("**/api/**", lambda route: route.abort("connectionrefused"))
    field(page, "Description").press("End")
    page.keyboard.type(" and link")
    waiting = page.get_by_text("Your latest changes wait for the server")
    expect(waiting).to_be_visible()
    node(page, "ship").click()
    field(page, "Seconds").fill("7")
    node(page, "build").click()
    expect(field(page, "Description")).to_have_value("Compile and link")
    with page.expect_event("dialog") as leaving:
        page.close(run_before_unload=True)
    leaving.value.dismiss()

    page.unroute("**/api/**")
    expect(waiting).to_be_hidden()
    save_as(page, 2)
    assert flow.stored() == flow.first.replace("Compile", "Compile and link").replace("seconds: 1", "seconds: 7")


def test_run_asks_whether_the_draft_is_meant(api, page, flow):
    page.goto(f"{flow.path}/yaml")
    append(page, "  inputs: [{name: note}]\n")
    button(page, "Run").click()
    button(page, "Run version 1").click()
    expect(page.get_by_text("Version 1 takes no inputs.")).to_be_visible()
    button(page, "Cancel").click()

    button(page, "Run").click()
    button(page, "Save and run").click()
    button(page, "Save as version 2").click()
    expect(dialog(page).get_by_label("note")).to_be_focused()
    page.keyboard.type("hello\n")
    page.wait_for_url("**/executions/*")
    spec = body_of(api.get(f"/flow-executions/{page.url.rpartition('/')[2]}"))["spec"]
    assert (spec["version"], spec["inputs"]) == (2, {"note": "hello"})


def test_run_again_shows_how_the_inputs_changed_and_chooses_nothing(api, page):
    def save(*inputs):
        return api.save_flow(script("a"), name=name, inputs=list(inputs))

    name, size = unique("deploy"), {"name": "size", "choices": ["s", "l"]}
    save({"name": "env", "choices": ["staging", "prod"], "default": "prod"}, size, {"name": "tag"})
    earlier = api.start(name, env="staging", tag="v1")
    env = {"name": "env", "choices": ["stage", "prod"], "default": "prod"}
    save(env, size | {"default": "l"}, {"name": "region", "default": "eu"})

    page.goto(f"executions/{earlier.name}")
    button(page, "Run again").click()
    for words in ("env can no longer be staging", "size can no longer be empty", "tag is gone", "region is new"):
        expect(dialog(page)).to_contain_text(words)
    for label, choice in (("env", "stage"), ("size", "s")):
        expect(dialog(page).get_by_label(label).locator("option:checked")).to_have_text("Choose…")
        dialog(page).get_by_label("region").press("Enter")
        expect(button(page, "Start")).to_be_disabled()
        dialog(page).get_by_label(label).select_option(choice)
    button(page, "Start").click()
    page.wait_for_url(lambda url: earlier.name not in url)
    expect(state_of(page, "Execution")).to_have_text("Succeeded")
    inputs = body_of(api.get(f"/flow-executions/{page.url.rpartition('/')[2]}"))["spec"]["inputs"]
    assert inputs == {"env": "stage", "size": "s", "region": "eu"}
