"""Getting around, and getting over trouble."""

from playwright.sync_api import expect

from tests.browser.chromium import PHONE, button, node, sign_in, state_of
from tests.support.flow_builders import event, script
from tests.support.server import Server


def test_the_keyboard_reaches_a_step_of_any_flow(api, page):
    flow = api.save_flow(script("only"))
    page.goto("agents")
    expect(page.get_by_role("heading", name="Agents", exact=True)).to_be_visible()

    page.keyboard.press("Control+k")
    page.get_by_label("Where to").press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()

    page.keyboard.press("Control+k")
    expect(page.get_by_label("Where to")).to_be_focused()
    page.keyboard.type(flow)
    expect(page.locator("[data-combobox-selected]")).to_have_text(f"{flow}Flow")
    page.keyboard.press("Enter")

    node(page, "only").press("Enter")
    expect(page.get_by_role("complementary", name="Step")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("complementary", name="Summary")).to_be_visible()


def test_a_page_that_throws_says_so_and_leaves_the_rest_working(page, expected_errors):
    expected_errors.append("TypeError")
    page.route("**/api/**/agents?*", lambda route: route.fulfill(json={"items": [{}], "next": None}))
    page.goto("agents")
    expect(page.get_by_role("alert")).to_contain_text("This page stopped working")

    page.get_by_role("link", name="Executions").click()
    expect(page.get_by_role("heading", name="Executions", exact=True)).to_be_visible()


def test_a_page_catches_up_after_the_server_restarts(open_page, tmp_path, expected_errors):
    expected_errors.append("WebSocket|net::ERR_|dynamically imported module")
    with Server(tmp_path) as server, server.client(server.add_user("editor")) as api:
        execution = api.launch(event())
        page = open_page(server)
        page.goto(f"executions/{execution.name}/graph")
        sign_in(page, api.name)
        expect(node(page, "wait: Waiting")).to_be_visible()
        other = open_page(server, storage_state=page.context.storage_state())
        other.goto("inbox")
        expect(other.get_by_text("Nothing waits for you")).to_be_visible()

        server.stop()
        banner = page.get_by_text("The connection is down")
        expect(banner).to_be_visible()
        expect(state_of(page, "Execution")).to_have_text("Waiting")
        other.get_by_role("link", name="Agents").click()
        expect(other.get_by_text("Waiting for the server")).to_be_visible()

        # Offline until the execution has ended, the page gets no message about it and has to ask.
        page.context.set_offline(True)
        server.start()
        execution.post("events/go")
        assert execution.outcome() == "Succeeded"
        page.context.set_offline(False)

        expect(node(page, "wait: Succeeded")).to_be_visible()
        expect(banner).to_be_hidden()
        expect(other.get_by_text("No agents yet")).to_be_visible()
        other.close()
        page.close()


def test_on_a_phone_settings_are_a_list_that_leads_to_each_tab_and_back(page):
    page.set_viewport_size(PHONE)
    page.goto("settings")
    tabs = page.get_by_role("navigation", name="Settings")
    tabs.get_by_role("link", name="Variables").click()
    expect(page.get_by_role("heading", name="Variables")).to_be_visible()
    expect(tabs).to_be_hidden()
    page.get_by_role("main").get_by_role("link", name="Settings").click()
    expect(tabs).to_be_visible()


def test_the_run_form_gives_the_focus_back(api, page):
    page.goto(f"flows?q={api.save_flow(script('only'))}")
    button(page, "Run").press("Enter")
    expect(button(page, "Start")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(page, "Run")).to_be_focused()
