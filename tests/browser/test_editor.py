"""The text, and how it keeps in step with the graph and the forms."""

from playwright.sync_api import expect

from tests.browser.chromium import button, node, source_editor
from tests.browser.editing import HeldRequests, SavedFlow, add_field, append, edge, field, point_at, save_as, tab
from tests.support.client import body_of, until


def test_marks_fixes_and_graph_edits_are_exact_after_emoji_and_crlf(api, page):
    flow = SavedFlow(api, lambda source: "\ufeff" + source.replace("\n", "\r\n"))
    step = "    - {description: 🚀🚀, neds: [ship], id: rest, kind: sleep, seconds: 1}"
    page.goto(f"{flow.path}/yaml")

    append(page, f"{step}\n")
    expect(page.locator(".cm-lintRange-error")).to_have_text("neds")
    page.get_by_role("list", name="Problems").get_by_role("button").last.click()
    expect(page.get_by_text("No problems")).to_be_visible()
    tab(page, "Graph").click()
    node(page, "ship").click()
    field(page, "Step id").fill("send")
    save_as(page, 2)

    assert flow.stored() == f"{flow.first}{step}\r\n".replace("neds", "needs").replace("ship", "send")


def test_half_typed_text_leaves_the_last_good_graph_also_after_a_reload(page, flow):
    page.goto(f"{flow.path}/split")
    append(page, "    - {id: rest, kind: sleep, seconds: 1}\n")
    expect(node(page, "rest")).to_be_visible()

    append(page, "    - {id: half, kind: [")
    notice = page.get_by_text("This is its last good graph")
    expect(notice).to_be_visible()
    expect(node(page, "rest")).to_be_visible()
    expect(button(page, "Add: Sleep")).to_be_disabled()

    page.reload()
    expect(source_editor(page)).to_contain_text("{id: half, kind: [")
    expect(notice).to_be_visible()
    expect(node(page, "ship")).to_be_visible()


def test_a_late_answer_does_not_mark_newer_text(page, flow):
    page.goto(f"{flow.path}/yaml")
    early = HeldRequests(page, "analyze", "early")
    with page.expect_request(early.matches):
        append(page, "early: 1\n")
    source_editor(page).fill(f"late: 1\n{flow.first}")
    expect(page.locator(".cm-lintRange-error")).to_have_text("late")
    early.release()

    expect(page.get_by_role("list", name="Problems")).not_to_contain_text("early")
    expect(page.locator(".cm-lintRange-error")).to_have_text("late")


def test_a_late_answer_does_not_overwrite_a_field_and_leaves_no_trace(page, flow):
    page.goto(f"{flow.path}?step=build")
    description = field(page, "Description")
    slow = HeldRequests(page, "edit")
    with page.expect_request(slow.matches):
        description.fill("")
    description.press_sequentially("Link")
    slow.release()
    description.press_sequentially(" it")

    expect(node(page, "build")).to_contain_text("Link it")
    expect(description).to_have_value("Link it")
    save_as(page, 2)
    assert flow.stored() == flow.first.replace("Compile", "Link it")


def test_names_that_come_after_the_typing_are_still_offered(page, flow):
    page.clock.install()
    page.goto(f"{flow.path}?step=ask")
    slow = HeldRequests(page, "offers")
    field(page, "Target").press("End")
    page.keyboard.type(" ${{ steps.bu")
    expect(page.get_by_role("complementary")).to_contain_text("is never closed")
    # Completion looks for names a moment after the last key.
    page.clock.run_for(1000)
    slow.release()
    expect(page.get_by_role("option", name="steps.build.state")).to_be_visible()


def test_a_copy_and_a_change_of_kind_count_edits_that_are_still_on_their_way(api, page, flow):
    page.goto(f"{flow.path}?step=ship")
    button(page, "Kind: Sleep").click()
    slow = HeldRequests(page, "edit")
    with page.expect_request(slow.matches):
        page.get_by_role("menuitem", name="Runs a program").click()
    button(page, "Duplicate the step").click()
    button(page, "Kind: Sleep").click()
    page.get_by_role("menuitem", name="Waits for an event").click()
    slow.release()
    expect(node(page, "ship-2")).to_be_visible()
    save_as(page, 2)

    original, copy = body_of(api.get(f"/{flow.path}"))["spec"]["steps"][2:]
    assert original == {"id": "ship", "kind": "wait_event", "needs": ["ask"], "name": "go"}
    assert (copy["kind"], sorted(copy)) == ("run", ["id", "kind", "needs", "template"])


def test_typing_before_and_during_a_graph_edit_is_kept(page, flow):
    page.goto(f"{flow.path}/split")
    expect(node(page, "ship")).to_be_visible()
    unanalysed, slow = HeldRequests(page, "analyze"), HeldRequests(page, "edit")

    append(page, "# before\n")
    with page.expect_request(slow.matches):
        button(page, "Add: Sleep").click()
    append(page, "# during\n")
    slow.release()
    expect(node(page, "sleep")).to_be_visible()
    unanalysed.release()

    save_as(page, 2)
    assert flow.stored() == f"{flow.first}    - {{id: sleep, kind: sleep, seconds: 60}}\n# before\n# during\n"


def test_one_history_undoes_both_views(page, flow):
    page.goto(f"{flow.path}/yaml")
    append(page, "# typed\n")
    tab(page, "Graph").click()
    node(page, "ship").press("Delete")
    expect(node(page, "ship")).to_be_hidden()

    tab(page, "YAML").click()
    source_editor(page).press("Control+z")
    expect(source_editor(page)).to_contain_text("id: ship")
    expect(source_editor(page)).to_contain_text("# typed")
    tab(page, "Graph").click()
    page.keyboard.press("Control+z")
    expect(button(page, "Save")).to_be_disabled()

    button(page, "Redo").click()
    page.keyboard.press("Control+Shift+z")
    expect(node(page, "ship")).to_be_hidden()


