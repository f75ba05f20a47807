"""Adding a runner in the console, and seeing its work."""

from playwright.sync_api import expect

from tests.browser.chromium import button, dialog, region
from tests.support.client import body_of
from tests.support.flow_builders import approval, script
from tests.support.server import Node


def test_an_admin_adds_a_runner_sees_it_work_and_revokes_it(team, page_of, tmp_path):
    admin, page = team.client(team.owner), page_of(team.owner)
    page.goto("settings/runners")
    button(page, "New runner").click()
    dialog(page).get_by_label("Name", exact=True).press_sequentially("prod-1")
    dialog(page).get_by_label("Labels", exact=True).press_sequentially("production")
    dialog(page).get_by_role("radio", name="An admin").check()
    button(page, "Create runner").click()
    token = dialog(page).get_by_label("Token", exact=True).input_value()
    button(page, "Done").click()
    expect(page.get_by_text("It has not called yet")).to_be_visible()

    body_of(admin.put("/environments/live", json={}))
    page.get_by_role("link", name="Environments").click()
    button(page, "Actions for live").click()
    page.get_by_role("menuitem", name="Change runner").click()
    dialog(page).get_by_label("Label of the runners").press_sequentially("production")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Runs on runners with the label production")).to_be_visible()

    migrate = script("migrate", "echo Migrating; sleep 600", environment="live", needs="ask")
    execution = admin.launch(approval(approvers=["role:admin"]), migrate)
    page.goto(f"inbox/{execution.approval()['name']}")
    expect(page.get_by_text("a runner with the label production")).to_be_visible()
    body_of(admin.decide(execution.approval()))
    expect(region(page, "Since then")).to_contain_text("None is online.")
    page.goto(f"executions/{execution.name}")
    page.get_by_role("link", name="None is online.").click()
    expect(page.get_by_role("complementary", name="Step")).to_contain_text("None is online.")

    env = {"SAYSO_URL": admin.url, "SAYSO_TOKEN": token, "SAYSO_DATA_DIR": str(tmp_path)}
    with Node(["runner"], "Sayso is a runner", tmp_path / "log", env) as runner:
        expect(page.get_by_text("prod-1", exact=True)).to_be_visible()
        page.goto("settings/runners")
        expect(page.get_by_text("1 of 16 slots in use")).to_be_visible()
        expect(page.get_by_role("link", name=execution.name)).to_be_visible()
        button(page, "Actions for prod-1").click()
        page.get_by_role("menuitem", name="Revoke").click()
        button(page, "Revoke").click()
        assert runner.process.wait(60) == 2
