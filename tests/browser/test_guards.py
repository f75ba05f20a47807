"""Seeing what guards a step, being told of a weaker version, and protecting a secret against one."""

from playwright.sync_api import expect

from tests.browser.chromium import button, choose, dialog, node, row
from tests.browser.editing import field
from tests.support.client import body_of
from tests.support.flow_builders import approval, script


def test_a_weaker_approval_is_named_on_saving_and_refused_once_the_secret_is_protected(team, page_of):
    admin = team.client(team.owner)
    body_of(admin.put("/secrets/PROD", json={"value": "prod-value"}))
    flow = admin.save_flow(
        approval("review"),
        approval("ask", needs=["review"], approvers=["role:admin"], when="true", optional=False),
        script("deploy", template={"env": {"KEY": "${{ secrets.PROD }}"}}, needs=["ask"]),
    )
    page = page_of(team.owner)
    page.goto(f"flows/{flow}?step=deploy")
    expect(page.get_by_text("Guarded by review and ask, on every path.")).to_be_visible()
    expect(node(page, "deploy")).to_contain_text("Guarded by ask")

    node(page, "ask").click()
    field(page, "Optional").press("Space")
    expect(node(page, "deploy")).to_contain_text("Guarded by review")
    button(page, "Save").click()
    expect(dialog(page)).to_contain_text("deploy can now start without the approval ask: ask is optional")

    page.goto("settings/secrets")
    choose(page, "PROD", "Change protection")
    dialog(page).get_by_role("radio", name="An admin").check()
    button(dialog(page), "Save").click()
    expect(row(page, "PROD")).to_contain_text("Takes an approval by an admin")

    page.goto(f"flows/{flow}")
    expect(node(page, "deploy")).to_have_attribute("data-problem", "error")
