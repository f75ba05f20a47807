"""Whole flows, built on the graph with no look at their text, then saved and run."""

from playwright.sync_api import expect

from tests.browser.chromium import button, node, state_of
from tests.browser.editing import add_field, chip, edge, field, point_at, save_as
from tests.support.client import Execution, body_of
from tests.support.flow_builders import agent, approval, script
from tests.support.server import unique


def menu_item(page, name):
    return page.get_by_role("menuitem", name=name)


def option(page, name):
    return page.get_by_role("option", name=name)


def approve_and_finish(api, page):
    """Returns the execution on screen, once it has succeeded."""
    expect(state_of(page, "Execution")).to_have_text("Waiting")
    execution = Execution(api, page.get_by_role("heading", level=1).inner_text())
    body_of(api.decide(execution.approval()))
    expect(state_of(page, "Execution")).to_have_text("Succeeded")
    return execution


def test_the_mouse_alone_builds_a_branching_flow_with_an_approval(api, page):
    def drag(step, onto):
        point_at(page, button(page, f"Add a step after {step}"))
        page.mouse.down()
        point_at(page, node(page, onto))

    def run_only_if_the_first_step(step, ended):
        node(page, step).click()
        add_field(page, "When")
        option(page, "steps.run.state").click()
        field(page, "When: compared with").click()
        option(page, ended).click()

    page.goto("flows")
    button(page, "New flow").first.click()
    page.get_by_role("link", name="Blank flow").click()
    page.get_by_role("region", name="First step").get_by_role("button", name="Runs a program").click()
    button(page, "Add a step after run").click()
    menu_item(page, "Runs a program").click()
    expect(field(page, "Step id")).to_have_value("run-2")
    point_at(page, edge(page, "run", "run-2"))
    button(page, "Add a step between run and run-2").click()
    menu_item(page, "Approval").click()

    expect(field(page, "Step id")).to_have_value("approval")
    button(page, "Insert a value into Target").click()
    menu_item(page, "execution.name").click()
    field(page, "Approvers").click()
    option(page, "user:editor").click()
    # The list stays open for another, and with many members it covers what is below.
    page.get_by_text("Approvers", exact=True).click()
    add_field(page, "Restart from")
    option(page, "run").click()
    expect(page.get_by_label("approval can restart run")).to_be_attached()

    button(page, "Add: Run").drag_to(node(page, "approval"))
    expect(edge(page, "approval", "run-3")).to_be_attached()
    button(page, "Add: Run").click()
    expect(field(page, "Step id")).to_have_value("run-4")
    drag("run-2", onto="run")
    expect(page.get_by_text("This would make a cycle").filter(visible=True)).to_have_count(1)
    page.mouse.up()
    drag("run-2", onto="run-4")
    page.mouse.up()
    expect(edge(page, "run-2", "run-4")).to_be_attached()
    run_only_if_the_first_step("run-2", "Succeeded")
    run_only_if_the_first_step("run-3", "Skipped")

    save_as(page, 1)
    button(page, "Run").click()
    button(page, "Start").click()
    execution = approve_and_finish(api, page)

    assert execution.states() == dict.fromkeys(["run", "approval", "run-2", "run-4"], "Succeeded") | {
        "run-3": "Skipped"
    }
    assert {step["id"]: step.get("needs") for step in execution.read()["spec"]["flow_spec"]["steps"]} == {
        "run": None,
        "approval": ["run"],
        "run-2": ["approval"],
        "run-3": ["approval"],
        "run-4": ["run-2"],
    }


class Keys:
    """Works a page as someone does who has no mouse."""

    def __init__(self, page):
        self.page, self.press, self.type = page, page.keyboard.press, page.keyboard.type

    def reach(self, target):
        """Tabs forward or back, whichever way the target lies."""
        way_to = """target => target === document.activeElement ? null
            : target.compareDocumentPosition(document.activeElement) & Node.DOCUMENT_POSITION_FOLLOWING
            ? "Shift+Tab" : "Tab" """
        element = target.element_handle()
        for _ in range(80):
            if not (key := element.evaluate(way_to)):
                return
            self.press(key)
        raise AssertionError(f"Tab does not lead to {target}")

    def use(self, target):
        self.reach(target)
        self.press("Enter")

    def fill(self, label, text):
        self.reach(field(self.page, label))
        self.press("Control+a")
        self.page.keyboard.insert_text(text)

    def add_field(self, label, first, *others):
        """Each text goes in the next box."""
        adds, fold = chip(self.page, label)
        if fold.count():
            self.use(fold)
        self.use(adds)
        self.page.keyboard.insert_text(first)
        for text in others:
            self.press("Tab")
            self.type(text)

    def pick(self, label, name):
        self.reach(field(self.page, label))
        self.type(name)
        expect(option(self.page, name)).to_be_visible()
        self.press("ArrowDown")
        self.press("Enter")

    def name_step(self, default, id):
        expect(field(self.page, "Step id")).to_have_value(default)
        expect(field(self.page, "Step id")).to_be_focused()
        self.type(f"{id}\n")
        expect(node(self.page, id)).to_be_visible()

    def add_after(self, step, kind, id):
        self.reach(node(self.page, step))
        self.press("+")
        expect(menu_item(self.page, "Gives an agent")).to_be_focused()
        for _ in range(["agent", "run", "http", "approval"].index(kind)):
            self.press("ArrowDown")
        self.press("Enter")
        self.name_step(kind, id)


