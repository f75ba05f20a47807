"""Groups, cover and reassignment, from Settings to the request's page."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.browser.chromium import button, choose, dialog, row
from tests.browser.editing import add_field, field, save_as
from tests.support.client import body_of
from tests.support.flow_builders import approval


def test_an_admin_makes_a_group_and_reassigns_to_someone_whose_delegate_decides(team, page_of):
    away, delegate, api = team.join("viewer"), team.join("viewer"), team.client(team.owner)
    page = page_of(team.owner)
    page.goto("settings/groups")
    button(page, "New group").click()
    page.get_by_label("Name").fill("sre")
    page.get_by_placeholder("Choose or type a username").press_sequentially(f"{delegate.name},")
    page.get_by_label("Name").click()
    button(dialog(page), "Save").click()
    expect(row(page, "sre")).to_contain_text(delegate.name)

    request = api.launch(approval(exclude=["role:admin"])).approval()
    page.goto(f"inbox/{request['name']}")
    expect(page.get_by_role("list", name="Votes")).to_contain_text("It excludes admins.")
    button(page, "Reassign").click()
    page.get_by_role("combobox", name="Add these approvers").press_sequentially(away.name)
    page.get_by_role("option", name=away.name).click()
    dialog(page).get_by_text("Its votes stay").click()
    button(dialog(page), "Reassign").click()
    expect(page.get_by_role("list", name="Votes")).to_contain_text(f"{away.name} can still approve")

    page = page_of(away)
    page.goto("settings/account")
    button(page, "Set cover").click()
    page.get_by_role("combobox", name="Delegate").click()
    page.get_by_role("option", name=delegate.name).click()
    page.get_by_label("Last day").fill(f"{datetime.now(UTC) + timedelta(days=3):%F}")
    button(dialog(page), "Save").click()
    expect(page.get_by_text(f"Covered by {delegate.name}")).to_be_visible()

    later = [{"after_seconds": 14400, "to": ["role:admin", "group:sre"]}]
    request = api.launch(approval(approvers=[f"user:{away.name}"], escalate=later)).approval()
    page = page_of(delegate)
    page.goto(f"inbox/{request['name']}")
    votes = page.get_by_role("list", name="Votes")
    expect(votes).to_contain_text(f"You cover for {away.name}. Next, it also goes to admins and the group sre, in ")
    button(page, "Approve").click()
    expect(votes).to_contain_text(f"{delegate.name} approved for {away.name}")

    page = page_of(team.owner)
    page.goto("settings/groups")
    choose(page, "sre", "Delete")
    expect(dialog(page).get_by_role("link")).to_have_text(request["flow"])


def test_a_secret_is_protected_by_a_group(team, page_of):
    body_of(team.owner.put(f"{team.path}/groups/sre", json={}))
    body_of(team.owner.put(f"{team.path}/secrets/KEY", json={"value": "a long value"}))
    page = page_of(team.owner)
    page.goto("settings/secrets")
    choose(page, "KEY", "Change protection")
    page.get_by_role("radio", name="A group").check()
    button(dialog(page), "Save").click()
    expect(row(page, "KEY")).to_contain_text("Takes an approval by someone in the group sre")


def test_a_computed_approver_is_typed_into_the_form(page, flow):
    page.goto(flow.path)
    button(page, "Add: Approval").click()
    field(page, "Approvers").press_sequentially("user:${{ execution.started_by }}")
    page.keyboard.press("Enter")
    page.get_by_text("Approvers", exact=True).click()
    add_field(page, "Escalate")
    field(page, "After").fill("4")
    field(page, "To").click()
    page.get_by_role("option", name="role:admin").click()
    page.get_by_text("Approvers", exact=True).click()
    expect(page.get_by_text("No problems")).to_be_visible()
    save_as(page, 2)
    assert all(each in flow.stored() for each in ("user:${{ execution.started_by }}", "after_seconds", "role:admin"))
