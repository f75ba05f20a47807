"""Trying a draft before saving it: by hand, and against past executions."""

from playwright.sync_api import expect

from tests.browser.chromium import button, node, region, source_editor, state_of
from tests.browser.editing import add_field, confirm, field, save_as, tab
from tests.support.client import body_of
from tests.support.flow_builders import approval
from tests.support.server import sayso, unique

SOURCE = """\
metadata: {name: NAME}
spec:
  inputs: [{name: amount, required: true}]
  steps:
    - {id: count, kind: run, template: {script: 'echo "sum=${{ inputs.amount }}" >> "$SAYSO_OUTPUTS"'}}
    - {id: ask, kind: approval, needs: count, when: steps.count.outputs.sum > 100, optional: true, target: "Pay?"}
    - {id: pay, kind: run, needs: ask, retry: {max: 1}, template: {script: "echo paid ${{ steps.count.outputs.sum }}"}}
"""


def test_a_draft_is_rehearsed_downloaded_as_a_case_and_backtested(page, api, tmp_path):
    name = unique("pay")
    source = SOURCE.replace("NAME", name)
    body_of(api.post("/flows", json={"source": source}))
    small, large = api.start(name, amount="50"), api.start(name, amount="200")
    body_of(api.post(f"/approvals/{large.approval()['name']}/decision", json={"decision": "approve"}))
    assert (small.outcome(), large.outcome()) == ("Succeeded", "Succeeded")

    page.goto(f"flows/{name}/yaml")
    source_editor(page).fill(draft := source.replace("> 100", "> 500"))
    tab(page, "Rehearse").click()
    node(page, "count: Succeeded").click()
    field(page, "sum").fill("300")
    node(page, "pay: Succeeded").click()
    expect(region(page, "What would happen")).to_contain_text("echo paid 300")
    field(page, "Every attempt").select_option("fail")
    expect(state_of(page, "Step")).to_have_text("Failed")
    button(page, "Let the next attempt differ").click()
    expect(state_of(page, "Step")).to_have_text("Succeeded")

    button(page, "Close the step").click()
    expect(region(page, "Path")).to_contain_text('steps.count.outputs.sum is "300"')
    with page.expect_download() as download:
        button(page, "Download case").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    for text, code in ((draft, 0), (source, 1)):
        (tmp_path / f"{name}.yaml").write_text(text)
        assert sayso("rehearse", tmp_path).returncode == code

    button(page, "Save").click()
    region(page, "Backtest").get_by_text("1 of 2 would have run pay without asking.").click()
    expect(region(page, "Backtest").get_by_role("link")).to_have_text([large.name])
    confirm(page, 2)


def test_a_step_behind_an_approval_has_no_next_attempt_until_its_form_states_one(page, api):
    name = unique("pay")
    body_of(api.post("/flows", json={"source": SOURCE.replace("NAME", name).replace("retry: {max: 1}, ", "")}))
    page.goto(f"flows/{name}")
    tab(page, "Rehearse").click()
    node(page, "pay: Succeeded").click()
    expect(field(page, "Its only attempt")).to_be_visible()
    expect(button(page, "Let the next attempt differ")).to_have_count(0)

    tab(page, "Graph").click()
    node(page, "pay").click()
    add_field(page, "Retry")
    expect(field(page, "Max")).to_have_attribute("placeholder", "0")
    field(page, "Max").fill("2")
    save_as(page, 2)
    assert body_of(api.get(f"/flows/{name}"))["spec"]["steps"][2]["retry"] == {"max": 2}

    tab(page, "Rehearse").click()
    node(page, "pay: Succeeded").click()
    for _ in range(2):
        button(page, "Let the next attempt differ").click()
    expect(field(page, "Attempt 3")).to_be_visible()
    expect(button(page, "Let the next attempt differ")).to_have_count(0)


def test_an_input_with_a_pattern_is_asked_for_before_anything_is_rehearsed(page, api):
    flow = api.save_flow(approval(), inputs=[{"name": "order", "required": True, "pattern": "A-[0-9]+"}])
    page.goto(f"flows/{flow}/rehearse")
    expect(page.get_by_text("Enter a value for order to rehearse it.")).to_be_visible()
    page.get_by_role("textbox", name="order").fill("A-17")
    expect(state_of(page, "Rehearsal")).to_have_text("Succeeded")