def test_the_keyboard_alone_builds_a_branching_flow_with_an_approval(api, page):
    name, keys = unique("flow"), Keys(page)
    api.save_agent(unique("earlier-in-the-list"), "false")
    grader = api.save_agent(unique("grader"), 'echo grade=8 >> "$SAYSO_OUTPUTS"')
    page.goto("new-flow")
    keys.use(page.get_by_role("link", name="Blank flow"))
    keys.fill("Name", name)
    keys.add_field("Inputs", "essay")

    keys.use(page.get_by_role("button", name="Gives an agent"))
    keys.name_step("agent", "grade")
    keys.pick("Agent", grader)
    keys.fill("Input", "Grade ")
    keys.type("${{ inp")
    expect(option(page, "inputs.essay")).to_be_visible()
    keys.type("uts.essay }}")
    keys.use(button(page, "Add: Run"))
    keys.name_step("run", "spelling")

    keys.add_after("grade", "approval", "agree")
    keys.pick("Needs", "spelling")
    keys.add_field("Wait", "2")
    for id, relation in (("praise", "is at least"), ("return", "is below")):
        keys.add_after("agree", "run", id)
        keys.add_field("When", "steps.grade.outputs.grade", relation, "5")
    keys.press("Escape")
    expect(node(page, "return")).to_be_focused()
    keys.add_field("Outputs", "grade", "${{ steps.grade.outputs.grade }}")

    keys.press("Control+s")
    expect(button(page, "Save as version 1")).to_be_focused()
    expect(button(page, "Save as version 1")).to_be_enabled()
    keys.press("Enter")
    keys.use(button(page, "Run"))
    expect(page.get_by_role("dialog").get_by_label("essay")).to_be_focused()
    keys.type("On tides\n")
    execution = approve_and_finish(api, page)

    assert execution.states()["return"] == "Skipped"
    assert execution.read()["outputs"] == {"grade": "8"}
    steps = {step["id"]: step for step in body_of(api.get(f"/flows/{name}"))["spec"]["steps"]}
    assert steps["grade"]["input"] == "Grade ${{ inputs.essay }}"
    assert (steps["agree"]["needs"], steps["agree"]["wait_seconds"]) == (["grade", "spelling"], 2 * 86400)
    assert steps["praise"]["when"] == "steps.grade.outputs.grade >= 5"


def test_a_form_is_typed_as_a_list_and_a_missing_agent_is_added_from_its_warning(api, page):
    writer = unique("writer")
    flow = api.save_flow(approval(fields=[{"name": "region"}]), agent("write", writer, needs=["ask"]))
    page.goto(f"flows/{flow}?step=ask")
    add_field(page, "Required")
    add_field(page, "Choices")
    page.keyboard.type("eu\nus\n\n")
    page.keyboard.type("asia")

    node(page, "write").click()
    button(page, f"Add the agent {writer}").click()
    page.get_by_role("link", name="Command agent").click()
    expect(page.get_by_label("Name", exact=True)).to_have_value(writer)
    save_as(page, 1)
    page.go_back()
    page.go_back()
    expect(page.get_by_text("No problems")).to_be_visible()
    expect(node(page, "write")).to_be_visible()
    save_as(page, 2)

    [region] = body_of(api.get(f"/flows/{flow}"))["spec"]["steps"][0]["fields"]
    assert region == {"name": "region", "required": True, "choices": ["eu", "us", "asia"]}


def test_a_program_takes_the_place_of_a_new_steps_script_but_not_of_a_typed_one(api, page):
    flow = api.save_flow(script("typed", "make"))
    page.goto(f"flows/{flow}?step=typed")
    add_field(page, "Python")
    page.keyboard.type("pass")
    expect(page.get_by_text("stands in place of").first).to_be_visible()
    button(page, "Remove Python").click()
    expect(page.get_by_text("No problems")).to_be_visible()
    button(page, "Add: Run").click()
    expect(field(page, "Step id")).to_have_value("run")
    add_field(page, "Python")
    page.keyboard.type("print(1)")
    save_as(page, 2)

    steps = body_of(api.get(f"/flows/{flow}"))["spec"]["steps"]
    assert [step["template"] for step in steps] == [{"script": "make"}, {"python": "print(1)"}]
