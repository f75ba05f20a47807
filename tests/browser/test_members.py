"""Inviting people, and changing what they may do."""

from playwright.sync_api import expect

from tests.browser.chromium import button, choose, dialog, row
from tests.support.client import body_of
from tests.support.flow_builders import approval
from tests.support.server import PASSWORD, unique

LOST_ACCESS = ["WebSocket", "status of 40[134]"]


def test_a_link_copied_on_plain_http_lets_one_newcomer_in(team, page_of):
    admin, newcomer, name = page_of(team.owner), page_of(None), unique("editor")
    admin.add_init_script("delete Navigator.prototype.clipboard")
    admin.goto("settings")
    button(admin, "Invite").click()
    admin.get_by_role("radio", name="Editor").check()
    button(admin, "Create link").click()
    button(admin, "Copy").click()
    expect(button(admin, "Copied")).to_be_visible()
    link = admin.get_by_label("Invitation link").input_value()
    button(admin, "Done").click()
    expect(row(admin, "Anyone with the link")).to_contain_text("Editor")

    button(admin, "Invite").click()
    admin.get_by_label("Username").press("Control+v")
    expect(admin.get_by_label("Username")).to_have_value(link)
    admin.keyboard.press("Escape")

    newcomer.goto(link)
    expect(newcomer.get_by_text("as an editor")).to_be_visible()
    newcomer.get_by_label("Username").fill(name)
    newcomer.get_by_label("Password", exact=True).fill(PASSWORD)
    newcomer.keyboard.press("Enter")
    expect(button(newcomer, f"Workspace: {team.name}")).to_be_visible()

    expect(row(admin, name)).to_contain_text("Editor")
    expect(row(admin, "Anyone with the link")).to_be_hidden()


def test_a_revoked_link_says_that_it_no_longer_works(team, page_of, expected_errors):
    expected_errors.append("status of 404")
    token = team.invite()
    page = page_of(team.owner)
    page.goto("settings/members")
    button(page, "Revoke").click()
    button(dialog(page), "Revoke").click()
    expect(page.get_by_text("None are open")).to_be_visible()

    page.goto(f"/invite#{token}")
    expect(page.get_by_role("heading", name="This invitation no longer works")).to_be_visible()


def test_someone_signed_in_as_another_switches_account_and_joins(team, page_of):
    wrong, invited = team.join("viewer"), team.join("viewer")
    for person in (wrong, invited):
        body_of(team.owner.delete(f"{team.path}/members/{person.name}"))
    page = page_of(wrong)
    page.goto("/")
    expect(page.get_by_role("heading", name="You are in no workspace")).to_be_visible()

    page.goto(f"/invite#{team.invite('admin', username=invited.name)}")
    expect(button(page, f"Join as {wrong.name}")).to_be_disabled()
    button(page, "sign out").click()
    button(page, "I already have an account").click()
    page.get_by_label("Username").fill(invited.name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    button(page, "Sign in").click()
    button(page, f"Join as {invited.name}").click()
    button(page, f"Account: {invited.name}").click()
    expect(page.get_by_role("menu")).to_contain_text("an admin here")


def test_removing_shows_the_flows_that_name_someone_and_shuts_their_open_page(team, page_of, expected_errors):
    expected_errors.extend(LOST_ACCESS)
    person = team.join("viewer")
    request = team.client(team.owner).launch(approval(approvers=[f"user:{person.name}"])).approval()
    flow = request["flow"]
    admin, theirs = page_of(team.owner), page_of(person)
    theirs.goto("flows")
    expect(row(theirs, flow)).to_be_visible()

    admin.goto("settings/members")
    choose(admin, person.name, "Remove")
    expect(dialog(admin).get_by_role("link", name=flow, exact=True)).to_be_visible()
    expect(row(dialog(admin), request["name"])).to_contain_text("too few others can approve it")
    expect(button(admin, "Cancel")).to_be_focused()
    admin.keyboard.press("Enter")
    expect(button(admin, f"Actions for {person.name}")).to_be_focused()

    choose(admin, person.name, "Remove")
    button(admin, "Remove").click()
    expect(row(admin, person.name)).to_be_hidden()
    expect(theirs.get_by_role("heading", name="You have no access here")).to_be_visible()


def test_someone_disabled_is_signed_out_and_comes_back_by_a_password_link(team, page_of, expected_errors):
    expected_errors.extend([*LOST_ACCESS, "status of 422"])
    person = team.join("viewer")
    admin, theirs = page_of(team.owner), page_of(person)
    theirs.goto("flows")
    expect(theirs.get_by_role("heading", name="Flows", exact=True)).to_be_visible()

    admin.goto("settings/members")
    choose(admin, person.name, "Disable")
    button(admin, "Disable").click()
    expect(row(admin, person.name)).to_contain_text("Disabled")
    expect(theirs.get_by_text("You were signed out")).to_be_visible()

    choose(admin, person.name, "Enable")
    button(admin, "Enable").click()
    choose(admin, person.name, "Reset password")
    button(admin, "Create link").click()
    theirs.goto(link := admin.get_by_label("Password link").input_value())
    theirs.get_by_label("New password").fill(f"{PASSWORD}, changed")
    theirs.keyboard.press("Enter")
    expect(button(theirs, f"Account: {person.name}")).to_be_visible()

    theirs.goto(link)
    expect(theirs.get_by_role("heading", name="This link no longer works")).to_be_visible()
    expect(theirs.get_by_label("New password")).to_be_hidden()


def test_the_last_admin_may_step_down_only_after_making_another(team, page_of, expected_errors):
    expected_errors.extend(["status of 409", "status of 403"])
    person = team.join("viewer")
    page = page_of(team.owner)
    page.goto("settings/members")

    def change_role(name, old, new):
        button(row(page.get_by_role("region", name="Members"), name), old).click()
        page.get_by_role("radio", name=new).check()
        button(page, "Change role").click()

    change_role(team.owner.name, "Admin", "Editor")
    expect(page.get_by_role("alert")).to_contain_text("only admin")
    button(page, "Cancel").click()

    change_role(person.name, "Viewer", "Admin")
    change_role(team.owner.name, "Admin", "Editor")
    expect(button(page, "Invite")).to_be_disabled()
    expect(page.get_by_role("region", name="Invitations")).to_be_hidden()
