"""A form's fields keep what is typed, and say what is wrong where it is."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, dialog, node, source_editor
from tests.browser.editing import SavedFlow, add_field, confirm, field, save_as, tab
from tests.support.client import body_of
from tests.support.flow_builders import flow_source, script
from tests.support.server import unique


def type_slowly(page, box, text):
    """Each key meets the server's answer to the one before it."""
    box.select_text()
    for count, key in enumerate(text, 1):
        with page.expect_response("**/editor/edit") as answer:
            page.keyboard.type(key)
        answer.value.finished()
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        expect(box).to_have_value(text[:count])


@pytest.mark.parametrize(("text", "dollars"), [("0.50", 0.5), (".05", 0.05), ("10,5", 10.5)])
def test_a_budget_is_saved_as_it_was_typed(api, page, text, dollars):
    name = unique("agent")
    source = f"kind: Agent\nmetadata: {{name: {name}}}\nspec: {{model: any/model, budget: {{usd: 2}}}}\n"
    body_of(api.post("/agents", json={"source": source}))
    page.goto(f"agents/{name}")
    type_slowly(page, page.get_by_label("Dollars", exact=True), text)
    save_as(page, 2)
    assert body_of(api.get(f"/agents/{name}"))["spec"]["budget"] == {"usd": dollars}


@pytest.mark.parametrize(("text", "unit", "seconds"), [("0.5", "hours", 1800), ("0.25", "days", 21600)])
def test_a_duration_keeps_its_unit_while_it_is_typed(page, flow, text, unit, seconds):
    page.goto(f"{flow.path}?step=build")
    add_field(page, "Timeout")
    field(page, "Unit of Timeout").select_option(unit)
    type_slowly(page, field(page, "Timeout"), text)
    expect(field(page, "Unit of Timeout")).to_have_value(unit)
    save_as(page, 2)
    assert f"timeout_seconds: {seconds}\n" in flow.stored()


def test_a_rehearsal_refuses_part_of_a_second_and_keeps_the_text(page, flow, expected_errors):
    expected_errors.append("status of 422")
    page.goto(f"{flow.path}/rehearse?step=build")
    field(page, "After seconds").press_sequentially("1.5")
    expect(page.get_by_text("Whole seconds only.")).to_be_visible()
    expect(field(page, "After seconds")).to_have_value("1.5")


def test_a_renamed_input_is_still_read_and_a_schedule_is_asked_for_it(api, page):
    inputs = "spec:\n  inputs: [{name: env, required: true}]\n"
    flow = SavedFlow(api, lambda source: source.replace("spec:\n", inputs).replace("enough", "for ${{ inputs.env }}"))
    page.goto(flow.path)
    name = page.get_by_role("group", name="Inputs 1").get_by_label("Name", exact=True)
    name.fill("stage")
    name.press("Enter")
    save_as(page, 2)
    assert flow.stored() == flow.first.replace("env", "stage")

    button(page, "Add a schedule").click()
    trigger = page.get_by_role("group", name="Trigger 1")
    expect(trigger).to_contain_text("The flow requires the input")
    expect(trigger).not_to_contain_text("Required.")
    expect(trigger).to_contain_text("Next:")
    trigger.get_by_label("Inputs: stage", exact=True).fill("prod")
    expect(page.get_by_text("No problems")).to_be_visible()


def test_the_shortcut_saves_a_name_that_is_still_being_typed(page, flow):
    page.goto(f"{flow.path}?step=ship")
    field(page, "Step id").press("End")
    page.keyboard.type("ment")
    page.keyboard.press("Control+s")
    expect(dialog(page)).to_contain_text("shipment")
    confirm(page, 2)
    assert flow.stored() == flow.first.replace("ship", "shipment")


def test_the_form_of_a_run_step_says_how_to_set_an_output(page, flow):
    page.goto(flow.path)
    node(page, "build").click()
    expect(page.get_by_role("complementary")).to_contain_text("Set an output with echo name=value")


def test_escape_closes_a_dialog_and_leaves_the_step_open(page, flow):
    page.goto(f"{flow.path}?step=build")
    field(page, "Description").fill("Link")
    for opener, first in (("Save", "Save as version 2"), ("Discard", "Keep editing")):
        button(page, opener).click()
        button(page, first).press("Escape")
        expect(dialog(page)).to_be_hidden()
        expect(field(page, "Description")).to_have_value("Link")
        assert page.url.endswith("?step=build")


def test_a_fold_opens_for_a_value_or_a_problem_and_stays_while_it_is_emptied(api, page):
    inputs = [{"name": "region", "default": "eu"}, {"name": "size", "type": "integer"}]
    flow = api.save_flow(script("build", when="inputs.size > 1"), inputs=inputs)
    page.goto(f"flows/{flow}?step=build")
    titles = page.locator("details[open] > summary > strong")
    expect(titles).to_have_text(["When it runs", "Time and failure"])
    expect(button(page, "Add Runner")).to_be_hidden()
    button(page, "Remove When").click()
    expect(button(page, "Add When")).to_be_visible()

    button(page, "Close the step").click()
    expect(page.get_by_text("eu by default")).to_be_visible()
    expect(titles).to_have_count(0)
    tab(page, "YAML").click()
    source_editor(page).fill(flow_source(script("build"), name=flow, inputs=[inputs[0], inputs[1] | {"min": "x"}]))
    tab(page, "Graph").click()
    expect(titles).to_have_text(["size"])