def test_choosing_a_step_selects_its_text_and_the_reverse(page, flow):
    page.goto(f"{flow.path}/split")
    expect(node(page, "build")).to_be_visible()
    source_editor(page).get_by_text("Compile").click()
    expect(node(page, "build")).to_have_attribute("aria-pressed", "true")

    node(page, "ship").click()
    expect(page.locator(".cm-selectionBackground")).to_be_visible()
    source_editor(page).focus()
    selected = until(lambda: page.evaluate("getSelection().toString()"), "a selection")
    assert selected == "{id: ship, kind: sleep, needs: [ask], seconds: 1}"


def test_completion_knows_the_scope_and_hover_explains(page, flow):
    page.goto(f"{flow.path}/yaml")
    source_editor(page).get_by_text("needs", exact=True).first.hover()
    expect(page.get_by_text("The steps that must be done before it starts.")).to_be_visible()

    append(page, "    - id: rest\n      kind: sleep\n      needs: [build]\n      when: ")
    page.keyboard.type("steps.")
    expect(page.get_by_role("option").locator(".cm-completionLabel")).to_have_text(
        ["steps.build.json.", "steps.build.outputs.", "steps.build.reason", "steps.build.state"]
    )
    page.get_by_role("option", name="steps.build.state").click()
    expect(source_editor(page)).to_contain_text("when: steps.build.state")


def test_a_removal_says_what_breaks_and_which_approval_is_lost(page, flow):
    page.goto(flow.path)
    dialog = page.get_by_role("dialog")
    node(page, "build").press("Delete")
    expect(dialog).to_contain_text("In its target, ask reads build, which is removed.")
    button(dialog, "Cancel").click()

    point_at(page, edge(page, "ask", "ship"))
    button(page, "Disconnect ship from ask").click()
    expect(dialog).to_contain_text("ship will run without the approval ask.")
    button(dialog, "Cancel").click()
    expect(button(page, "Save")).to_be_disabled()

    node(page, "ask").press("Delete")
    expect(dialog).to_contain_text("ship will run without the approval ask.")
    button(dialog, "Remove").click()
    expect(edge(page, "build", "ship")).to_be_attached()
    expect(node(page, "build")).to_be_focused()


def test_an_undeclared_input_and_a_missing_need_are_each_mended_with_one_click(page, flow):
    page.goto(flow.path)
    button(page, "Add: Approval").click()
    field(page, "Target").fill("Ship ${{ inputs.tag }} of ${{ steps.build.outputs.size }}?")
    field(page, "Approvers").click()
    expect(page.get_by_role("option", name="role:admin")).to_be_visible()
    # This closes the list, and leaves the form.
    page.keyboard.press("Escape")
    button(page, "Add the input tag").click()
    button(page, "Wait for build").click()
    expect(page.get_by_text("No problems")).to_be_visible()
    save_as(page, 2)
    assert "inputs:\n    - name: tag\n      required: true\n" in flow.stored()
    assert flow.stored().count("needs: [build]") == 2


def test_a_field_that_the_language_gains_appears_in_the_form(page, flow):
    def with_a_new_field(route):
        language = route.fetch().json()
        shape = {"type": "number", "hint": "duration", "minimum": 1, "maximum": 9000, "whole": True}
        jitter = {"name": "jitter", "label": "Jitter", "help": "", "required": False, "default": None, "shape": shape}
        for kind in language["steps"]:
            kind["fields"].append(jitter)
        route.fulfill(json=language)

    page.route("**/editor/language", with_a_new_field)
    page.goto(f"{flow.path}?step=ship")
    add_field(page, "Jitter")
    page.keyboard.type("2")

    tab(page, "YAML").click()
    expect(source_editor(page)).to_contain_text("seconds: 1, jitter: 120}")


def test_lists_records_and_units_are_set_from_the_form(api, page, flow):
    page.goto(f"{flow.path}?step=ship")
    button(page, "Kind: Sleep").click()
    page.get_by_role("menuitem", name="Runs a program").click()
    button(page, "Remove Script").click()
    for label, text in (("Command", "upload"), ("Arguments", "--fast"), ("Retry", "3"), ("Requested resources", "0.5")):
        add_field(page, label)
        page.keyboard.insert_text(text)
    button(page, "Add to Arguments").click()
    page.keyboard.insert_text("010")
    button(page, "Remove Arguments 1").click()
    field(page, "Memory").fill("2")
    field(page, "Unit of Memory").select_option("GiB")
    button(page, "Duplicate the step").click()
    expect(node(page, "ship-2")).to_be_visible()
    save_as(page, 2)

    program = {"command": ["upload"], "args": ["010"], "requested_resources": {"cpu_cores": 0.5, "memory_bytes": 2**31}}
    ship = {"id": "ship", "kind": "run", "needs": ["ask"], "retry": {"max": 3}, "template": program}
    assert body_of(api.get(f"/{flow.path}"))["spec"]["steps"][2:] == [ship, ship | {"id": "ship-2"}]


def test_lines_inserted_at_once_at_the_end_of_a_long_text_change_nothing_above(api, page):
    flow = SavedFlow(api, lambda source: source + "".join(f"# Note {n}\n" for n in range(150)))
    page.goto(f"{flow.path}/yaml")
    source_editor(page).click()
    append(page, "\n# One\n# Two\n")
    save_as(page, 2)
    assert flow.stored() == flow.first + "\n# One\n# Two\n"
